#!/usr/bin/env bash
# The least that passes for an MCP server: its one tool, `echo`, returns $WORDS.
set -euo pipefail

while read -r request; do
  [[ $request =~ \"id\":([0-9]+|\"[^\"]*\") ]] || continue
  case $request in
    *'"initialize"'*)
      result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'
      result+='"serverInfo":{"name":"probe","version":"1"}}'
      ;;
    *'"tools/list"'*) result='{"tools":[{"name":"echo","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) result='{"content":[{"type":"text","text":"'$WORDS'"}]}' ;;
    *) result='{}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${BASH_REMATCH[1]}" "$result"
done
