#!/usr/bin/env bash
# Installs the pinned harnesses that the tests and the demonstration drive.
#
#   fetch-harnesses.sh [NAME...]
#
# With no name, all of them. Their programs are then in .deps/harnesses/bin. If one needs a newer
# Node than this machine has, that comes from conda-forge and goes there too. The status is 3 if
# that is the only thing that could not be had.
set -euo pipefail

readonly node_wanted=24
checkout=$(cd "$(dirname "$0")/.." && pwd -P)
pins=$checkout/tests/e2e/harnesses/pins
target=$(realpath -m "$checkout/.deps/harnesses")
PATH=$target/bin:$PATH

# The major version that the harness's own package asks for.
node_needed() {
  jq -r '.packages | .["node_modules/" + (.[""].dependencies | keys[0])].engines.node // "0"
    | capture("(?<major>[0-9]+)").major' "$pins/$1/package-lock.json"
}

provide_node() {
  local version program
  version=$(node --version)
  version=${version#v}
  if ((${version%%.*} < $1)); then
    command -v micromamba >/dev/null || return
    echo "Installing Node $node_wanted into .deps/node" >&2
    [[ -x $target/../node/bin/node ]] ||
      micromamba create --yes --quiet --prefix "${target%/*}/node" --override-channels \
        --channel conda-forge "nodejs=$node_wanted" >&2 || exit
    chmod -R a+rX "$target/../node"
  fi
  # The tests have a PATH of their own, which a version manager's Node is not on.
  for program in "$target/../node/bin/node" "$(node --print process.execPath)"; do
    [[ ! -x $program ]] || break
  done
  ln -sfn "$(realpath "$program")" "$target/bin/node"
  hash -r
}

install_harness() {
  local name=$1 directory=$target/$1
  echo "Installing $name into .deps/harnesses" >&2
  mkdir -p "$directory"
  rm -f "$directory/installed.json"
  cp "$pins/$name"/package{,-lock}.json "$directory"
  # Only the harness's own script is needed. Those of its dependencies compile optional modules.
  npm ci --prefix "$directory" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  npm rebuild --prefix "$directory" --loglevel=error \
    "$(jq -r '.dependencies | keys[0]' "$directory/package.json")" >/dev/null
  chmod -R a+rX "$directory"
  ln -sfn "$(realpath "$directory/node_modules/.bin/$name")" "$target/bin/$name"
  # The copy is made last, so an interrupted installation is done again.
  cp "$pins/$name/package-lock.json" "$directory/installed.json"
}

(($# > 0)) || set -- "$pins"/*
umask 022
mkdir -p "$target/bin"
status=0
for name in "${@##*/}"; do
  if [[ ! -d $pins/$name ]]; then
    echo "fetch-harnesses: there is no $name in tests/e2e/harnesses/pins" >&2
    exit 2
  fi
  cmp -s "$pins/$name/package-lock.json" "$target/$name/installed.json" && continue
  needed=$(node_needed "$name")
  if provide_node "$needed"; then
    install_harness "$name"
  else
    echo "fetch-harnesses: $name needs Node $needed; install that, or micromamba" >&2
    status=3
  fi
done
exit "$status"
