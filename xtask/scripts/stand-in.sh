#!/bin/sh
# The demo's runner, in an agent's place: it takes a ready Issue to a posted Done.
# The simulator takes no writes, so what an agent would send to GitHub goes to ../outbox, one step on each line.
set -eu
send() { echo "$*" >> ../outbox; }
run() { echo "stand-in: $*" >&2; "$@" >&2; }
push() { run git push --quiet origin "$branch"; send push "$branch" "$(git rev-parse HEAD)" "$@"; }

job=
while read -r line || [ -n "$line" ]; do job=$job$line; done
issue=https:${job#*https:}
issue=${issue%%\"*}
branch=agent/login
echo "stand-in: $1 for $issue" >&2

run git switch --quiet --create "$branch"
push
run gtp draft start "$issue" -o ../start.md
send comment "${issue##*/}" start.md

echo 'pub fn login() {}' > login.rs
run git add login.rs
run git commit --quiet --message 'Add a login page'
run gtp scope "$issue"
push login.rs
send pr "$branch" login.rs
run gtp draft done "$issue" --evidence page=login.rs -o ../done.md
send comment "${issue##*/}" done.md
