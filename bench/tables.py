"""varve beside its peers, and on huge inputs."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from bench import workload
from bench.measure import Cost, Trial, measure, print_heading, print_row, require, target
from bench.setting import Setting, remove, remove_sqlite
from bench.works import Pair, Works

UNITS = "CPU ms / wall ms / peak MiB"
MEMORY_TARGET_MIB = 64


@dataclass(frozen=True)
class Comparison:
    work: str
    peer: str
    trials: Callable[[Works], AbstractContextManager[Pair]]
    times_faster: float | None = None
    times_slower: float | None = None
    """A row has at most one of these targets."""
    by_wall_time: bool = False
    fewest_models: int = 0
    """A smaller project has no target."""

    def verdict(self, ours: Cost, theirs: Cost) -> tuple[str, str]:
        share = ours.wall / theirs.wall if self.by_wall_time else ours.cpu / theirs.cpu
        if self.times_slower is not None:
            clock = "wall" if self.by_wall_time else "CPU"
            return f"{share:.2f}x its {clock} time", target(
                f"within {self.times_slower}x", share <= self.times_slower
            )
        ratio = f"{1 / share:.1f}x as fast"
        if self.times_faster is None:
            return ratio, "none"
        return ratio, target(f"{self.times_faster}x", 1 / share >= self.times_faster)


def _pair(
    ours: Callable[[Works], Trial], theirs: Callable[[Works], Trial]
) -> Callable[[Works], nullcontext[Pair]]:
    return lambda works: nullcontext((ours(works), theirs(works)))


BUILDER = "bun-query-builder"
COMPARISONS = {
    "idle": Comparison(
        "`generate`, nothing to do", BUILDER, _pair(Works.idle_generate, Works.their_idle_generate), 20
    ),
    "cold": Comparison(
        "the same, empty cache", BUILDER, _pair(Works.cold_generate, Works.their_idle_generate), 2
    ),
    "add": Comparison(
        "`generate`, one more model", BUILDER, _pair(Works.one_more_model, Works.their_one_more_model), 5
    ),
    "alter": Comparison(
        "`generate`, one more column", BUILDER, _pair(Works.one_more_column, Works.their_one_more_column), 5
    ),
    "sql-idle": Comparison(
        "`generate` from SQL, nothing to do",
        "drizzle-kit",
        _pair(Works.idle_sql_generate, Works.idle_drizzle_generate),
        20,
    ),
    "sql-alter": Comparison(
        "`generate` from SQL, one more column",
        "drizzle-kit",
        _pair(Works.one_more_sql_column, Works.one_more_drizzle_column),
        3,
    ),
    "idle-migrate": Comparison(
        "`migrate`, nothing to do", "dbmate", _pair(Works.idle_migrate, Works.idle_dbmate), 3
    ),
    "stacks": Comparison(
        "the same, Stacks profile", "dbmate", _pair(Works.idle_migrate_for_stacks, Works.idle_dbmate), 3
    ),
    "migrate": Comparison(
        "`migrate` from empty", "sqlite3", _pair(Works.full_migrate, Works.sqlite_on_disk), times_slower=1.2
    ),
    "postgres": Comparison(
        "the same, PostgreSQL", "psql", Works.on_postgres, times_slower=1.2, by_wall_time=True
    ),
    "postgres-add": Comparison(
        "`generate`, one more model, PostgreSQL",
        "psql, from empty",
        Works.one_more_model_on_postgres,
        times_slower=0.2,
        by_wall_time=True,
        fewest_models=1000,
    ),
}


def compare(rows: Sequence[str], sizes: Sequence[Works], runs: int) -> None:
    print_heading(
        f"Side by side, as {UNITS}:", "Work", "Tables", "varve", "Peer", "Its cost", "Ratio", "Target"
    )
    peak = 0.0
    for row in (COMPARISONS[name] for name in rows):
        for works in sizes:
            with row.trials(works) as trials:
                ours, theirs = measure(trials, runs)
            ratio, goal = row.verdict(ours, theirs)
            goal = goal if works.models >= row.fewest_models else "none"
            print_row(row.work, f"{works.models:,}", ours, row.peer, theirs, ratio, goal)
            peak = max(peak, ours.peak_mib)
    met = target(f"under {MEMORY_TARGET_MIB} MiB", peak < MEMORY_TARGET_MIB)
    print_row("peak memory of these", f"{max(w.models for w in sizes):,}", f"{peak:.0f} MiB", "", "", "", met)


def stream(setting: Setting, megabytes: int) -> None:
    project = setting.folder / "stream"
    workload.start_project(project)
    file = project / "database/migrations/0000000001-load-scans.sql"
    rows = workload.write_data_migration(file, megabytes)
    database = project / "bench.sqlite"

    def check() -> None:
        require(setting.sqlite(database, "SELECT count(*) FROM scans").run() == str(rows), "rows are missing")

    commands = (
        setting.varve(project, "migrate"),
        setting.sqlite(database, "BEGIN", f".read '{file}'", "COMMIT"),
    )
    ours, theirs = measure([Trial(each, lambda: remove_sqlite(database), check) for each in commands], runs=1)
    print_heading(f"One data migration of {megabytes} MB and {rows:,} rows, as {UNITS}:", "Work", "Cost")
    print_row("`migrate`", ours)
    print_row("`sqlite3` on the same file", theirs)
    numbers = itertools.count()
    generate = Trial(setting.varve(project, "generate"), lambda: workload.write_model(project, next(numbers)))
    print_row("`generate`, one more model", *measure([generate], runs=1))
    remove_sqlite(database)
    setting.varve(project, "migrate").run()
    print_row("`status`", *measure([Trial(setting.varve(project, "status"))], runs=1))


def indexes(setting: Setting) -> None:
    print_heading(f"`generate` for one table with many indexes, as {UNITS}:", "Indexes", "Outcome", "Cost")
    for count, outcome in ((1000, "wrote"), (10_000, "too-large")):
        project = setting.folder / f"indexes-{count}"
        workload.write_indexed_table(project, count)
        varve = setting.varve(project, "generate")
        words = ["sh", "-c", '"$0" generate 2>&1 | grep -c "$1"', str(setting.binary), outcome]
        trial = Trial(replace(varve, words=words), partial(remove, project / "database", project / "storage"))
        print_row(f"{count:,}", outcome, *measure([trial], runs=1))
