# shellcheck shell=bash
# Builds and runs the images with rootless Podman and no registry. All that a build installs is
# fetched beforehand by this machine's apt, npm and micromamba, so Podman has only loopback.
#
# The caller sets `checkout`. Everything is kept in $CORDON_TEST_SCRATCH, if that names a directory
# outside /tmp, which makes a second run quick; otherwise in one that is removed afterwards.
# shellcheck disable=SC2154

# shellcheck source=scripts/lib/fetch.sh
. "$checkout/scripts/lib/fetch.sh"

readonly podman_id=61234 # the ordinary user of isolated.sh

open_scratch() {
  ((EUID == 0)) || fail "run this as root, which gives Podman an ordinary user of its own"
  require podman:podman runc:runc newuidmap:uidmap mmdebstrap:mmdebstrap jq:jq \
    dpkg-scanpackages:dpkg-dev micromamba:micromamba
  umask 022
  if [[ -z ${CORDON_TEST_SCRATCH-} ]]; then
    CORDON_TEST_SCRATCH=$(mktemp -d -p /var/tmp)
    trap 'rm -rf --one-file-system "$CORDON_TEST_SCRATCH"' EXIT
  fi
  export CORDON_TEST_SCRATCH
  scratch=$CORDON_TEST_SCRATCH
  install -d -m 755 "$scratch"
  install -d -o "$podman_id" -g "$podman_id" "$scratch/podman"
}

# Debian's base system and every package that the Containerfile installs, as a local repository.
fetch_packages() {
  local packages
  mapfile -t packages < <("$checkout/scripts/setup.sh" --list)
  packages+=('?essential' apt ca-certificates git jq openssh-client passwd tini usr-is-merged)
  mkdir -p "$scratch/packages/partial"
  apt-get install -y -qq --download-only --no-install-recommends -o APT::Sandbox::User=root \
    -o Dir::State::status=/dev/null -o Dir::Cache::archives="$scratch/packages" \
    -o Dir::Cache::pkgcache= "${packages[@]}" >/dev/null
  (cd "$scratch/packages" && dpkg-scanpackages . 2>/dev/null >Packages)
}

make_base() {
  [[ ! -e $scratch/base.tar ]] || return 0
  # shellcheck disable=SC2016
  unshare --net --mount mmdebstrap --quiet --variant=apt --format=tar --include=passwd \
    --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt=force-unsafe-io \
    --customize-hook='echo "deb [trusted=yes] file:/packages ./" >"$1/etc/apt/sources.list"' \
    '' "$scratch/base.part" "deb [trusted=yes] copy:$scratch/packages ./"
  mv "$scratch/base.part" "$scratch/base.tar"
}

fetch_node() {
  [[ ! -e $scratch/node.tar ]] || return 0
  from_conda "$scratch/node" nodejs=24
  tar -C "$scratch/node" -cf "$scratch/node.tar" --mode=a+rX --transform='s,^,usr/local/,S' bin lib
}

# cache_harnesses NAME...
cache_harnesses() {
  local name pins
  for name; do
    pins=$checkout/tests/e2e/harnesses/pins/$name
    cmp -s "$pins/package-lock.json" "$scratch/cached-$name" && continue
    install -D -t "$scratch/caching" "$pins"/package{,-lock}.json
    npm ci --prefix "$scratch/caching" --cache "$scratch/npm" --ignore-scripts --no-audit \
      --no-fund --loglevel=error >/dev/null
    rm -r "$scratch/caching"
    cp "$pins/package-lock.json" "$scratch/cached-$name"
  done
  chown -R "$podman_id" "$scratch/npm"
  printf 'offline=true\ncache=/npm\nregistry=%s\n' "$(npm config get registry)" >"$scratch/npmrc"
}

# gather BUILD_DIRECTORY PREBUILT HARNESS... makes all that build_image needs. PREBUILT may be empty.
gather() {
  local build=$1 prebuilt=$2
  shift 2
  heading "Gathering the base system, Node and: $*"
  fetch_packages
  make_base
  fetch_node
  cache_harnesses "$@"
  [[ -x $build/tests/scripted_model ]] || cmake --build "$build" --target scripted_model >&2
  install "$build/tests/scripted_model" "$scratch"
  rm -rf "$scratch/context"
  mkdir "$scratch/context"
  git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null -T - -c --mode=a+rX | tar -C "$scratch/context" -x
  [[ -z $prebuilt ]] || install -D -t "$scratch/context/build" "$prebuilt"

  # As Docker's default profile does, this one refuses namespaces and pretends there is no clone3.
  jq '.defaultErrnoRet = 1 | .syscalls |= map(select(.comment | startswith("Namespaces") | not)) + [
      {action: "SCMP_ACT_ERRNO", errnoRet: 38, names: ["clone3"]},
      {action: "SCMP_ACT_ALLOW", names: ["clone"],
       args: [{index: 0, op: "SCMP_CMP_MASKED_EQ", value: 2114060288}]}]' \
    "$checkout/containers/seccomp.json" >"$scratch/docker-like.json"
}

# Runs a command as a user who exists, with subordinate ids, only in its own mount namespace.
as_podman_user() {
  mkdir -p "$scratch/etc"
  echo "podman:200000:65536" | tee "$scratch/etc/subuid" >"$scratch/etc/subgid"
  printf 'root:x:0:0::/root:/bin/sh\npodman:x:%s:%s::/tmp/home:/bin/sh\n' \
    "$podman_id" "$podman_id" >"$scratch/etc/passwd"
  # shellcheck disable=SC2016
  unshare --mount sh -ec '
    for file in passwd subuid subgid; do mount --bind "$0/$file" "/etc/$file"; done
    exec "$@"' "$scratch/etc" "$checkout/scripts/isolated.sh" --as-user "$@"
}

# The rest is for that command.

start_podman() {
  scratch=$CORDON_TEST_SCRATCH
  export PATH=$PATH:/usr/sbin XDG_RUNTIME_DIR=/tmp/run XDG_DATA_HOME=$scratch/podman
  export TMPDIR=$scratch/podman CONTAINERS_CONF=/tmp/containers.conf STORAGE_DRIVER=overlay
  install -d -m 700 "$XDG_RUNTIME_DIR"
  cat >"$CONTAINERS_CONF" <<EOF
[containers]
log_driver = "k8s-file"
seccomp_profile = "$scratch/docker-like.json"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
EOF
  local name
  for name in base node; do
    podman image exists "local-$name" || podman import --quiet "$scratch/$name.tar" "local-$name"
  done >/dev/null
}

# build_image TARGET PREBUILT HARNESS... makes the image cordon-TARGET.
build_image() {
  local target=$1 prebuilt=${2:+build/${2##*/}}
  shift 2
  podman build --quiet --pull=never --network=none --file "$scratch/context/containers/Containerfile" \
    --volume "$scratch/packages:/packages:ro" --volume "$scratch/npm:/npm" \
    --volume "$scratch/npmrc:/root/.npmrc:ro" --build-arg BASE=localhost/local-base \
    --build-arg NODE=localhost/local-node --build-arg "PREBUILT=$prebuilt" \
    --build-arg "HARNESSES=$*" --target "$target" --tag "cordon-$target" "$scratch/context" >/dev/null
}
