"""Throwaway databases, reached through each engine's own command-line client."""

import json
import os
import subprocess
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harness import catalogs

ENGINES = ("sqlite", "postgres", "mariadb", "mysql")
TIMEOUT_SECONDS = 180
# Otherwise OpenSSL reads the system's authorities at each connection, which takes longer than most commands.
NO_AUTHORITIES = {"SSL_CERT_FILE": os.devnull}


class SqlError(Exception):
    """The engine's client failed; the message is its own."""


class Database(ABC):
    """One database. A row is a line of text, with `|` between its values and `NULL` for none."""

    dialect: str
    tables_sql: str
    url: str

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """The variables that point varve at this database."""

    @abstractmethod
    def client(self) -> list[str]:
        """The command line of a client that reads SQL from its standard input."""

    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def drop(self) -> None: ...

    @abstractmethod
    def _facts(self) -> Iterable[str]: ...

    def sql(self, statements: str) -> list[str]:
        """Runs standard SQL in one session, and returns the rows."""
        return self.native(statements)

    def native(self, statements: str) -> list[str]:
        """The same, with the engine's default settings."""
        return self._feed(self.client(), statements)

    def catalog(self) -> list[str]:
        """All that the engine's own dump shows of the schema, as the sorted facts of `catalogs`."""
        return sorted(self._facts())

    def tables(self) -> list[str]:
        return sorted(set(self.native(self.tables_sql)) - set(catalogs.LEDGER_TABLES))

    def _client_environment(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"} | NO_AUTHORITIES

    def _feed(self, command: list[str], statements: str) -> list[str]:
        return self._output(command, statements).replace("\t", "|").splitlines()

    def _output(self, command: list[str], statements: str = "") -> str:
        done = subprocess.run(
            command,
            input=statements,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=self._client_environment(),
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise SqlError(done.stderr.strip())
        return done.stdout


class Sqlite(Database):
    dialect = "sqlite"
    tables_sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = f"sqlite:{path}"

    def environment(self) -> dict[str, str]:
        return {"DB_CONNECTION": "sqlite", "DB_DATABASE_PATH": str(self.path)}

    def client(self) -> list[str]:
        settings = ["-init", os.devnull, "-nullvalue", "NULL", "-cmd", ".timeout 30000"]
        return ["sqlite3", "-batch", "-bail", *settings, str(self.path)]

    def create(self) -> None:
        """The file appears when it is first used."""

    def drop(self) -> None:
        self.path.unlink(missing_ok=True)

    def sql(self, statements: str) -> list[str]:
        return self.native(f"PRAGMA foreign_keys = ON;\n{statements}")

    def _facts(self) -> Iterable[str]:
        rows = self._output(self.client(), ".mode json\nSELECT * FROM sqlite_master;")
        return catalogs.of_sqlite(json.loads(rows or "[]"))


class Server(Database):
    """A uniquely named database on the server that VARVE_TEST_<ENGINE>_URL names."""

    default_port: int

    def __init__(self, engine: str) -> None:
        variable = f"VARVE_TEST_{engine.upper()}_URL"
        if not os.environ.get(variable):
            raise SqlError(f"{variable} is not set: use scripts/with-servers, or leave out {engine}")
        server = urlsplit(os.environ[variable])
        self.name = f"test_{uuid.uuid4().hex[:16]}"
        self.url = server._replace(path=f"/{self.name}").geturl()
        self.host = server.hostname or "127.0.0.1"
        self.port = str(server.port or self.default_port)
        self.user = unquote(server.username or "")
        self.password = unquote(server.password or "")

    @abstractmethod
    def client_of(self, database: str | None) -> list[str]: ...

    def client(self) -> list[str]:
        return self.client_of(self.name)

    def environment(self) -> dict[str, str]:
        return {
            "DB_CONNECTION": self.dialect,
            "DB_HOST": self.host,
            "DB_PORT": self.port,
            "DB_USERNAME": self.user,
            "DB_PASSWORD": self.password,
            "DB_DATABASE": self.name,
        }

    def on_server(self, statements: str) -> list[str]:
        """Runs SQL outside this database."""
        return self._feed(self.client_of(None), statements)

    def create(self) -> None:
        self.on_server(f"CREATE DATABASE {self.name}")

    def _client_environment(self) -> dict[str, str]:
        return super()._client_environment() | {"PGPASSWORD": self.password, "MYSQL_PWD": self.password}


class Postgres(Server):
    dialect = "postgres"
    tables_sql = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    default_port = 5432

    def client_of(self, database: str | None) -> list[str]:
        # Debian's psql is a Perl wrapper that costs more than most queries do.
        program = max(Path("/usr/lib/postgresql").glob("*/bin/psql"), default="psql")
        address = ["-h", self.host, "-p", self.port, "-U", self.user, "-d", database or "postgres"]
        return [str(program), "-XqAtw", "-Pnull=NULL", "-vON_ERROR_STOP=1", *address]

    def drop(self) -> None:
        self.on_server(f"DROP DATABASE IF EXISTS {self.name} WITH (FORCE)")

    def _facts(self) -> Iterable[str]:
        program = Path(self.client()[0]).with_name("pg_dump")
        ledger = [f"--exclude-table=*.{name}" for name in (*catalogs.LEDGER_TABLES, "migrations_id_seq")]
        dump = self._output([str(program), "--schema-only", "--encoding=UTF8", *ledger, self.url])
        yield from catalogs.of_postgres(dump)
        # What a failed CREATE INDEX CONCURRENTLY leaves is in no dump.
        yield from self.native(
            "SELECT 'invalid index', indrelid::regclass, indexrelid::regclass"
            " FROM pg_index WHERE NOT indisvalid"
        )


class Mysql(Server):
    dialect = "mysql"
    default_port = 3306
    tables_sql = (
        "SELECT table_name FROM information_schema.tables"
        " WHERE table_schema = database() AND table_type <> 'VIEW'"
    )

    def client_of(self, database: str | None) -> list[str]:
        options = ["--no-defaults", "-NBr", "--default-character-set=utf8mb4", "--skip-print-query-on-error"]
        options.append("--init-command=SET NAMES utf8mb4")  # Takes the server's collation, as varve does.
        address = ["-h", self.host, "-P", self.port, "-u", self.user, *([database] if database else [])]
        return ["mariadb", *options, *address]

    def sql(self, statements: str) -> list[str]:
        mode = "ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES"
        return self.native(f"SET sql_mode = '{mode}';\n{statements}")

    def drop(self) -> None:
        self.on_server(f"DROP DATABASE IF EXISTS {self.name}")

    def _facts(self) -> Iterable[str]:
        def rows(sql: str) -> list[list[str]]:
            text = self._output([*self.client(), "--skip-raw"], f"SET sql_mode = '';\n{sql}")
            return [line.split("\t") for line in text.replace(self.name, "DATABASE").split("\n")[:-1]]

        objects = [row for row in rows(catalogs.MYSQL_OBJECTS) if row[1] not in catalogs.LEDGER_TABLES]
        shows = [
            f"SHOW CREATE {kind} `{name.replace('`', '``')}`;" for kind, name, _ in objects if kind != "grant"
        ]
        shown = iter(rows("\n".join(shows)) if shows else [])
        for kind, name, detail in objects:
            yield from catalogs.of_mysql(kind, name, detail, [] if kind == "grant" else next(shown)[1:])


def name_database(engine: str, folder: Path) -> Database:
    """A database that does not exist yet. SQLite's file will be in `folder`."""
    if engine == "sqlite":
        return Sqlite(folder / f"{uuid.uuid4().hex[:16]}.sqlite")
    return Postgres(engine) if engine == "postgres" else Mysql(engine)
