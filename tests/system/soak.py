"""Kills and races `varve migrate` on each engine, and counts the effect of every statement."""

import argparse
import os
import random
import time

from harness import Project, settings
from system import counted


def kill_often(engine: str, wanted: int, chance: random.Random) -> str:
    kills = databases = statements = 0
    timing = None
    while kills < wanted:
        with Project(engine) as project:
            statements += counted.write_history(project)
            if timing is None or databases % 20 == 0:
                timing = counted.Timing.of(project)
            kills += counted.kill_until_done(project, timing, chance)
            databases += 1
    return f"{kills} kills over {databases} databases, {statements} statements"


def race_often(engine: str, races: int) -> str:
    statements = 0
    for _ in range(races):
        with Project(engine) as project:
            statements += counted.write_history(project)
            counted.race(project)
    return f"{races} races of {counted.RUNNERS}, {statements} statements"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--varve", default=settings.REPOSITORY / "build/varve", metavar="PATH")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--races", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    os.environ["VARVE_TEST_BINARY"] = str(flags.varve)
    for engine in settings.engines():
        began = time.monotonic()
        killed = kill_often(engine, flags.kills, random.Random(flags.seed))
        raced = race_often(engine, flags.races)
        print(f"{engine}: {killed}; {raced}; each once ({time.monotonic() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
