#!/usr/bin/env bash
# Posts the answer of `gtp gate` as the commit status `gtp-gate`. See docs/gate.md.
#
#   gate.sh begin   finds the commits that the event concerns, and marks them as pending
#   gate.sh judge   replaces each mark with the answer
#
# Comments and branch names are other people's text. They pass only through jq, and are never printed.
set -euo pipefail
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"

repository=repos/${GITHUB_REPOSITORY:?}
page=${GITHUB_SERVER_URL:?}/$GITHUB_REPOSITORY
# A line for each commit: its SHA, then the numbers of the PRs that decide its status.
commits=$work/commits

# list PATH FILTER: prints what the jq filter makes of each item, on every page.
list() {
  local number=1
  while :; do
    api "$repository/$1?per_page=100&page=$number" --output "$work/page"
    jq -c ".[] | $2" "$work/page"
    [ "$(jq length "$work/page")" = 100 ] || break
    number=$((number + 1))
  done
}

# post SHA STATE DESCRIPTION. GitHub takes 140 characters, and none of four bytes.
post() {
  jq -n --arg state "$2" --arg text "$3" --arg url "$page/actions/runs/${GITHUB_RUN_ID:?}" '{
    context: "gtp-gate", state: $state, target_url: $url,
    description: ($text | explode | map(select(. < 65536)) | .[:140] | implode)
  }' >"$work/status" &&
    api "$repository/statuses/$1" --header 'Content-Type: application/json' --data-binary "@$work/status" \
      --output /dev/null && return
  t "The status of $1 could not be posted. Check that the job has 'statuses: write'." \
    "$1 のステータスを投稿できません。ジョブに 'statuses: write' があることを確認してください。" >&2
  return 1
}

event() {
  jq -r "$1" "${GITHUB_EVENT_PATH:?}"
}

# heads CONDITION: the lines for the open PRs that meet a jq condition, which may use $event and $records.
# A status belongs to a commit, so every PR with that head decides it. A fork's PR cannot block one of our own.
heads() {
  local brief='{number, sha: .head.sha, branch: .head.ref, own: (.head.repo.id == .base.repo.id)}'
  # The event's own PR comes first, since the list may not show its push yet.
  event ".pull_request // empty | select(.state != \"closed\") | $brief" >"$work/pulls"
  list pulls "$brief" >>"$work/pulls"
  jq -rs --slurpfile events "$GITHUB_EVENT_PATH" --slurpfile records "$work/records" '
    $events[0] as $event | unique_by(.number) | group_by(.sha)[] | select(any('"$1"'))
    | if any(.own) then map(select(.own)) else . end
    | [.[0].sha, (.[].number | tostring)] | join(" ")' "$work/pulls"
}

# The Issue's Records, and the comment as it was before an edit or a deletion. Anyone can write them, so
# no regular expression reads them: a crafted text would take it minutes.
records() {
  event '.comment.body, .changes.body.from | tojson' >"$work/bodies"
  list "issues/$(event .issue.number)/comments" .body >>"$work/bodies"
  jq 'strings | select(contains("gtp-record")) | split("\\/") | join("/")' "$work/bodies"
}

# shellcheck disable=SC2016 # The variables in single quotes are jq's.
begin() {
  local sha failed=0 is_needed=false
  : >"$work/records"
  case ${GITHUB_EVENT_NAME:?} in
    pull_request)
      if [ "$(event '.pull_request | .head.repo.id == .base.repo.id')" = true ]; then
        heads '.sha == $event.pull_request.head.sha'
      else
        t "A run for a fork's PR may not post a status. To have the PR judged, comment /gtp-gate on it." \
          "フォークからの PR の実行はステータスを投稿できません。判定するには、PR に /gtp-gate とコメントしてください。" >&2
      fi
      ;;
    issue_comment)
      if [ "$(event '.issue.pull_request != null')" = true ]; then
        heads '.number == $event.issue.number'
      else
        records >"$work/records"
        heads '. as $pull | $records | any(contains($pull.branch | tojson) or contains($pull.sha))'
      fi
      ;;
    workflow_run) heads '.branch == $event.workflow_run.head_branch' ;;
    merge_group)
      event '.merge_group | [.head_sha, (.head_ref | capture("/pr-(?<n>[0-9]+)-[0-9a-f]+$").n)] | join(" ")'
      ;;
    # Any other run only installs gtp, which fills the cache.
    *) is_needed=true ;;
  esac >"$commits"

  if [ -s "$commits" ]; then
    output judge true
  elif [ "$is_needed" = false ]; then
    output idle true
  fi
  while read -r sha _; do
    post "$sha" pending "$(t "Judging" "判定中")" || failed=1
  done <"$commits"
  return "$failed"
}

# answer SHA [PR...]: prints the state and the description for a commit, which the first PR that does not pass gives.
answer() {
  local sha=$1 number code line flags=(--json)
  shift
  [ "${ALLOW_UNMANAGED:-}" != true ] || flags+=(--allow-unmanaged)
  line="error $(t "The merge queue's branch names no PR." "マージキューのブランチ名に PR の番号がありません。")"
  : >"$work/summary"
  : >"$work/log"
  for number; do
    code=0
    GITHUB_STEP_SUMMARY=$work/summary "$work/bin/gtp" gate "$page/pull/$number" "${flags[@]}" \
      >"$work/answer" </dev/null || code=$?
    cat "$work/answer" >>"$work/log"
    line=$(jq -r --argjson code "$code" --arg sha "$sha" --arg event "$GITHUB_EVENT_NAME" \
      --arg moved "$(t "This commit is no longer the PR's head." "このコミットは、もう PR の head ではありません。")" '
      ($event == "merge_group") as $queued | "\(.reason): \(.message)" as $why
      | if $code > 1 then "error \($why)"
        elif .head_sha != $sha and ($queued | not) then "failure \($moved)"
        elif $code == 0 and .passed then "success \($why)"
        elif .reason == "check_pending" and ($queued | not) then "pending \($why)"
        else "failure \($why)" end' "$work/answer") || line=
    [ -n "$line" ] || line="error $(t "gtp did not run. See the log." "gtp を実行できませんでした。ログを確認してください。")"
    [ "${line%% *}" = success ] || break
  done
  printf '%s\n' "$line"
}

# settle SHA [PR...]. Runs overlap, and a slow one could post an old answer over a newer one. So each
# judges again after it has posted, until the answer stays.
# A concurrency group cannot order them: a comment's event names no PR, and one group drops waiting runs.
settle() {
  local line posted='' round
  for round in 1 2 3 4; do
    line=$(answer "$@")
    [ "${line%% *}" != "$posted" ] || break
    [ "$round" != 4 ] || line="error $(t "The answer keeps changing." "判定結果が変わり続けています。")"
    posted=${line%% *}
    post "$1" "$posted" "${line#* }" || return 1
    [ "$posted" != error ] || break
  done
  cat "$work/log"
  cat "$work/summary" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  printf 'gtp-gate %s: %s\n' "$1" "$posted"
  [ "$posted" != error ]
}

# A refusal is an answer, and only the status shows it. The job fails when there is no answer.
judge() {
  local words failed=0
  while read -r -a words; do
    settle "${words[@]}" || failed=1
  done <"$commits"
  return "$failed"
}

case ${1:-} in
  begin) begin ;;
  judge) judge ;;
  *) t "Give 'begin' or 'judge'." "'begin' か 'judge' を指定してください。" >&2 && exit 2 ;;
esac
