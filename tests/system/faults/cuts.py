"""Cuts `migrate` and `rollback` at each request in turn, and requires the next run to end right."""

import itertools
import random
import re
from collections import Counter
from dataclasses import dataclass

from harness import Project
from harness.databases import Server
from harness.project import require
from system.faults import states, trial, wire
from system.faults.changes import Change
from system.faults.proxy import Cut, Proxy


@dataclass(frozen=True)
class _Run:
    """An undisturbed run."""

    goal: trial.Goal
    arguments: list[str]
    requests: list[str]
    state: states.State


def cut_everywhere(project: Project, change: Change, most: int | None = None) -> Counter[str]:
    """With `most`, makes only so many cuts of each command. Gives counts of what it did."""
    counts = Counter({"changes": 1})
    with trial.reporting(project, change):
        trial.start(project, change)
        restore = states.save(project)
        goals = trial.write_steps(project, change)
        restore()
        runs = [_watch(project, goal) for goal in goals]
        counts["requests"] = sum(len(run.requests) for run in runs)
        # A migration that has ended right is where a rollback starts, so the two share one restore.
        for cuts in itertools.zip_longest(*(_choose(project, run, most) for run in runs)):
            restore()
            for run, cut in zip(runs, cuts, strict=True):
                if cut:
                    with trial.noting(f"{run.goal.command}, {cut}: {run.requests[cut.request]}"):
                        counts += _cut_and_resume(project, run, cut)
                elif run.goal.command == "migrate":
                    project.varve("migrate")
    return counts


def _proxy(project: Project, cut: Cut | None = None) -> Proxy:
    assert isinstance(project.db, Server)
    return Proxy(project.db, cut)


def _watch(project: Project, goal: trial.Goal) -> _Run:
    arguments = goal.arguments(project) or []
    with trial.noting(f"{goal.command}, undisturbed"), _proxy(project) as proxy:
        project.varve(*arguments, env=proxy.environment())
        return _Run(goal, arguments, proxy.requests, goal.require_reached(project))


def _choose(project: Project, run: _Run, most: int | None) -> list[Cut]:
    """A cut among requests that only read leaves what a cut before the next write does."""
    writes = [number for number, sql in enumerate(run.requests) if wire.may_write(sql)]
    require(writes, f"the proxy saw no write of {run.goal.command}")
    late = [Cut(number, "after") for number in writes]
    if project.db.dialect == "mysql":
        for number in writes:
            parts = wire.statements(run.requests[number])[:-1]
            late += [Cut(number, "within", n) for n, part in enumerate(parts, 1) if wire.may_write(part)]
    # The server is left as by a cut after the last write; only varve's own reaction can differ.
    early = [Cut(number, "before") for number in writes]
    if most is None:
        return late + early
    chance = random.Random(0)
    return (chance.sample(late, len(late)) + chance.sample(early, len(early)))[:most]


def _cut_and_resume(project: Project, run: _Run, cut: Cut) -> Counter[str]:
    counts = Counter({f"cuts of {run.goal.command}": 1})
    with _proxy(project, cut) as proxy:
        outcome = project.run(*run.arguments, env=proxy.environment())
    require(len(proxy.requests) > cut.request, f"the run ended before the cut\n{outcome}")
    require(outcome.code in (0, 1), f"the run that was cut exited {outcome.code}\n{outcome}")
    # A run that says it is done gets no second chance.
    if outcome.code != 0 and (arguments := run.goal.arguments(project)):
        outcome = project.run(*arguments)
        if cut.moment == "within" and "error[uncertain-statement]" in outcome.stderr:
            counts["hints followed"] += 1
            answer = re.search(r"\brun `(.+?)`", outcome.stderr.partition("hint:")[2], re.DOTALL)
            assert answer, f"the hint holds no statement\n{outcome}"
            project.db.native(answer[1])
            if arguments := run.goal.arguments(project):
                project.varve(*arguments)
        else:
            require(outcome.code == 0, f"the next run exited {outcome.code}\n{outcome}")
    with trial.noting("varve said that it was done"):
        run.goal.require_reached(project).require_same_as(run.state)
    return counts
