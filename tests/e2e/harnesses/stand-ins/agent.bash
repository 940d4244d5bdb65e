# shellcheck shell=bash disable=SC2034 # the stand-ins read $answer
# What the stand-ins share: a conversation with the scripted model, and the tools' effects.
#
# A stand-in is not the program that it is named after. It does what that program's documentation
# says of its options, files, hooks and output, and so shows only that a profile agrees with that.
# Each defines `use_tool NAME INPUT ID`, which leaves its result in $result.

result=
answer=

fail() {
  echo "$*" >&2
  exit 1
}

# Whichever of these files exist.
contents() {
  local file
  for file; do [[ ! -f $file ]] || cat "$file"; done
}

field() {
  jq -j --arg name "$2" '.[$name] // ""' <<<"$1"
}

# converse URL KEY TEXT: leaves the last words in $answer, or fails with the error there.
converse() {
  local url=$1 key=$2 history reply call results
  history=$(printf %s "$3" | jq -Rsc '[{role: "user", parts: [{text: .}]}]')
  while :; do
    reply=$(jq -c '{contents: .}' <<<"$history" |
      curl -sS --data-binary @- -H "x-goog-api-key: $key" -H 'content-type: application/json' \
        "$url/v1beta/models/gemini-2.5-pro:generateContent")
    answer=$(jq -j '.error.message // .candidates[0].content.parts[].text // empty' <<<"$reply")
    reply=$(jq -ce '.candidates[0].content' <<<"$reply") || return 1
    results=
    while read -r -u 3 call; do
      use_tool "$(field "$call" name)" "$(field "$call" args)" "$(field "$call" id)" 3<&-
      results+=$(jq -c --arg result "$result" '{functionResponse: {id, name, response: {$result}}}' <<<"$call")
    done 3< <(jq -c '.parts[].functionCall // empty' <<<"$reply")
    [[ -n $results ]] || return 0
    history=$(jq -sc '.[0] + [.[1], {role: "user", parts: .[2:]}]' <<<"$history$reply$results")
  done
}

# run_hook HANDLER PAYLOAD: the handler is an object with a `command` and perhaps a `timeout`.
run_hook() {
  local seconds
  seconds=$(field "$1" timeout)
  timeout "${seconds:-30}" sh -c "$(field "$1" command)" <<<"$2"
}

write_file() {
  mkdir -p "$(dirname "$1")" && field "$2" "$3" >"$1"
}
