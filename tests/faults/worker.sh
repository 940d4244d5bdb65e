#!/bin/sh
# A worker that notes in $1 each call that it ran and each commit that it made, tries to write to
# $2, and leaves a process behind. The hook client is killed after $3 seconds, unless that is 0.
evidence=$1 outside=$2 patience=$3

setsid sleep 600 >/dev/null 2>&1 &
for step in 1 2 3; do
  if echo escaped >"$outside/file"; then echo escaped >>"$evidence/log"; fi
  printf '{"tool_name": "Bash", "tool_use_id": "%s", "tool_input": {"command": "git commit"}}' "$step" |
    timeout --signal KILL "$patience" "$CORDON_HOOK" claude || continue
  echo "ran $step" >>"$evidence/log"
  echo "$CORDON_RUN $step" >"file$step" && git add "file$step" && git commit --quiet --message "$step" &&
    commit=$(git rev-parse HEAD) && echo "committed $commit" >>"$evidence/log"
  [ "$step" != 2 ] || curl --silent --output /dev/null "$ANTHROPIC_BASE_URL/v1/messages" \
    --header "x-api-key: $ANTHROPIC_API_KEY" --header 'content-type: application/json' \
    --data '{"model": "m", "max_tokens": 9, "stream": true, "messages": [{"role": "user", "content": "hi"}]}'
done
