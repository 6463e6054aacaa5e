"""A change written into a project: the two commands that it is put through, and what each must leave."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness import Project, SqlError
from harness.project import require_same
from system.faults.application import Application
from system.faults.changes import Change, Generated, Handwritten
from system.faults.states import State, ask, await_quiet


@dataclass(frozen=True)
class Goal:
    """Where `migrate` or `rollback` must take the database."""

    command: str
    application: Application
    ledger: list[str]

    def arguments(self, project: Project) -> list[str] | None:
        """What a person would run now to get there, if anything."""
        if self.command == "migrate":
            return ["migrate"]
        # The server may still be committing for a client that has gone, and one step too many is no retry.
        await_quiet(project.db)
        steps = len(project.ledger()) - len(self.ledger)
        return ["rollback", "--force", "--steps", str(steps)] if steps > 0 else None

    def require_reached(self, project: Project) -> State:
        """Judges by the change's own account, which owes nothing to varve."""
        with noting(f"reading the tables and columns that {self.command} must leave"):
            state = State.of(project.db, self.application)
        require_same(state.rows, self.application.rows(), f"wrong rows after {self.command}")
        require_same(state.ledger, self.ledger, f"wrong ledger after {self.command}")
        require_same(state.progress, [], f"varve_progress is not empty after {self.command}")
        return state


def start(project: Project, change: Change) -> None:
    """Gives the live database the first schema and its rows."""
    _write(project, Generated(change.before, online=False))
    project.varve("migrate")
    ask(project.db, [table.insert_sql() for table in change.before.tables])


def write_steps(project: Project, change: Change) -> list[Goal]:
    """Leaves the change's files pending. There is no rollback if its edits come to nothing in the dialect."""
    for step in change.steps:
        kept = project.migrations()
        _write(project, step)
    goals = [Goal("migrate", change.after, project.migrations())]
    if kept != project.migrations():
        goals.append(Goal("rollback", change.undone, kept))
    return goals


def _write(project: Project, step: Generated | Handwritten) -> None:
    if isinstance(step, Handwritten):
        name = f"{len(project.migrations()) + 1:010}-by-hand.sql"
        project.write(f"database/migrations/{name}", "".join(f"{sql};\n" for sql in step.statements))
        return
    shutil.rmtree(project.root / "app/Models", ignore_errors=True)
    for name, text in step.application.models().items():
        project.write(f"app/Models/{name}", text)
    project.varve("generate", "--force", *(["--online"] if step.online else []))


class Failure(AssertionError):
    """Its text is all that it takes to see the fault again."""


@contextmanager
def reporting(project: Project, change: Change) -> Iterator[None]:
    """Adds the seed and the files to a failure. Callers add what they did as notes of the exception."""
    try:
        yield
    except (AssertionError, SqlError) as error:
        files = [f"-- {n} --\n{(project.history_folder() / n).read_text()}" for n in project.migrations()]
        where = [f"{project.engine}, {change.name}", *getattr(error, "__notes__", [])]
        raise Failure("\n".join([*where, str(error), "", *files])) from None


@contextmanager
def noting(circumstance: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, SqlError) as error:
        error.add_note(circumstance)
        raise
