#!/usr/bin/env bash
# Times a 1 GiB download from a server on loopback: directly, through Cordon's egress, and through
# srt if its path is given. Run it through scripts/isolated.sh, on a quiet machine.
#
#   bench-egress.sh [CORDON [SRT]]
set -euo pipefail

cordon=$(realpath "${1:-$(dirname "$0")/../build/cordon}")
srt=${2-}
echo '127.0.0.1 files.test' >>"${CORDON_TEST_HOSTS:?run this through scripts/isolated.sh}"

mkdir /tmp/site /tmp/work
head -c 1G /dev/zero >/tmp/site/large
python3 -m http.server -b 127.0.0.1 -d /tmp/site 80 >/dev/null 2>&1 &
trap 'kill $!' EXIT
curl -s --retry 20 --retry-connrefused -o /dev/null http://files.test/
cd /tmp/work
echo '{"network": {"allowedDomains": ["files.test", "127.0.0.1"], "deniedDomains": []},
       "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}' >/tmp/srt.json

download="curl -sf -o /dev/null -w '%{speed_download}\n' http://files.test/large"
for _ in {1..7}; do
  sh -c "$download" >>/tmp/speed.direct
  "$cordon" exec --allow files.test -- sh -c "$download" >>/tmp/speed.cordon
  [[ -z $srt ]] || "$srt" --settings /tmp/srt.json -c "$download" >>/tmp/speed.srt
done
for speeds in /tmp/speed.*; do
  echo "${speeds##*.}: $(($(sort -n "$speeds" | sed -n 4p) / 1000000)) MB/s"
done
