#!/bin/sh
# Stands in for the agent in the demo of `gl run`. It reads its brief, edits files and writes a result.
set -e
PATH=$PATH:/usr/bin:/bin
brief=$(cat)
field() { printf '%s\n' "$brief" | sed -n "s|.*\"$1\":\"\([^\"]*\)\".*|\1|p"; }
has() { printf '%s\n' "$brief" | grep -q "\"kind\":\"$1\""; }
say() { printf '{"outcome":"%s","text":"%s"}' "$1" "$2" > "$(field result_file)"; exit 0; }

case $(field job):$(field title) in
'work:Add the users table')
    has answer || say question 'Which database is it for?'
    echo 'CREATE TABLE users (name TEXT);' > schema.sql
    say finished 'Added the table, for SQLite.';;
'work:List users')
    if has review; then order=' ORDER BY name'; fi
    echo "SELECT name FROM users$order;" > list.sql
    say finished 'Added the query.';;
'work:Describe the app')
    if has conflict; then
        kept=$(grep -v '^[<=>]\{7\}' README.md)
        echo "$kept" > README.md
        say finished 'Kept both lines.'
    fi
    echo 'It keeps users.' >> README.md
    say finished 'Added a line.';;
'review:List users')
    grep -q 'ORDER BY name' list.sql || say rework 'The list is not sorted by name.';;
esac
say approve 'It does what the issue asks.'
