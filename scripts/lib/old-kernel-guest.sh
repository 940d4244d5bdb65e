#!/usr/bin/env bash
# The first process of check-old-kernel.sh's machine: old-kernel-guest.sh BUILD_DIRECTORY PART...
set -uo pipefail

scripts=$(dirname "$(dirname "$0")")
# shellcheck source=scripts/lib/check.sh
. "$scripts/lib/check.sh"
build=$1
shift

readonly cgroups=/sys/fs/cgroup user=61234
export PATH=$build:/usr/local/bin:/usr/bin:/bin:/usr/sbin LANG=C.UTF-8
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 -o nsdelegate cgroup2 "$cgroups"
mkdir /dev/pts /dev/shm
mount -t devpts -o ptmxmode=0666 devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ip link set lo up
echo '+memory +pids' >"$cgroups/cgroup.subtree_control"

as() { setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"; }

# As systemd does for Delegate=yes: the command is alone in a new cgroup that belongs to $who.
delegated() (
  rmdir "$cgroups"/scope/*/ "$cgroups/scope" 2>/dev/null
  mkdir "$cgroups/scope"
  chown "$who:$who" "$cgroups"/scope/{.,cgroup.procs,cgroup.subtree_control,cgroup.threads}
  echo "$BASHPID" >"$cgroups/scope/cgroup.procs"
  exec setpriv --reuid="$who" --regid="$who" --clear-groups "$@"
)

# recorded CONTROL MECHANISM, of the last run
recorded() {
  as "$who" cordon log last --json | jq -c "select(.name == \"$1\" and .type == \"control\")" |
    grep "\"mechanism\":\"$2"
}

# Kernel memory, which sampling does not see.
# shellcheck disable=SC2016
readonly fill_pipes='for (1..200) { next if fork; for (1..400) { pipe $r[$_], $w[$_];
  syswrite $w[$_], "x" x 4096 } sleep 600 } 1 while wait > 0'
# shellcheck disable=SC2016
readonly count_forks='$n = 1; while ($n < 40 && defined($p = fork)) { sleep 600 unless $p; $n++ }
  print "<$n>"'

stops_at_the_memory_limit() {
  gives 123 memory_limit delegated cordon exec "${options[@]}" -p ../memory.toml -- perl -e "$1" &&
    recorded memory_limit 'cgroup v2'
}

counts_processes() {
  gives 0 '<40>' delegated cordon exec "${options[@]}" -- perl -e "$count_forks" &&
    gives 0 '<9>' delegated cordon exec "${options[@]}" -p ../processes.toml -- perl -e "$count_forks" &&
    recorded process_limit 'cgroup v2'
}

leaves_no_cgroup() {
  delegated cordon exec "${options[@]}" -p ../memory.toml -- true &&
    recorded memory_limit 'cgroup v2' && ! compgen -G "$cgroups/scope/cordon.run-*"
}

cannot_lift_its_limit() {
  local lift="for file in $cgroups/scope/cordon.run-*/memory.max $cgroups/memory.max; do
    echo max >\$file && exit 9; done; echo held"
  gives 0 held delegated cordon exec "${options[@]}" -p ../memory.toml -- sh -c "$lift"
}

samples_in_a_shared_cgroup() {
  delegated sh -c 'cordon exec "$@" -p ../memory.toml -- true; exit' sh "${options[@]}" &&
    recorded memory_limit sampling
}

clears_up_after_a_killed_run() {
  # shellcheck disable=SC2016
  { cordon exec -p ../memory.toml -- sh -c 'touch started; sleep 600' & } >/dev/null 2>&1
  await test -e started
  kill -KILL $!
  wait
  await sh -c "cordon verify last && grep 'populated 0' $cgroups/cordon.run-*/cgroup.events"
  cordon exec -p ../memory.toml -- true && ! compgen -G "$cgroups/cordon.run-*"
}

check_limits() {
  local backend
  for who in "$user" 0; do
    export HOME=/var/tmp/home-$who
    mkdir -p "$HOME"/project && cd "$HOME/project" || return
    echo 'limits.memory = "64M"' >../memory.toml
    echo 'limits.processes = 9' >../processes.toml
    chown -R "$who:$who" "$HOME"
    for backend in exec container; do
      heading "Limits for uid $who, with -p $backend"
      options=(-p "$backend")
      # shellcheck disable=SC2016
      expect "The cgroup stops a worker at the memory limit." stops_at_the_memory_limit '$x = "x"; $x x= 2e8'
      expect "It counts the kernel's memory too." stops_at_the_memory_limit "$fill_pipes"
      expect "It counts processes." counts_processes
      expect "The worker cannot lift it." cannot_lift_its_limit
      expect "It is removed afterwards." leaves_no_cgroup
      expect "A cgroup with other processes in it is left alone." samples_in_a_shared_cgroup
    done
    expect "The runs that another Cordon command starts have cgroups." \
      gives 0 'limits.memory +cgroup v2' delegated cordon doctor --backend namespaces
  done
  expect "A killed run's cgroup is removed by the next." clears_up_after_a_killed_run
  heading "Doctor, for an ordinary user"
  who=$user HOME=/var/tmp/home-$user delegated cordon doctor
}

check_suite() {
  local as_user
  for as_user in --as-user ''; do
    heading "The $1 suite $as_user"
    "$scripts/isolated.sh" ${as_user:+"$as_user"} "$build/tests/$1_test" 2>&1 |
      grep --line-buffered -vE '^(\[ RUN |\[-+\]|$)' ||
      failures=$((failures + 1))
  done
}

heading "$(uname -sr), with $(cat "$cgroups/cgroup.subtree_control") in cgroup v2"
for part; do
  if [[ $part == limits ]]; then check_limits; else check_suite "$part"; fi
done
conclude && echo "All passed"
# The kernel panics, and QEMU ends, when this process does. Let the console drain first.
sleep 1
