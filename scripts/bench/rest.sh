# shellcheck shell=bash disable=SC2154  # a part of scripts/bench.sh

enter_worktree rest 1 0
hook_call 1 >call.json
# shellcheck disable=SC2016  # expanded inside
ANTHROPIC_API_KEY=made-up-key "$cordon" exec --allow example.com -- \
  sh -c '$CORDON_HOOK claude <call.json; exec sleep 12' &

# total FIELD FILE...
total() { awk -v field="$1" '$1 ~ field { sum += $2 } END { print sum }' "${@:2}"; }

sleep 1
before=$(total ctxt_switches "/proc/$!"/task/*/status)
sleep 10
echo "The supervisor at rest"
echo "  wake-ups in 10 s: $(($(total ctxt_switches "/proc/$!"/task/*/status) - before))"
echo "  resident: $(total VmRSS "/proc/$!/status") kB"
wait
