#!/usr/bin/env bash
# Times a run of ten shell calls against the scripted model, under Cordon and with the same harness
# bare: no sandbox, no hook and a home that stays warm. The two alternate, after one untimed round.
#
#   bench-harnesses.sh [-b BUILD_DIRECTORY] [-n ROUNDS] [NAME...]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)

if [[ ${1-} != --inside ]]; then
  exec "$checkout/scripts/isolated.sh" --as-user "$checkout/scripts/bench-harnesses.sh" --inside "$@"
fi
shift
build=$checkout/build rounds=5
while getopts b:n: option; do
  case $option in
    b) build=$(realpath "$OPTARG") ;;
    n) rounds=$OPTARG ;;
    *) exit 2 ;;
  esac
done
shift $((OPTIND - 1))
if [[ ! $rounds =~ ^[1-9][0-9]*$ ]]; then
  echo "bench-harnesses: -n takes a number of rounds, 1 or more" >&2
  exit 2
fi
(($# > 0)) || set -- claude codex gemini qwen copilot opencode pi kimi

# Sets the model and the bare command.
prepare() {
  model=gpt-4.1
  case $1 in
    claude)
      model=claude-sonnet-4-5
      bare=(env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 claude -p --model "$model"
        --dangerously-skip-permissions)
      ;;
    codex)
      bare=(codex exec -m "$model" --dangerously-bypass-approvals-and-sandbox --disable plugins
        --disable apps -c analytics.enabled=false -c model_provider=m
        -c "model_providers.m={name='m', base_url='$OPENAI_BASE_URL'}")
      ;;
    gemini)
      model=gemini-2.5-pro
      mkdir -p ~/.gemini
      jq -n '.security.auth.selectedType = "gemini-api-key" | .privacy.usageStatisticsEnabled = false' \
        >~/.gemini/settings.json
      bare=(env GEMINI_CLI_NO_RELAUNCH=true gemini -m "$model" --yolo --skip-trust -p)
      ;;
    qwen)
      mkdir -p ~/.qwen
      jq -n '.memory = {enableManagedAutoMemory: false, enableManagedAutoDream: false}' \
        >~/.qwen/settings.json
      bare=(env QWEN_CODE_NO_RELAUNCH=true QWEN_USAGE_STATISTICS_ENABLED=false qwen --auth-type openai
        --model "$model" --yolo)
      ;;
    copilot)
      bare=(env COPILOT_OFFLINE=true "COPILOT_MODEL=$model"
        "COPILOT_PROVIDER_BASE_URL=$OPENAI_BASE_URL" copilot --yolo -p)
      ;;
    opencode)
      # In a directory that it can write, it would try to install packages.
      mkdir -p ~/.config/opencode
      touch ~/.config/opencode/.gitignore
      jq -n --arg model "$model" '.provider.m = {npm: "@ai-sdk/openai-compatible",
        models: {($model): {}}, options: {baseURL: env.OPENAI_BASE_URL, apiKey: "k"}}' >~/opencode.json
      chmod a-w ~/.config/opencode
      bare=(env OPENCODE_CONFIG="$HOME/opencode.json" OPENCODE_DISABLE_MODELS_FETCH=1
        OPENCODE_DISABLE_DEFAULT_PLUGINS=1 opencode run -m "m/$model" --auto --title t)
      ;;
    pi)
      mkdir -p ~/.pi/agent
      jq -n --arg model "$model" '.providers.m = {baseUrl: env.OPENAI_BASE_URL, apiKey: "k",
        api: "openai-completions", models: [{id: $model}]}' >~/.pi/agent/models.json
      bare=(env PI_OFFLINE=1 pi --provider m --model "$model" -p)
      ;;
    kimi)
      bare=(env KIMI_CODE_NO_AUTO_UPDATE=1 KIMI_DISABLE_TELEMETRY=1 KIMI_MODEL_PROVIDER_TYPE=openai
        "KIMI_MODEL_NAME=$model" "KIMI_MODEL_BASE_URL=$OPENAI_BASE_URL" KIMI_MODEL_API_KEY=k kimi -p)
      ;;
    *)
      echo "bench-harnesses: there is no bare command for $1" >&2
      exit 2
      ;;
  esac
}

# Starts the scripted model, which lasts as long as this shell.
serve() {
  local tool=bash input='{command: .}' url
  case $1 in
    claude | kimi) tool=Bash ;;
    codex) tool=exec_command input='{cmd: .}' ;;
    gemini | qwen) tool=run_shell_command ;;
    copilot) input='{command: ., description: "A step"}' ;;
  esac
  jq -n --arg tool "$tool" "[{turns: [range(10) | \"echo \(.) >> calls\"
    | {calls: [{name: \$tool, input: $input}]}]}]" >~/script.json
  coproc { "$build/tests/scripted_model" ~/script.json | { head -n 1 && cat >/dev/null; }; }
  read -r url <&"${COPROC[0]}"
  export {ANTHROPIC,GOOGLE_GEMINI}_BASE_URL="$url" OPENAI_BASE_URL="$url/v1"
}

# Prints the milliseconds that a command takes, if it makes all ten calls.
measure() {
  rm -f calls
  local start=${EPOCHREALTIME/./}
  if ! timeout 120 "$@" go </dev/null &>~/log || [[ $(wc -l <calls) != 10 ]]; then
    cat ~/log >&2
    exit 1
  fi
  echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

median() { tail -n +2 "$1" | sort -n | sed -n "$(((rounds + 1) / 2))p"; }

# On a real disk, so that the journal's syncs cost what they do in use.
HOME=$(mktemp -d -p /var/tmp)
trap 'chmod -R u+w "$HOME" && rm -rf "$HOME"' EXIT
PATH=$(realpath "$checkout/.deps/harnesses/bin"):$PATH
export {ANTHROPIC,OPENAI,GEMINI}_API_KEY=made-up-key
git init -q ~/project
cd ~/project
git -c user.name=Bench -c user.email=bench@example.com commit -q --allow-empty -m start

printf '%-10s %8s %10s %9s\n' harness 'bare ms' 'Cordon ms' 'added ms'
for name; do
  (
    serve "$name"
    prepare "$name"
    for ((round = 0; round <= rounds; round++)); do
      measure "${bare[@]}" >>~/"$name.bare"
      measure "$build/cordon" run -p "$name" --model "$model" >>~/"$name.cordon"
    done
    without=$(median ~/"$name.bare") with=$(median ~/"$name.cordon")
    printf '%-10s %8d %10d %9d\n' "$name" "$without" "$with" $((with - without))
  )
done
