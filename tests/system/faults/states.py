"""Reads all that a run may have changed through the engine's client, and puts a database back."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from harness import Database, Project
from harness.databases import Mysql, Postgres, Sqlite
from harness.project import require_same
from system.faults.application import Application
from system.sessions import wait_until

_NEXT = "-- next --"
_POSTGRES_SESSION = (
    "SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD';"
    "SET standard_conforming_strings = on;\n"
)


def ask(database: Database, statements: list[str]) -> list[str]:
    """Values are read and written the same way whatever the database's defaults are."""
    session = _POSTGRES_SESSION if database.dialect == "postgres" else ""
    return database.sql(session + ";\n".join(statements) + ";")


@dataclass(frozen=True)
class State:
    definitions: list[str]
    rows: list[str]
    ledger: list[str]
    checksums: list[str]
    progress: list[str]

    @staticmethod
    def of(database: Database, application: Application) -> "State":
        questions = [
            ";\n".join(table.select_sql() for table in application.tables),
            "SELECT migration FROM migrations ORDER BY id",
            "SELECT count(*) FROM varve_checksums",
            "SELECT * FROM varve_progress",
        ]
        answers: list[list[str]] = [[]]
        for line in ask(database, [f";\nSELECT '{_NEXT}';\n".join(questions)]):
            if line == _NEXT:
                answers.append([])
            else:
                answers[-1].append(line)
        rows, *records = answers
        return State(
            database.catalog(),
            sorted(re.sub(r"(?<=:\d\d)\+00\b", "", row) for row in rows),
            *records,
        )

    def require_same_as(self, undisturbed: "State") -> None:
        for part, expected in vars(undisturbed).items():
            require_same(getattr(self, part), expected, f"not as after an undisturbed run: the {part}")


def save(project: Project) -> Callable[[], object]:
    """Copies the live database, and gives the function that puts the copy back."""
    live, copy = project.db, project.new_database(create=False)
    if isinstance(live, Sqlite) and isinstance(copy, Sqlite):
        shutil.copyfile(live.path, copy.path)
        return lambda: shutil.copyfile(copy.path, live.path)
    if isinstance(live, Postgres) and isinstance(copy, Postgres):
        live.on_server(f"CREATE DATABASE {copy.name} TEMPLATE {live.name}")
        again = f"DROP DATABASE {live.name} WITH (FORCE); CREATE DATABASE {live.name} TEMPLATE {copy.name}"
        return lambda: live.on_server(again)
    assert isinstance(live, Mysql) and isinstance(copy, Mysql)
    tables = live.native("SHOW TABLES")
    shown = "\n".join(live.native("".join(f"SHOW CREATE TABLE {table};" for table in tables)))
    definitions = re.sub(r"^\w+\|(?=CREATE TABLE)", ";", shown, flags=re.MULTILINE).removeprefix(";")

    def copying(source: str, target: str) -> str:
        rows = "".join(f"INSERT INTO {table} SELECT * FROM {source}.{table};" for table in tables)
        empty = f"DROP DATABASE IF EXISTS {target}; CREATE DATABASE {target}; USE {target};"
        return f"{empty} SET foreign_key_checks = 0;\n{definitions};\n{rows}"

    live.on_server(copying(live.name, copy.name))
    return lambda: live.on_server(copying(copy.name, live.name))


def await_quiet(database: Database) -> None:
    """Waits until the server has ended every other session on the database."""
    others = {
        "postgres": "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
        "AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
        "mysql": "SELECT id FROM information_schema.processlist "
        "WHERE db = database() AND id <> connection_id()",
    }.get(database.dialect)
    if others:
        wait_until(lambda: not database.sql(others), "the other sessions have ended")
