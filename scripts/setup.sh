#!/usr/bin/env bash
# Installs what Cordon needs on Debian 12 or Ubuntu 24.04, and does nothing when it is all there.
#
#   setup.sh [demo] [tests] [lint] [fuzz]
#   setup.sh --list
#
# With no argument, what the build needs. Each word adds what that activity needs. --list prints
# the packages of the build, and installs nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted() { [[ " $activities " == *" $1 "* ]]; }
activities=$*
for activity in "$@"; do
  if [[ ! $activity =~ ^(demo|tests|lint|fuzz|--list)$ ]]; then
    echo "usage: scripts/setup.sh [demo] [tests] [lint] [fuzz]" >&2
    exit 2
  fi
done

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: $*" >&2
    exit 1
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "setup: installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian 12's default Boost is older than Boost.Process v2.
boost=
if grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release; then boost=1.81; fi

packages=(
  ca-certificates ccache cmake g++ git make ninja-build
  "libboost$boost-dev" "libboost-filesystem$boost-dev" libc-ares-dev libcap-dev libcli11-dev
  libexpected-dev libfmt-dev libre2-dev libseccomp-dev libsodium-dev libspdlog-dev libssl-dev
  libtomlplusplus-dev libutf8proc-dev libvterm-dev libzstd-dev nlohmann-json3-dev
)
if wanted --list; then
  printf '%s\n' "${packages[@]}"
  exit
fi
# Node from anywhere else serves as well, and its packages conflict with the distribution's.
command -v npm >/dev/null || packages+=(nodejs npm)
if wanted demo || wanted tests; then packages+=(iproute2 jq); fi
if wanted tests || wanted lint || wanted fuzz; then
  packages+=(libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev)
fi
if wanted tests; then
  packages+=(bsdutils chromium cmark-gfm curl fish git-lfs groff-base openssl perl procps python3
    python3-jsonschema python3-pip python3-venv shfmt strace systemd zsh)
fi
if wanted fuzz; then packages+=(clang-16 iproute2 libclang-rt-16-dev llvm-16); fi
if wanted lint; then packages+=(flake8 mypy shellcheck); fi
install_packages "${packages[@]}"

scripts/install-apparmor.sh "$PWD/build/cordon"
if wanted demo; then scripts/fetch-harnesses.sh claude; fi
# Only CI insists on the harnesses that need a newer Node than there is.
if wanted tests; then scripts/fetch-harnesses.sh || [[ $? == 3 && -z ${CI-} ]]; fi
if wanted tests; then scripts/fetch-opa.sh; fi
if wanted tests; then scripts/fetch-sarif-schema.sh; fi
if wanted tests; then scripts/fetch-mcp-client.sh; fi
if wanted lint; then scripts/fetch-lint.sh; fi
