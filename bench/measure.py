"""What a whole process costs."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

PEAK_RUNS = 5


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

    def run(self) -> str:
        with self.start(subprocess.PIPE) as process:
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


def _run(trial: Trial, prefix: Sequence[str] = ()) -> tuple[float, float, str]:
    """Returns the CPU time, the wall time and the output."""
    trial.prepare()
    with tempfile.TemporaryFile("w+", errors="replace") as file:
        start = time.perf_counter()
        process = trial.command.start(file.fileno(), prefix)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        file.seek(0)
        output = file.read()
    require(process.returncode == 0, f"{trial.command.words[0]} failed:\n{output[-2000:]}")
    trial.check()
    return usage.ru_utime + usage.ru_stime, wall, output


def run_with_peak(trial: Trial) -> tuple[Cost, str]:
    """A child of Python starts with Python's own peak, so memory is measured from a parent that is tiny."""
    with tempfile.NamedTemporaryFile("r") as report:
        cpu, wall, output = _run(trial, prefix=["time", "--format=%M", f"--output={report.name}"])
        return Cost(cpu, wall, int(report.read()) / 1024), output


def measure(trials: Sequence[Trial], runs: int) -> list[Cost]:
    """The trials take turns, so that a busy moment hits them alike.

    Only some runs store a cache, so times are means and not medians, and the peak is the highest of several.
    """
    for trial in trials:
        _run(trial)
    rounds = [[_run(trial) for trial in trials] for _ in range(runs)]
    return [
        Cost(
            cpu=statistics.fmean(each[n][0] for each in rounds),
            wall=statistics.fmean(each[n][1] for each in rounds),
            peak_mib=max(run_with_peak(trial)[0].peak_mib for _ in range(min(runs, PEAK_RUNS))),
        )
        for n, trial in enumerate(trials)
    ]


def target(goal: str, met: bool) -> str:
    return f"{goal}: {'met' if met else 'missed'}"


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
