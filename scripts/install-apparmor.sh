#!/usr/bin/env bash
# Lets one Cordon program make user namespaces, on a host where AppArmor restricts them. Elsewhere,
# and when the profile is in place already, it changes nothing.
#
#   install-apparmor.sh PATH_TO_CORDON
set -euo pipefail

readonly restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns

fail() {
  echo "install-apparmor.sh: $1" >&2
  exit 1
}

(($# == 1)) || fail "usage: install-apparmor.sh PATH_TO_CORDON"
# A profile goes by path, so the program need not have been built yet.
[[ ! -d $1 ]] || fail "$1 is not a program"
[[ -r $restriction && $(<"$restriction") == 1 ]] || exit 0

program=$(realpath -m "$1")
# AppArmor would read these as a pattern, which could match other programs.
[[ $program != *[][*?{}^@\"\\]* && $program != *[[:cntrl:]]* ]] ||
  fail "AppArmor cannot name $program: move it to a path without any of ][*?{}^@\"\\"

# Each location has a profile of its own, so that one checkout does not displace another.
name=cordon-$(sha256sum <<<"$program" | cut -c1-12)
installed=/etc/apparmor.d/$name
template=$(<"$(dirname "$0")/../packaging/apparmor/cordon")
profile=${template/'profile cordon "/usr/bin/cordon"'/"profile $name \"$program\""}
[[ ! -r $installed || $(<"$installed") != "$profile" ]] || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "AppArmor restricts user namespaces here. Installing $installed, which allows them for $program alone." >&2
# Loaded first, so that a profile that AppArmor rejects is not left behind.
"${as_root[@]}" apparmor_parser --replace --skip-cache <<<"$profile"
"${as_root[@]}" tee "$installed" <<<"$profile" >/dev/null
echo "To undo: sudo apparmor_parser --remove $installed && sudo rm $installed" >&2
