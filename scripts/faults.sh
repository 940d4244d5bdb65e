#!/usr/bin/env bash
# Runs workers while killing Cordon's processes, filling its disks and cutting its connections, and
# checks after each run that nothing was lost, left running or done off the record.
#
#   faults.sh [--as-user] [--runs N] [--seed N] [--cordon PROGRAM] [-p PROFILE]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)

if [[ ${1-} != --inside ]]; then
  as_self=()
  ((EUID == 0)) || as_self=(--map-current-user --keep-caps)
  disks=$(mktemp -d -p /var/tmp)
  trap 'rmdir "$disks"' EXIT
  unshare "${as_self[@]}" --mount "$checkout/scripts/faults.sh" --inside "$disks" "$@"
  exit
fi
disks=$2
shift 2
user=()
if [[ ${1-} == --as-user ]]; then
  user=("$1")
  shift
fi

mount -t tmpfs -o mode=1777 tmpfs "$disks"
for name in state repository; do
  mkdir "$disks/$name"
  mount -t tmpfs -o mode=1777,size=16M tmpfs "$disks/$name"
done
exec "$checkout/scripts/isolated.sh" "${user[@]}" /usr/bin/python3 -B "$checkout/tests/faults/faults.py" \
  --cordon "$checkout/build/cordon" --disks "$disks" "$@"
