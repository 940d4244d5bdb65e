#!/bin/sh
# For a harness that runs the tool when its hook crashes, stalls or prints junk. Each of those
# becomes status 2 with a reason, which such harnesses take for a denial.
#
#   fail-closed.sh SECONDS HOOK DIALECT
#
# SECONDS is how long the harness waits.
margin=$(($1 > 120 ? 60 : $1 / 2))
reply=$(/usr/bin/timeout -s KILL "$(($1 - margin))" "$2" "$3")
status=$?
case $status:$reply in
0: | [02]:'{"'*'}')
  printf %s "$reply"
  exit "$status"
  ;;
esac
echo "This call is denied, because Cordon's hook did not allow it." >&2
exit 2
