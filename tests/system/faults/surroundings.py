"""Gives a project a database whose defaults are not the usual ones."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from harness import Project
from harness.databases import Mysql, Postgres, Server

_PASSWORD = "plain"

_SQLITE = [
    ["", "journal_mode = WAL"],
    ["", "auto_vacuum = FULL"],
]
_POSTGRES_DATABASES = [
    "ENCODING 'UTF8' LOCALE 'C'",
    "ENCODING 'LATIN1' LOCALE 'C'",
    "ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'sv'",
]
_POSTGRES_SETTINGS = [
    ["TimeZone = 'Europe/Berlin'", "TimeZone = 'America/New_York'", "TimeZone = 'Asia/Kathmandu'"],
    ["DateStyle = 'German'", "DateStyle = 'SQL, DMY'", "DateStyle = 'Postgres, MDY'"],
    ["", "search_path = app", "search_path = app, public"],
    ["", "", "standard_conforming_strings = off"],
    ["", "", "default_transaction_isolation = 'serializable'"],
]
_MYSQL_DATABASES = [
    "CHARACTER SET latin1",
    "CHARACTER SET utf8mb3",
    "COLLATE utf8mb4_unicode_ci",
    "COLLATE utf8mb4_general_ci",
    "COLLATE utf8mb4_bin",
]
_MYSQL_GLOBALS = [
    ["default_storage_engine = MyISAM", "default_storage_engine = InnoDB"],
    ["time_zone = '+05:45'", "time_zone = '-08:00'"],
    ["sql_mode = DEFAULT", "sql_mode = ''", "sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'"],
    ["explicit_defaults_for_timestamp = ON", "explicit_defaults_for_timestamp = OFF"],
]


@contextmanager
def unusual_defaults(project: Project, chance: random.Random, *, server_is_ours: bool) -> Iterator[list[str]]:
    """Gives the statements that set them."""
    if not isinstance(project.db, Server):
        statements = [f"PRAGMA {pragma}" for pragma in _draw(_SQLITE, chance)] + ["VACUUM"]
        project.db.native(";\n".join(statements))
        yield statements
        return
    admin = project.db
    owner = f"{admin.name}_owner" if chance.random() < 0.5 else None
    live, scratch = (project.new_database(create=False) for _ in range(2))
    assert isinstance(live, Server) and isinstance(scratch, Server)
    # Otherwise varve makes its own, which an owner of one MySQL database may not.
    scratch_is_given = chance.random() < 0.3 or (owner is not None and isinstance(admin, Mysql))
    databases = [live, scratch] if scratch_is_given else [live]
    if isinstance(admin, Postgres):
        statements = _for_postgres(databases, owner, chance)
    else:
        statements = _for_mysql(databases, owner, chance)
        statements += [f"SET GLOBAL {s}" for s in _draw(_MYSQL_GLOBALS, chance) if server_is_ours]
    try:
        admin.native(";\n".join(statements))
        project.use(live)
        if owner:
            project.env |= {"DB_USERNAME": owner, "DB_PASSWORD": _PASSWORD}
        if scratch_is_given:
            url = urlsplit(scratch.url)
            login = url._replace(netloc=f"{owner}:{_PASSWORD}@{scratch.host}:{scratch.port}")
            project.env["VARVE_SCRATCH_URL"] = (login if owner else url).geturl()
        yield statements
    finally:
        if owner:
            live.drop()
            scratch.drop()
            admin.native(f"DROP USER IF EXISTS {owner}")


def _draw(choices: list[list[str]], chance: random.Random) -> list[str]:
    return [setting for options in choices if (setting := chance.choice(options))]


def _for_postgres(databases: list[Server], owner: str | None, chance: random.Random) -> list[str]:
    options, defaults = chance.choice(_POSTGRES_DATABASES), _draw(_POSTGRES_SETTINGS, chance)
    statements = []
    if owner:
        right = "CREATEDB" if len(databases) == 1 else "NOCREATEDB"
        statements.append(f"CREATE ROLE {owner} LOGIN {right} PASSWORD '{_PASSWORD}'")
    for database in databases:
        user = owner or database.user
        statements.append(f"CREATE DATABASE {database.name} OWNER {user} TEMPLATE template0 {options}")
        statements += [f"ALTER DATABASE {database.name} SET {setting}" for setting in defaults]
        if any(setting.startswith("search_path") for setting in defaults):
            statements.append(f"\\connect {database.name}\nCREATE SCHEMA app AUTHORIZATION {user}")
    return statements


def _for_mysql(databases: list[Server], owner: str | None, chance: random.Random) -> list[str]:
    options = chance.choice(_MYSQL_DATABASES)
    statements = [f"CREATE DATABASE {database.name} {options}" for database in databases]
    if owner:
        statements.append(f"CREATE USER {owner} IDENTIFIED BY '{_PASSWORD}'")
        statements += [f"GRANT ALL ON {database.name}.* TO {owner}" for database in databases]
    return statements
