gitlab:
  - label: "work"
    url: "http://127.0.0.1:8099/platform/tools/app.git"
    token: "token-carol"
  - label: "default"
    url: "http://127.0.0.1:8099/acme/app"
    token: "${GITLAB_TOKEN}"
