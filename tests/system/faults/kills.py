"""Kills `migrate` and `rollback` at random moments of a random change."""

import random
import time
from collections import Counter
from functools import partial

from harness import Project
from system.counted import Timing, kill_runs
from system.faults import states, trial
from system.faults.changes import Change


def kill_both_ways(project: Project, change: Change, rounds: int, chance: random.Random) -> Counter[str]:
    """Takes the change up and back `rounds` times. No run may fail: a kill leaves nothing uncertain."""
    counts = Counter({"changes": 1})
    with trial.reporting(project, change):
        trial.start(project, change)
        restore = states.save(project)
        goals = trial.write_steps(project, change)
        undisturbed = [_time(project, goal) for goal in goals]
        for _ in range(rounds):
            restore()
            for goal, (state, timing) in zip(goals, undisturbed, strict=True):
                with trial.noting(f"{goal.command}, killed at random"):
                    kills = kill_runs(project, partial(goal.arguments, project), timing, chance)
                    goal.require_reached(project).require_same_as(state)
                counts.update({f"kills of {goal.command}": kills, "rows checked": len(state.rows)})
    return counts


def _time(project: Project, goal: trial.Goal) -> tuple[states.State, Timing]:
    def seconds(*arguments: str) -> float:
        began = time.monotonic()
        project.varve(*arguments)
        return time.monotonic() - began

    with trial.noting(f"{goal.command}, undisturbed"):
        timing = Timing(idle=seconds("--version"), whole=seconds(*goal.arguments(project) or []))
        return goal.require_reached(project), timing
