# shellcheck shell=bash
# What the action's scripts share.

# The message may quote an input.
fail() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=Cordon::${message//$'\n'/%0A}"
  exit 2
}

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
