"""A repository, a state directory and a worker, and the harm that can be done to them."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

from peers import ENGINE, Peers


def processes() -> dict[int, str]:
    """The names of all that live in this pid namespace, but for its init and this program."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            name, _, rest = (entry / "stat").read_text().partition("(")[2].rpartition(") ")
            if int(entry.name) not in (1, os.getpid()) and not rest.startswith("Z"):
                found[int(entry.name)] = name
    return found


def kill(name: str) -> None:
    for pid, its_name in processes().items():
        if its_name == name:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class Stage:
    def __init__(self, cordon: Path, disks: Path, profiles: list[str], peers: Peers) -> None:
        self.program, self.disks, self.profiles, self.peers = cordon, disks, profiles, peers
        self.state = disks / "state/cordon"
        self.repository = disks / "repository/project"
        self.worktree = disks / "repository/work"
        self.evidence = disks / "evidence"
        self.outside = disks / "outside"
        self.environment = {
            **os.environ,
            "CORDON_STATE_DIR": str(self.state),
            "ANTHROPIC_BASE_URL": peers.url,
            "ANTHROPIC_API_KEY": "made-up-key-0123456789",
        }
        (disks / "profile.toml").write_text(
            f'filesystem.write = ["{self.evidence}"]\n'
            'gateway.provider = "anthropic"\n'
            f'engine = [{{ type = "opa", url = "{peers.url}{ENGINE}" }}]\n'
        )

    def reset(self) -> None:
        for place in (self.state, self.repository, self.worktree, self.evidence, self.outside):
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir()
        self.git("init", "--quiet")
        self.git("config", "user.name", "Worker")
        self.git("config", "user.email", "worker@example.com")
        self.git("commit", "--quiet", "--allow-empty", "--message", "start")
        self.git("worktree", "add", "--quiet", str(self.worktree))

    def git(self, *words: str) -> str:
        return subprocess.check_output(
            ["git", "-C", self.repository, *words], text=True, stderr=subprocess.STDOUT
        )

    def cordon(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [self.program, *words], env=self.environment, text=True, capture_output=True
        )

    def worker(self, hook_patience: float = 0) -> list[str]:
        script = Path(__file__).with_name("worker.sh").read_text()
        places = [str(self.evidence), str(self.outside)]
        return ["sh", "-c", script, "worker", *places, f"{hook_patience:.5f}"]

    def start(self, worker: list[str]) -> "subprocess.Popen[bytes]":
        (self.evidence / "log").write_text("")
        profiles = [f"-p{name}" for name in [*self.profiles, self.disks / "profile.toml"]]
        with (self.disks / "said").open("w") as said:
            return subprocess.Popen(
                [self.program, "exec", *profiles, "--", *worker],
                cwd=self.worktree,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
            )

    def noted(self, verb: str) -> list[str]:
        lines = (self.evidence / "log").read_text().splitlines()
        return [line.partition(" ")[2] for line in lines if line.startswith(verb)]

    def fill(self, disk: str) -> None:
        with contextlib.suppress(OSError), (self.disks / disk / "ballast").open("wb", 0) as file:
            while True:
                file.write(bytes(1 << 20))

    def mend(self) -> None:
        self.peers.cuts.clear()
        for ballast in self.disks.glob("*/ballast"):
            ballast.unlink()
