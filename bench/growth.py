"""How varve's own cost grows with the number of models, with SQLite's share apart."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.measure import BenchError, Trial, milliseconds, print_heading, print_row, run_with_peak, target
from bench.works import Works

ALLOWANCE = 1.2
MOST_SLOW_RUNS = 2
METER = re.compile(r"^engine: (\S+) s (\d+) bytes$", re.MULTILINE)


@dataclass(frozen=True)
class Scaled:
    work: str
    trial: Callable[[Works], Trial]
    slow: bool = False
    """It takes SQLite minutes, and has no cache to warm."""


ROWS = (
    Scaled("`generate`, nothing to do", Works.idle_generate),
    Scaled("the same, empty cache", Works.cold_generate),
    Scaled("`generate`, one more model", Works.one_more_model),
    Scaled("`migrate`, nothing to do", Works.idle_migrate),
    Scaled("`migrate` from empty", Works.full_migrate, slow=True),
    Scaled("the first `generate`", Works.first_generate, slow=True),
)


@dataclass(frozen=True)
class Share:
    cpu: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{milliseconds(self.cpu)} / {self.peak_mib:,.0f}"


def _overall(shares: Sequence[Share]) -> Share:
    return Share(statistics.fmean(s.cpu for s in shares), max(s.peak_mib for s in shares))


def _own_and_engine(trial: Trial) -> tuple[Share, Share]:
    whole, output = run_with_peak(trial)
    reading = METER.search(output)
    if reading is None:
        raise BenchError(f"{trial.command.words[0]} does not tell what SQLite has cost")
    engine = Share(float(reading[1]), int(reading[2]) / 2**20)
    return Share(whole.cpu - engine.cpu, whole.peak_mib - engine.peak_mib), engine


def _measure(row: Scaled, small: Works, large: Works, runs: int) -> list[tuple[Share, Share]]:
    """The sizes take turns, so that a busy moment hits them alike."""
    few, many = row.trial(small), row.trial(large)
    repeats = 1
    if row.slow:
        # A run of minutes averages over a machine's quick and slow spells, so the short ones must too.
        runs, repeats = min(runs, MOST_SLOW_RUNS), large.models // small.models
    else:
        _own_and_engine(few)
        _own_and_engine(many)
    of_few, of_many = [], []
    for _ in range(runs):
        of_few += [_own_and_engine(few) for _ in range(repeats)]
        of_many.append(_own_and_engine(many))
    return [
        (_overall([own for own, _ in each]), _overall([engine for _, engine in each]))
        for each in (of_few, of_many)
    ]


def growth(small: Works, large: Works, runs: int) -> None:
    """Both must have `varve-metered` as their program."""
    limit = ALLOWANCE * large.models / small.models
    few, many = f"{small.models:,}", f"{large.models:,}"
    print_heading(
        "Growth, as CPU ms / peak MiB:",
        *("Work", f"varve at {few}", f"at {many}", "Grew", "Target", f"SQLite at {few}", f"at {many}"),
    )
    for row in ROWS:
        (own_few, engine_few), (own_many, engine_many) = _measure(row, small, large, runs)
        time, memory = own_many.cpu / own_few.cpu, own_many.peak_mib / own_few.peak_mib
        met = target(f"{limit:.0f}x", max(time, memory) <= limit)
        print_row(row.work, own_few, own_many, f"{time:.1f}x / {memory:.1f}x", met, engine_few, engine_many)
