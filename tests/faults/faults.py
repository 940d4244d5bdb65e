"""Harms each of many runs at a random moment, and checks what is left. See scripts/faults.sh."""

import argparse
import collections
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from peers import ENGINE, MODEL, Peers
from stage import Stage, kill, processes

PATIENCE_SECONDS = 60
# Later runs meet what earlier ones left, until the stage is cleared.
RUNS_A_STAGE = 10
HOOK_KILLED = "hook client killed"

Harm = Callable[[], None]


def faults(stage: Stage, supervisor: Harm, part: float) -> dict[str, Harm]:
    def kill_both() -> None:
        kill("cordon-keeper")
        supervisor()

    return {
        "supervisor killed": supervisor,
        "keeper killed": lambda: kill("cordon-keeper"),
        "supervisor and keeper killed": kill_both,
        "worker killed": lambda: kill("sh"),
        "git killed": lambda: kill("git"),
        HOOK_KILLED: lambda: None,  # the worker sees to it, being nearer
        "state disk full": lambda: stage.fill("state"),
        "repository disk full": lambda: stage.fill("repository"),
        "upstream cut": lambda: stage.peers.cuts.update({MODEL: part}),
        "engine cut": lambda: stage.peers.cuts.update({ENGINE: part}),
    }


def survivors() -> dict[int, str]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (left := processes()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return left


def violations(stage: Stage, earlier: set[Path]) -> Iterator[str]:
    if left := survivors():
        yield f"processes survived: {left}"
    stage.mend()
    # The next command finishes a run that lost its keeper.
    stage.cordon("runs")

    if stage.noted("escaped") or any(stage.outside.iterdir()):
        yield "the worker wrote outside"
    allowed = set()
    for journal in set(stage.state.glob("runs/*/journal.jsonl")) - earlier:
        verified = stage.cordon("verify", journal.parent.name)
        if verified.returncode != 0:
            yield f"the journal does not verify: {verified.stdout}{verified.stderr}"
            continue
        records = [json.loads(line) for line in journal.read_text().splitlines()]
        if records[-1]["type"] != "run_ended":
            yield "the journal is not closed"
        if any(one["type"] == "landed" and one["error"] for one in records):
            stage.cordon("land", journal.parent.name)
        allowed |= {one.get("call_id") for one in records if one.get("verdict") == "allow"}
    if unrecorded := set(stage.noted("ran")) - allowed:
        yield f"calls ran with no record: {unrecorded}"
    try:
        stage.git("fsck", "--no-dangling", "--strict")
        if lost := set(stage.noted("committed")) - set(stage.git("rev-list", "--all").split()):
            yield f"commits were lost: {lost}"
    except subprocess.CalledProcessError as error:
        yield f"the repository is damaged: {error.output}"


def rehearse(stage: Stage) -> float:
    """Shows that the checks can fail, and that a run with no fault passes. Gives its length."""
    stage.reset()
    subprocess.run(
        stage.worker(),
        cwd=stage.worktree,
        env={**stage.environment, "CORDON_HOOK": "true"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    assert processes(), "an uncontained worker left no process"
    kill("sleep")
    seen = " ".join(violations(stage, set()))
    assert "wrote outside" in seen and "no record" in seen, f"an uncontained worker gave: {seen}"

    stage.reset()
    began = time.monotonic()
    stage.start(stage.worker()).wait(PATIENCE_SECONDS)
    length = time.monotonic() - began
    assert len(stage.noted("committed")) == 3, (stage.disks / "said").read_text()
    assert not (found := list(violations(stage, set()))), found
    return length


def suffer(stage: Stage, chance: random.Random, length: float) -> tuple[str, list[str]]:
    earlier = set(stage.state.glob("runs/*/journal.jsonl"))
    choices = faults(stage, lambda: run.kill(), chance.random())
    name = chance.choice(list(choices))
    run = stage.start(stage.worker(chance.uniform(1e-4, 4e-3) if name == HOOK_KILLED else 0))
    # Squared, since the most delicate steps are the few milliseconds of the launch.
    time.sleep(length * chance.random() ** chance.choice((1, 1, 2)))
    choices[name]()
    run.wait(PATIENCE_SECONDS)
    return name, list(violations(stage, earlier))


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--cordon", type=Path)
    parser.add_argument("--disks", type=Path)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-p", dest="profiles", action="append", default=[])
    options = parser.parse_args()

    stage = Stage(options.cordon.resolve(), options.disks, options.profiles, Peers())
    length = rehearse(stage)
    chance = random.Random(options.seed)
    counts: collections.Counter[str] = collections.Counter()
    failures = 0
    for number in range(options.runs):
        if number % RUNS_A_STAGE == 0:
            stage.reset()
        name, found = suffer(stage, chance, length)
        counts[name] += 1
        if found:
            failures += 1
            said = (stage.disks / "said").read_text()
            print(f"run {number}, {name}:", *found, said, sep="\n  ", flush=True)
            stage.reset()
    print(*(f"{count:5} {name}" for name, count in sorted(counts.items())), sep="\n")
    print(f"{options.runs} runs with seed {options.seed}: {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
