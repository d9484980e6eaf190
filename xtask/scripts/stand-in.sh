#!/bin/sh
# The demo's runner, in an agent's place: it takes a ready Issue to a posted Done.
set -eu
case ${GTP_API_URL-} in http://127.0.0.1:*) ;; *) echo "stand-in: GTP_API_URL is not the simulator" >&2; exit 2 ;; esac
run() { echo "stand-in: $*" >&2; "$@" >&2; }

job=
while read -r line || [ -n "$line" ]; do job=$job$line; done
issue=https:${job#*https:}
issue=${issue%%\"*}
branch=agent/login
echo "stand-in: $1 for $issue" >&2

run git switch --quiet --create "$branch"
run git push --quiet origin "$branch"
run gtp draft start "$issue" --post

echo 'pub fn login() {}' > login.rs
run git add login.rs
run git commit --quiet --message 'Add a login page'
run gtp scope "$issue"
run git push --quiet origin "$branch"
# An agent would run `gh pr create`. The demo's GitHub looks for this file instead.
echo "$branch" > ../wanted-pr
run gtp draft done "$issue" --evidence page=login.rs --post
