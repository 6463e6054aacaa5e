"""The long runs: kills, races, cut connections, unusual defaults and random schemas, on each engine."""

import argparse
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext

from harness import Project, settings
from system import clusters, counted
from system.declared.chain import try_chain
from system.evolution.convergence import try_convergence
from system.evolution.survival import try_survival
from system.faults.changes import draw_change
from system.faults.cuts import cut_everywhere
from system.faults.defaults import try_defaults
from system.faults.kills import kill_both_ways
from system.faults.trial import Failure
from system.sessions import own_server
from system.team import try_teamwork

ROUNDS_PER_CHANGE = 4


def kill_often(engine: str, wanted: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    chance, timing = random.Random(seed), None
    # Each database is good for a kill or more, nearly always.
    for _ in range(wanted * 10):
        if counts["kills"] >= wanted:
            break
        with Project(engine) as project:
            statements = counted.write_history(project)
            if timing is None or counts["databases"] % 20 == 0:
                timing = counted.Timing.of(project)
            kills = counted.kill_until_done(project, timing, chance)
            counts.update(kills=kills, databases=1, statements=statements)
    return counts


def race_often(engine: str, races: int, _seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _ in range(races):
        with Project(engine) as project:
            counts.update({f"races of {counted.RUNNERS}": 1, "statements": counted.write_history(project)})
            counted.race(project)
    return counts


def race_on_cluster(_kind: str, races: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    chance, seconds = random.Random(seed), None
    for _ in range(races):
        with clusters.project() as project:
            statements = counted.write_history(project)
            seconds = seconds or counted.Timing.of(project).whole
            kills = clusters.race_with_kills(project, seconds, chance)
            counts.update(races=1, kills=kills, statements=statements)
    return counts


def _over_changes(engine: str, seeds: range, test: Callable[[Project, int], Counter[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in seeds:
        with Project(engine) as project:
            try:
                counts += test(project, seed)
            except Failure as failure:
                print(f"FAIL {failure}", flush=True)
                counts["failures"] += 1
    return counts


def kill_changes(engine: str, changes: int, first: int) -> Counter[str]:
    return _over_changes(
        engine,
        range(first, first + changes),
        lambda project, seed: kill_both_ways(
            project, draw_change(seed), ROUNDS_PER_CHANGE, random.Random(seed)
        ),
    )


def cut_changes(engine: str, changes: int, first: int) -> Counter[str]:
    seeds = range(first, first + changes) if engine != "sqlite" else range(0)
    return _over_changes(engine, seeds, lambda project, seed: cut_everywhere(project, draw_change(seed)))


def vary_defaults(engine: str, changes: int, first: int) -> Counter[str]:
    ours = engine in ("mariadb", "mysql")
    with own_server(engine) if ours else nullcontext():
        return _over_changes(
            engine,
            range(first, first + changes),
            lambda project, seed: try_defaults(project, draw_change(seed), seed, server_is_ours=ours),
        )


def evolve(engine: str, pairs: int, first: int) -> Counter[str]:
    return _over_changes(engine, range(first, first + pairs), try_convergence)


def add_extras(engine: str, pairs: int, first: int) -> Counter[str]:
    return _over_changes(engine, range(first, first + pairs), try_survival)


def declare_in_sql(engine: str, chains: int, first: int) -> Counter[str]:
    return _over_changes(engine, range(first, first + chains), try_chain)


def work_as_teams(engine: str, teams: int, first: int) -> Counter[str]:
    return _over_changes(engine, range(first, first + teams), try_teamwork)


# The flag, its run, its size when no flag names a run, and what that size counts.
RUNS = [
    ("kills", kill_often, 1000, "kills of migrate, in hand-written files"),
    ("races", race_often, 100, "times that several runs of migrate start at once"),
    ("rollbacks", kill_changes, 50, "random changes whose migrate and rollback are killed"),
    ("cuts", cut_changes, 20, "random changes whose migrate and rollback are cut at each request"),
    ("defaults", vary_defaults, 100, "random changes on databases with random defaults"),
    ("pairs", evolve, 300, "random pairs of schemas, migrated from one to the other"),
    ("extras", add_extras, 300, "random pairs with undeclared objects and changes by hand"),
    ("declared", declare_in_sql, 100, "random chains of schemas in SQL, with each kind of object"),
    ("teams", work_as_teams, 30, "random courses of edits, branches, merges, rebases and amends"),
    ("cluster-races", race_on_cluster, 200, "races with kills, if VARVE_TEST_ENGINES is galera or group"),
]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/soak",
        description=__doc__,
        epilog="If flags name some of the runs, only those are made.",
    )
    parser.add_argument("--varve", default=settings.REPOSITORY / "build/varve", metavar="PATH")
    for name, _, usual, meaning in RUNS:
        parser.add_argument(f"--{name}", dest=name, type=int, metavar="N", help=f"{meaning} ({usual})")
    parser.add_argument("--seed", type=int, default=1, help="of the first change; the next has one more")
    flags = parser.parse_args()
    os.environ["VARVE_TEST_BINARY"] = str(flags.varve)
    named = any(getattr(flags, name) is not None for name, *_ in RUNS)
    failures = 0
    for engine in settings.engines():
        for name, run, usual, _ in RUNS:
            if (engine in clusters.KINDS) != (run is race_on_cluster):
                continue
            began, size = time.monotonic(), getattr(flags, name) if named else usual
            if size and (counts := run(engine, size, flags.seed)):
                failures += counts.pop("failures", 0)
                done = ", ".join(f"{count} {what}" for what, count in counts.items()) or "none passed"
                print(f"{engine} {name}: {done} ({time.monotonic() - began:.0f} s)", flush=True)
    print(f"{failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
