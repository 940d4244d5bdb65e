#!/usr/bin/env bash
# Shows that Cordon, installed outside the checkout, runs the demonstration with the real Claude
# Code: from the .deb, from the tarball, and built from a clone. Nothing is installed on this machine.
#
#   check-packages.sh BUILD_DIRECTORY
#
# The clone is of HEAD, and is configured as that build was, so a compiler cache makes it quick.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)

build=$(realpath "${1:?usage: check-packages.sh BUILD_DIRECTORY}")
# Not in /tmp, which scripts/isolated.sh replaces.
scratch=$(realpath "$(mktemp -d -p /var/tmp)")
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

stage() { printf '== %s\n' "$1"; }
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2 && false; }; }
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# demonstrate PREFIX [WRAPPER...]
demonstrate() {
  local prefix=$1
  shift
  ln -sfn "$prefix/bin/cordon" stand/cordon
  quietly "$@" "$checkout/scripts/isolated.sh" --as-user "$checkout/scripts/demo.sh" "$scratch/stand"
  grep '^  yes' "$scratch/log"
}

expect_contents() {
  local file
  for file in bin/cordon lib/systemd/user/cordon@.{service,timer} share/man/man1/cordon.1 \
    share/{bash-completion/completions/cordon,zsh/vendor-completions/_cordon} \
    share/fish/vendor_completions.d/cordon.fish share/doc/cordon/docs/installing.md \
    share/cordon/{seccomp.json,packaging/apparmor/cordon,scripts/install-apparmor.sh}; do
    [[ -s $1/$file ]] || { echo "$1 lacks $file" >&2 && false; }
  done
  quietly grep -m 1 '^cli11 ' "$1/share/doc/cordon/THIRD-PARTY-NOTICES"
  if grep 'was not on the build machine' "$1/share/doc/cordon/THIRD-PARTY-NOTICES"; then false; fi
}

stage "Making the packages"
"$checkout/scripts/fetch-harnesses.sh" claude
quietly cmake --build "$build" --target cordon scripted_model
# What the demonstration takes for a build directory.
install -D "$build/tests/scripted_model" stand/tests/scripted_model
quietly cpack --config "$build/CPackConfig.cmake" -B packages
du -h packages/*.deb packages/*.tar.gz

stage "The .deb files, installed by dpkg into a root of their own"
mkdir -p root/var/lib/dpkg
# It holds none of their dependencies, which this machine supplies.
dpkg=(env "PATH=$PATH:/usr/sbin:/sbin" dpkg --root "$scratch/root" --log /dev/null
  "--force-depends,not-root,script-chrootless")
quietly "${dpkg[@]}" --install packages/*.deb
expect_contents root/usr
private=(unshare --mount)
((EUID == 0)) || private+=(--map-current-user --keep-caps)
# shellcheck disable=SC2016 # for the inner shell, which alone sees the package in /usr
demonstrate /usr "${private[@]}" bash -c \
  'mount -t overlay -o "lowerdir=$0/usr:/usr" overlay /usr && exec "$@"' "$scratch/root"

stage "A program built with find_package(cordon)"
quietly cmake -S root/usr/share/doc/cordon/examples/library -B example \
  -DCMAKE_PREFIX_PATH="$scratch/root/usr"
quietly cmake --build example
export CORDON_STATE_DIR=$scratch/state
example/gate example 'echo hello >greeting'
if example/gate example 'echo hello >/etc/greeting'; then false; fi
root/usr/bin/cordon log last --verdict deny | grep outside-worktree
root/usr/bin/cordon verify last

stage "Removing the .deb files"
quietly "${dpkg[@]}" --purge cordon libcordon-dev
[[ ! -e root/usr ]]

stage "The tarball"
mkdir unpacked
tar -xzf packages/*.tar.gz -C unpacked --strip-components 1
expect_contents unpacked
demonstrate "$scratch/unpacked"

stage "A clone, built, installed and then removed"
quietly git clone "file://$checkout" clone
settings=(-G "$(cached CMAKE_GENERATOR)")
for name in CMAKE_{BUILD_TYPE,CXX_FLAGS,EXE_LINKER_FLAGS} CORDON_{STATIC,WERROR}; do
  value=$(cached "$name")
  settings+=("-D$name=${value//"$checkout"/$scratch/clone}")
done
quietly cmake -S clone -B "clone/${build##*/}" "${settings[@]}"
quietly cmake --build "clone/${build##*/}" --target cordon --parallel "$(nproc)"
quietly cmake --install "clone/${build##*/}" --prefix "$scratch/prefix"
rm -rf clone
expect_contents prefix
demonstrate "$scratch/prefix"

stage "Passed"
