"""What a whole process costs."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


class BenchError(Exception):
    """A tool failed or did other work than it was given, so its figures would mean nothing."""


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise BenchError(problem)


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def start(self, output: int, prefix: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        # Nothing else is inherited, so that no DB_ variable of the caller's can choose a database.
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "PGPASSWORD") if name in os.environ}
        return subprocess.Popen(
            [*prefix, *self.words],
            cwd=self.folder,
            env={**inherited, "DO_NOT_TRACK": "1", **self.variables},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def run(self, prefix: Sequence[str] = ()) -> str:
        with self.start(subprocess.PIPE, prefix) as process:
            output = process.communicate()[0].decode(errors="replace")
        require(process.returncode == 0, f"{self.words[0]} exited {process.returncode}:\n{output[-2000:]}")
        return output.strip()


@dataclass(frozen=True)
class Trial:
    """A command, with what happens before and after each run of it and is not timed."""

    command: Command
    prepare: Callable[[], object] = lambda: None
    check: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{milliseconds(self.cpu)} / {milliseconds(self.wall)} / {self.peak_mib:.0f}"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}"


def _timed(trial: Trial) -> tuple[float, float]:
    trial.prepare()
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = trial.command.start(output.fileno())
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        require(process.returncode == 0, f"{trial.command.words[0]} failed:\n{output.read()[-2000:]!r}")
    trial.check()
    return usage.ru_utime + usage.ru_stime, wall


def _under_gnu_time(trial: Trial) -> Cost:
    """A child of Python starts with Python's own peak, so memory is measured from a parent that is tiny."""
    trial.prepare()
    with tempfile.NamedTemporaryFile("r") as report:
        trial.command.run(prefix=["time", "--format=%U %S %e %M", f"--output={report.name}"])
        user, system, wall, kib = map(float, report.read().split())
    trial.check()
    return Cost(user + system, wall, kib / 1024)


def measure(trials: Sequence[Trial], runs: int) -> list[Cost]:
    """Medians after one run to warm up. The trials take turns, so that a busy moment hits them alike."""
    first = [_under_gnu_time(trial) for trial in trials]
    if runs == 0:
        return first
    rounds = [[_timed(trial) for trial in trials] for _ in range(runs)]
    return [
        Cost(
            cpu=statistics.median(each[n][0] for each in rounds),
            wall=statistics.median(each[n][1] for each in rounds),
            peak_mib=cost.peak_mib,
        )
        for n, cost in enumerate(first)
    ]


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
