# Posts the answer of `gtp gate` on each PR's head, as the commit status `gtp-gate`.
# Make that status a required check. Never add a step that checks out or runs a PR's code.
name: GTP gate

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed]
  issue_comment:
    types: [created, edited, deleted]
  merge_group:
  # These three judge nothing. Where the action has no release, they keep a build of gtp in the cache.
  push:
    paths: [.github/workflows/gtp-gate.yml]
  schedule:
    - cron: "23 4 * * 1,4"
  workflow_dispatch:

permissions: {}

jobs:
  post:
    # The words "GTP gate" keep this job out of a task's checks. It must not have the status's own name.
    name: Post the GTP gate status
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && startsWith(github.event.comment.body, '/gtp-gate')) ||
      (!github.event.issue.pull_request &&
      (contains(github.event.comment.body, 'gtp-record') || contains(github.event.changes.body.from, 'gtp-record')))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: write
    steps:
      - uses: OWNER/REPO@REF
        with:
          authors: ${{ vars.GTP_AUTHORS }}
          allow-unmanaged: false
          lang: en
