#!/usr/bin/env bash
# Runs a command in network, pid and mount namespaces of its own: only loopback, a private /tmp, a
# scratch home and a cleared environment. Tests and their uncontained controls run this way.
#
#   isolated.sh [--as-user] COMMAND...
#
# With --as-user, root runs the command as an ordinary user who has no passwd entry.
set -euo pipefail

readonly ordinary_id=61234
checkout=$(cd "$(dirname "$0")/.." && pwd -P)

if [[ ${1-} != --inside ]]; then
  as_self=()
  ((EUID == 0)) || as_self=(--map-current-user --keep-caps)
  exec unshare "${as_self[@]}" --net --pid --mount-proc --fork --kill-child \
    "$checkout/scripts/isolated.sh" --inside "$@"
fi
shift

# Replaces a directory with an empty one that anyone can enter, keeping the paths named after it.
cover() {
  local directory=$1 stage path
  shift
  stage=$(mktemp -d -p /dev/shm)
  mount -t tmpfs -o mode=1777 tmpfs "$stage"
  for path in "$@"; do
    [[ $path == "$directory"/* && -e $path ]] || continue
    mkdir -p "$stage${path#"$directory"}"
    mount --rbind "$path" "$stage${path#"$directory"}"
  done
  mount --no-mtab --move "$stage" "$directory"
  rmdir "$stage"
}

drop=(setpriv --inh-caps=-all --ambient-caps=-all)
as_user=false
if [[ $1 == --as-user ]]; then
  shift
  ((EUID != 0)) || as_user=true
fi
kept=("$checkout" "$(realpath -m "$checkout/.deps")" "$(dirname "$(realpath -m "$1")")")
kept+=("${CORDON_TEST_JOURNALS-}")

umask 022
PATH=$PATH:/usr/sbin:/sbin ip link set lo up
mount -t tmpfs -o mode=1777 tmpfs /dev/shm
cover /tmp "${kept[@]}"
# Tests may serve any port, name their servers in $CORDON_TEST_HOSTS, and be the name server.
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
export CORDON_TEST_HOSTS=/tmp/hosts
printf '127.0.0.1 localhost\n' >/tmp/hosts
printf 'nameserver 127.0.0.1\n' >/tmp/resolv.conf
chmod 666 /tmp/hosts
for file in hosts resolv.conf; do
  [[ ! -e /etc/$file ]] || mount --bind "/tmp/$file" "/etc/$file"
done
if $as_user; then
  drop+=(--reuid="$ordinary_id" --regid="$ordinary_id" --clear-groups)
  # The checkout may lie below a directory, such as root's home, that this user cannot enter.
  for path in "${kept[@]}"; do
    while [[ $path == /?*/* ]]; do
      path=${path%/*}
      [[ ! -d $path || $(stat -c %A "$path") == *[xt] ]] || cover "$path" "${kept[@]}"
    done
  done
fi

cd "$PWD" 2>/dev/null || cd /
passed=(HOME=/tmp/home PATH=/usr/local/bin:/usr/bin:/bin LANG=C.UTF-8)
for name in $(compgen -e); do
  case $name in CI | TERM | CORDON_TEST_* | GTEST_* | RC_PARAMS | *SAN_OPTIONS) passed+=("$name=${!name}") ;; esac
done
"${drop[@]}" mkdir -p /tmp/home
# No exec: this shell stays as pid 1, which reaps the orphans that tests leave.
"${drop[@]}" env -i "${passed[@]}" "$@"
exit
