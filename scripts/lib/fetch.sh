# shellcheck shell=bash
# Installing what the tests and linters need. Tests may run as another user, who must read it.

# from_conda DIRECTORY PACKAGE...
from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "${0##*/}: ${*:2} comes from conda-forge; install micromamba first" >&2
    return 1
  fi
  micromamba create --yes --quiet --prefix "$(realpath -m "$1")" --override-channels \
    --channel conda-forge "${@:2}" >&2 && chmod -R a+rX "$1"
}

# from_npm DIRECTORY PINS, where PINS holds package.json and its lock file. Does nothing twice.
from_npm() {
  ! cmp -s "$2/package-lock.json" "$1/installed.json" || return 0
  mkdir -p "$1"
  cp "$2"/package{,-lock}.json "$1"
  npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  chmod -R a+rX "$1"
  # The copy is made last, so an interrupted installation is done again.
  cp "$2/package-lock.json" "$1/installed.json"
}
