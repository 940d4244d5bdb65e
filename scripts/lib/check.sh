# shellcheck shell=bash
# What the check-*.sh scripts share.

failures=0

fail() {
  echo "${0##*/}: $1" >&2
  exit 2
}

heading() { printf '\n== %s\n' "$1"; }

# require PROGRAM:PACKAGE...
require() {
  local pair missing=()
  for pair; do
    PATH=$PATH:/usr/sbin:/sbin command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  ((${#missing[@]} == 0)) || fail "first: apt-get install ${missing[*]}"
}

# expect CLAIM COMMAND... shows the command's output only if it fails.
expect() {
  local claim=$1 output
  shift
  if output=$("$@" 2>&1); then
    printf '  yes  %s\n' "$claim"
  else
    printf '  NO   %s\n%s\n' "$claim" "$output"
    failures=$((failures + 1))
  fi
}

# gives STATUS PATTERN COMMAND... is true if the command exits so, and prints a match.
gives() {
  local wanted=$1 pattern=$2 output status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  printf '%s\nstatus %s\n' "$output" "$status"
  ((status == wanted)) && [[ $output =~ $pattern ]]
}

# Waits up to five minutes for a command to succeed.
await() {
  local deadline=$((SECONDS + 300))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 1
  done
}

conclude() {
  ((failures == 0)) || echo "${0##*/}: $failures failed" >&2
  ((failures == 0))
}
