#!/bin/sh
# The runner of the demo of `gtp run`, in an agent's place. It only edits files, and has nothing but the shell.
set -eu
brief=
while read -r line || [ -n "$line" ]; do brief=$brief$line; done
result=${brief#*\"result_file\":\"}
result=${result%%\"*}
reply() { printf '%s' "$1" > "$result"; exit; }
say() { reply "{\"outcome\":\"$1\",\"text\":\"$2\"}"; }

case $brief in
*'"title":"Add a login page"'*) page=login ;;
*'"title":"Add a help page"'*) page=help ;;
*) page=about ;;
esac

case $page:$brief in
*'"job":"contract"'*)
    reply '{"outcome": "finished", "contract": {"goal": "The app has its '$page' page", "scope": ["'$page'.md"],
        "done_conditions": {"tested": {"text": "The tests pass", "evidence_kind": "check", "evidence_name": "tests"}}}}' ;;
*'"kind":"conflict"'*)
    printf '# About\n\nMade by Acme.\n' > about.md
    say finished 'Kept the heading and the credit.' ;;
*'"kind":"review"'*)
    echo 'Write to support.' >> help.md
    say finished 'Said where to write.' ;;
login:*'"kind":"answer"'*)
    echo 'Sign in with a passkey.' > login.md ;;
login:*)
    say question 'Passwords or passkeys?' ;;
help:*)
    echo '# Help' > help.md ;;
*)
    echo '# About' > about.md ;;
esac
say finished "Added the $page page."
