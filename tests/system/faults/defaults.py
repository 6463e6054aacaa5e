"""Takes a random change through every command, on a database with random defaults."""

import random
from collections import Counter
from collections.abc import Iterator

from harness import Database, Project, SqlError
from harness.project import require
from system.faults import trial
from system.faults.application import Application, literal
from system.faults.changes import Change
from system.faults.states import ask
from system.faults.surroundings import unusual_defaults


def try_defaults(
    project: Project, change: Change, seed: int, *, server_is_ours: bool = False
) -> Counter[str]:
    counts = Counter({"changes": 1})
    # Not the change's own sequence, or some edits would always meet the same defaults.
    chance = random.Random(f"defaults {seed}")
    with (
        trial.reporting(project, change),
        unusual_defaults(project, chance, server_is_ours=server_is_ours) as statements,
        trial.noting(";\n".join(statements)),
    ):
        trial.start(project, change)
        for goal in trial.write_steps(project, change):
            project.varve(*goal.arguments(project) or [])
            counts["rows checked"] += len(goal.require_reached(project).rows)
            counts["rules enforced"] += _require_enforced(project.db, goal.application)
            with trial.noting("a statement that the engine refused left some of its work behind"):
                goal.require_reached(project)
            # Files are pending after a rollback, but nothing may have drifted.
            project.varve("status", *(["--check"] if goal.command == "migrate" else []))
        project.varve("verify")
    return counts


def _require_enforced(database: Database, application: Application) -> int:
    violations = list(_violations(application))
    for statement, complaint in violations:
        try:
            ask(database, [statement])
        except SqlError as error:
            words = ("duplicate", "unique") if complaint == "unique" else (complaint,)
            require(any(word in str(error).lower() for word in words), f"{statement} failed with: {error}")
        else:
            raise AssertionError(f"the engine accepted {statement}")
    return len(violations)


def _violations(application: Application) -> Iterator[tuple[str, str]]:
    """Statements that the engine must refuse, each with a word of its complaint."""
    for table in (table for table in application.tables if table.model and table.size()):
        update = f"UPDATE {table.name} SET"
        if table.key != ["id"]:
            first = ", ".join(f"{name} = {literal(table.column(name).values[0])}" for name in table.key)
            yield f"{update} {first}", "unique"
        for column in table.columns:
            if column.parent:
                yield f"{update} {column.name} = 999", "foreign key"
            if column.unique or column.partial_index:
                yield f"{update} {column.name} = '77'", "unique"
            if column.check:
                yield f"{update} {column.name} = -1", "constraint"
