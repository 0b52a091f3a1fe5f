#!/usr/bin/env bash
# The Action's one lint run. `gitops-lint action` reads the inputs and the event; it never uses the
# network, so the fetch that a shallow checkout needs is made here.
set -uo pipefail
exec 2>&1

# Until the token is printed again, the runner takes no line of the log for a command.
token=$(openssl rand -hex 16) || exit 2
annotations=$RUNNER_TEMP/gitops-lint-$token.txt
: >"$annotations"
echo "::stop-commands::$token"

fetch=()
# If either of these fails, the check itself says what is wrong and how to mend it.
while IFS= read -r -d '' word; do fetch+=("$word"); done < <("$BINARY" action git-arguments 2>/dev/null)
((${#fetch[@]} == 0)) || GIT_TERMINAL_PROMPT=0 git "${fetch[@]}"
"$BINARY" action check "$annotations"
status=$?

echo "::$token::"
cat "$annotations"
exit "$status"
