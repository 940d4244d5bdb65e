#!/usr/bin/env bash
# Builds the images of containers/ with rootless Podman, and runs workers in them. Run it as root.
#
#   check-images.sh BUILD_DIRECTORY [PROGRAM_OR_DEB]
#
# The scripted model comes from BUILD_DIRECTORY. With no second argument the image compiles Cordon.
# CORDON_TEST_HARNESSES, such as "claude codex", leaves the others out.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/lib/check.sh
. "$checkout/scripts/lib/check.sh"
# shellcheck source=scripts/lib/podman.sh
. "$checkout/scripts/lib/podman.sh"

if [[ ${1-} != --inside ]]; then
  build=$(realpath -e "${1:?usage: check-images.sh BUILD_DIRECTORY [PROGRAM_OR_DEB]}")
  read -ra harnesses <<<"${CORDON_TEST_HARNESSES-$(cd "$checkout/tests/e2e/harnesses/pins" && echo *)}"
  require runsc:runsc
  open_scratch
  gather "$build" "${2-}" "${harnesses[@]}"
  as_podman_user "$checkout/scripts/check-images.sh" --inside "${2-}" "${harnesses[@]}"

  heading "gVisor"
  in_gvisor=("$checkout/scripts/isolated.sh" runsc --root /tmp/runsc --network=none --ignore-cgroups
    "do" --cwd "$scratch/context" "$scratch/context/build/cordon")
  install -D -t "$scratch/context/build" "$build/cordon"
  expect "Doctor names it." gives 1 'this is gVisor' "${in_gvisor[@]}" doctor
  expect "A run is refused, with the fix." gives 125 'this is gVisor' "${in_gvisor[@]}" exec -- true
  conclude
  exit
fi
prebuilt=$2
harnesses=("${@:3}")

# With no option, a container has Docker's limits: no namespaces, and a masked /proc.
run() { podman run --rm --network=none --cap-drop=all --security-opt no-new-privileges "$@"; }
seccomp=(--security-opt "seccomp=$checkout/containers/seccomp.json")
namespaces=("${seccomp[@]}" --security-opt 'unmask=/proc/*')

# demo CORDON_OPTION PODMAN_OPTION...
demo() {
  run "${@:2}" --volume "$checkout/scripts/demo.sh:/demo.sh:ro" \
    --volume "$scratch/scripted_model:/scripted_model:ro" \
    cordon-harnesses /demo.sh --installed /scripted_model "$1"
}

# The worker's handler runs, and its status is the container's.
stops_gracefully() {
  local container
  container=$(podman run --detach --network=none "${namespaces[@]}" cordon-base cordon exec -- \
    sh -c 'trap "exit 7" TERM; echo ready; sleep 600 & wait')
  await gives 0 ready podman logs "$container"
  podman stop --time 120 "$container"
  gives 0 '^7$' podman wait "$container"
}

heading "Building"
start_podman
build_image base "$prebuilt"
build_image harnesses "$prebuilt" "${harnesses[@]}"
podman images --format '  {{.Repository}} {{.Size}}' 'cordon-*'

heading "The base image"
expect "It runs as an ordinary user, below an init process." \
  gives 0 $'^10001\ntini$' run cordon-base sh -c 'id -u; cat /proc/1/comm'
expect "It holds no compiler and no Node." gives 127 '^$' run cordon-base sh -c 'command -v g++ || command -v node'
expect "With the seccomp profile, doctor finds that namespaces work." \
  gives 0 'ok +network.allow' run "${namespaces[@]}" cordon-base cordon doctor --backend namespaces
expect "So it does for a uid with no passwd entry." \
  run "${namespaces[@]}" --user 54321:0 --passwd=false cordon-base cordon doctor --backend namespaces
expect "So it does for root." \
  podman run --rm --network=none "${namespaces[@]}" --user 0 cordon-base cordon doctor --backend namespaces
expect "Stopping the container stops the worker gracefully." stops_gracefully

heading "A masked /proc"
expect "A run is refused, with the fixes." \
  gives 125 'unmask=/proc.*-p masked-proc' run "${seccomp[@]}" cordon-base cordon exec -- true
expect "With -p masked-proc it runs, and the waiver is on record." \
  gives 0 'private_proc.*waived' run "${seccomp[@]}" cordon-base \
  sh -c 'cordon exec -p masked-proc -- true && cordon log last --json | grep private_proc'
# shellcheck disable=SC2016
expect "The container's variables can be read outside that sandbox, and not inside." \
  gives 0 '^outside 1 inside 0$' run "${seccomp[@]}" --env MADE_UP=secret cordon-base sh -c '
    read="cat /proc/1/environ 2>/dev/null | grep -c MADE_UP"
    echo outside $(sh -c "$read") inside $(cordon exec -p masked-proc -- sh -c "$read")'

heading "A Docker-like seccomp profile"
expect "Namespaces are refused, with the fixes, and nothing falls back." \
  gives 125 '-p container.*seccomp.json' run cordon-base cordon exec -- true
expect "Doctor finds that the Landlock back end works, for a uid with no passwd entry." \
  gives 0 'can run here with .-p container' run --user 54321:0 --passwd=false cordon-base

heading "The image with harnesses"
report=$(run cordon-harnesses || true)
for name in "${harnesses[@]}"; do
  expect "Doctor finds $(grep -oE "ok +$name +[^,]*" <<<"$report" | tr -s ' ' | cut -c4-)." \
    grep -E "ok +$name " <<<"$report"
done
expect "The quickstart's scenario passes with namespaces." demo --profile=exec "${namespaces[@]}"
expect "It passes with a masked /proc." demo --profile=masked-proc "${seccomp[@]}"
expect "It passes under the Docker-like profile, with -p container." demo --profile=container
conclude
