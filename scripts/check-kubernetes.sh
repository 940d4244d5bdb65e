#!/usr/bin/env bash
# Applies generated Jobs and the example CronJob to a real API server that enforces the restricted
# Pod Security Standard, and runs the pods that its controller makes with rootless Podman. There is
# no kubelet, and nothing but loopback in a network namespace of its own. Run it as root.
#
#   check-kubernetes.sh BUILD_DIRECTORY
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/lib/check.sh
. "$checkout/scripts/lib/check.sh"
# shellcheck source=scripts/lib/podman.sh
. "$checkout/scripts/lib/podman.sh"
tools=$(realpath -m "$checkout/.deps/kubernetes")

if [[ ${1-} != --inside ]]; then
  build=$(realpath -e "${1:?usage: check-kubernetes.sh BUILD_DIRECTORY}")
  require busybox:busybox-static catatonit:catatonit openssl:openssl
  open_scratch
  [[ -x $tools/bin/kube-apiserver ]] ||
    from_conda "$tools" kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
  gather "$build" "$build/cordon" claude
  as_podman_user "$checkout/scripts/check-kubernetes.sh" --inside
  exit
fi

# The servers end with this script's pid namespace.
start_cluster() {
  openssl genrsa -out accounts.key 2048 2>/dev/null
  echo 'made-up-token,admin,1,system:masters' >tokens.csv
  etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 >etcd.log 2>&1 &
  kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir certificates \
    --service-cluster-ip-range 10.0.0.0/24 --token-auth-file tokens.csv --authorization-mode RBAC \
    --service-account-issuer https://cluster.invalid --service-account-key-file accounts.key \
    --service-account-signing-key-file accounts.key >apiserver.log 2>&1 &
  await test -s certificates/apiserver.crt
  {
    kubectl config set-cluster local --server https://127.0.0.1:6443 \
      --certificate-authority "$PWD/certificates/apiserver.crt"
    kubectl config set-credentials admin --token made-up-token
    kubectl config set-context local --cluster local --user admin --namespace workers
    kubectl config use-context local
  } >/dev/null
  await kubectl get --raw /readyz
  kube-controller-manager --kubeconfig "$HOME/.kube/config" --leader-elect=false --secure-port 0 \
    --controllers job,serviceaccount,garbagecollector >controllers.log 2>&1 &
  kubectl create namespace workers
  kubectl label namespace workers pod-security.kubernetes.io/{enforce,warn}=restricted
  await kubectl get serviceaccount default
}

# Git's own HTTP server, behind a password.
start_git_server() {
  git config --global user.name Operator
  git config --global user.email operator@example.com
  git init -q -b main project
  git -C project commit -q --allow-empty -m Start
  git clone -q --bare project www/project.git
  mkdir www/cgi-bin
  printf '#!/bin/sh\nGIT_PROJECT_ROOT=%s GIT_HTTP_EXPORT_ALL=1 exec git http-backend\n' \
    "$PWD/www" >www/cgi-bin/git
  chmod +x www/cgi-bin/git
  echo "/:pods:$password" >httpd.conf
  busybox httpd -p 127.0.0.1:8000 -h "$PWD/www" -c "$PWD/httpd.conf"
  git -C project remote add origin "$PWD/www/project.git"
  git -C project fetch -q
}

start_model() {
  cat >script.json <<'EOF'
[{"turns": [
  {"calls": [{"name": "Bash", "input": {
    "command": "echo hello > greeting.txt && git add greeting.txt && git commit -qm 'Add a greeting'"}}]},
  {"text": "I committed the greeting."}
]}]
EOF
  sleep infinity | "$scratch/scripted_model" script.json >requests &
  await test -s requests
}

pod_of() { kubectl get pods --selector "$1" --output json | jq -e '.items[0]'; }

# start_pod NAME SELECTOR stands in for the kubelet. The pod shares this script's loopback. With
# no cgroup there can be no requests, and Podman 4.3 needs one default spelt out.
start_pod() {
  await pod_of "$2"
  {
    kubectl get configmaps --output json | jq -c '.items[]'
    pod_of "$2" | jq -c --arg name "$1" '.metadata.name = $name | .spec.hostNetwork = true |
      del(.spec.containers[].resources) | (.spec.volumes[].secret | objects).optional = false'
  } | sed 's/$/\n---/' >"$1.yaml"
  podman kube play --quiet "$1.yaml" >/dev/null
}

# finish_pod NAME prints its log, and has its status.
finish_pod() {
  local status
  status=$(podman wait "$1-cordon")
  podman logs "$1-cordon" 2>&1
  podman pod rm --force "$1" >/dev/null
  podman volume prune --force >/dev/null
  return "$status"
}

run_pod() { start_pod "$@" && finish_pod "$1"; }

evict_pod() {
  start_pod "$@"
  await gives 0 ready podman logs "$1-cordon"
  podman stop --time 120 "$1-cordon" >/dev/null
  finish_pod "$1"
}

task() { echo "app.kubernetes.io/instance=$1"; }
remote() { git -C www/project.git "$@"; }
cordon() { (cd project && "$scratch/context/build/cordon" "$@"); }

start_podman
# What an interrupted check left in storage that was kept.
{ podman pod rm --all --force --time 0 && podman volume prune --force && podman secret rm --all; } >/dev/null
PATH=$tools/bin:$PATH
readonly password=made-up-password image=localhost/cordon-harnesses:checked
readonly repository=http://127.0.0.1:8000/cgi-bin/git/project.git
heading "Building the image, and starting the servers"
build_image harnesses cordon claude
podman tag cordon-harnesses "$image" # since "latest" would always be pulled
cd "$(mktemp -d -p /tmp)"
start_git_server
start_model
start_cluster >/dev/null
kubectl version | grep Server
kubectl create secret generic cordon-keys --from-literal ANTHROPIC_API_KEY=made-up-key \
  --from-literal "ANTHROPIC_BASE_URL=$(head -n 1 requests)"
kubectl create secret generic cordon-git --from-literal username=pods --from-literal "password=$password"
# Podman 4.3 reads a Secret in one form for variables, and in another for files.
kubectl get secret cordon-keys --output json | jq .data | podman secret create cordon-keys - >/dev/null
kubectl get secret cordon-git --output json | jq '.data[] |= @base64d' |
  podman secret create cordon-git - >/dev/null

cat >batch.toml <<'EOF'
spend_usd = 3

[[task]]
name = "greet"
profile = "claude"
prompt = "Add a greeting. $(ANTHROPIC_API_KEY) is only text."

[[task]]
name = "never-run"
profile = "claude"
prompt = "This one has half of the budget."

[[task]]
name = "look"
command = ["sh", "-c", "cat /cordon/git/password /proc/1/environ; env; git config --list"]

[[task]]
name = "slow"
command = ["sh", "-c", "git commit -q --allow-empty -m Begun; echo ready; sleep 600"]
EOF
cordon batch ../batch.toml --kubernetes --image "$image" --repository "$repository" >jobs.json
sed "s|registry.example.com/.*|$image|; s|https://git.example.com/.*|$repository|" \
  "$checkout/containers/kubernetes/cronjob.yaml" >cronjob.yaml

heading "The API server"
expect "Pod Security admission rejects a control pod." \
  gives 1 'violates PodSecurity "restricted' kubectl run control --image "$image"
expect "It takes the Jobs and the CronJob, with no warning." \
  kubectl apply --warnings-as-errors --validate=strict -f jobs.json -f cronjob.yaml
expect "It admits their pods." await pod_of "$(task slow)"
expect "A second apply changes nothing." gives 0 '^([^ ]+ unchanged.?)+$' kubectl apply -f jobs.json

heading "The pods"
expect "Claude Code completes a task." run_pod greet "$(task greet)"
expect "Its branch was pushed, with the Secret's password." gives 0 hello remote show cordon/greet:greeting.txt
# shellcheck disable=SC2016
expect "The model got the prompt as it was written." grep -qF '$(ANTHROPIC_API_KEY) is only text' requests
seen=$(run_pod look "$(task look)" || true)
expect "A worker is denied the password's file." grep 'password: Permission denied' <<<"$seen"
expect "It finds no password or key in its variables or git's settings." \
  gives 0 '^remote.origin.url[^ ]*$' grep -aE 'made-up|remote.origin.url' <<<"$seen"
expect "An evicted pod pushes its commit." gives 1 operator_stop evict_pod slow "$(task slow)"
expect "The commit is there." gives 0 Begun remote log cordon/slow
expect "Its replacement does not run the task again." gives 125 'not spent twice' run_pod retry "$(task slow)"

asked=$(wc -l <requests)
kubectl delete --cascade=foreground -f jobs.json >/dev/null
kubectl apply -f jobs.json >/dev/null
expect "Deleted and applied again, a Job finds its task done." gives 0 already run_pod again "$(task greet)"
expect "It asked the model nothing." test "$(wc -l <requests)" = "$asked"

kubectl create job nightly-1 --from cronjob/nightly >/dev/null
expect "A firing of the CronJob completes." run_pod nightly job-name=nightly-1
expect "It has a branch of its own." gives 0 hello remote show cordon/nightly-1:greeting.txt

heading "Collecting"
cordon collect ../batch.toml || true
run_of() { cordon collect --json | jq -r "select(.task == \"$1\").run" || true; }
for name in greet slow nightly-1; do
  expect "The journal of $name verifies here." cordon verify "$(run_of "$name")"
done
expect "The first had half of the batch's cap." gives 0 '"detail":".1\.5"' cordon log "$(run_of greet)" --json
expect "The firing had its own cap and permission mode." \
  gives 0 '"permissions":"auto-accept".*"detail":".2"' cordon log "$(run_of nightly-1)" --json
conclude
