# shellcheck shell=bash
# What the action's two scripts share.

work=${RUNNER_TEMP:?}/gtp-action
mkdir -p "$work/bin"

# t ENGLISH JAPANESE
t() {
  if [ "${GTP_LANG:-}" = ja ]; then printf '%s\n' "$2"; else printf '%s\n' "$1"; fi
}

# output NAME VALUE
output() {
  printf '%s=%s\n' "$1" "$2" >>"${GITHUB_OUTPUT:?}"
}

# request MEDIA_TYPE PATH [CURL_OPTION...]
# The token stays off the command line, and curl drops it at a redirect to another host.
request() {
  curl --disable --silent --show-error --fail --location --globoff --retry 3 --max-time 120 \
    --header @<(printf 'Authorization: Bearer %s\n' "${GITHUB_TOKEN:?}") --header "Accept: $1" \
    "${@:3}" "${GITHUB_API_URL:?}/$2"
}

# api PATH [CURL_OPTION...]
api() {
  request application/vnd.github+json "$@"
}
