"""What every row works with: the binary, a folder, and databases."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from bench.measure import Command
from bench.peers import Peers

PSQL = ("psql", "--no-psqlrc", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1")


@dataclass(frozen=True)
class Setting:
    binary: Path
    peers: Peers
    folder: Path
    postgres_url: str
    runs: int

    def varve(self, project: Path, *words: str, url: str = "sqlite:bench.sqlite") -> Command:
        variables = {"XDG_CACHE_HOME": str(cache_of(project)), "VARVE_URL": url}
        return Command([self.binary, *words], project, variables)

    def sqlite(self, database: Path | str, *sql: str) -> Command:
        return Command(["sqlite3", "-bail", database, *sql], self.folder)

    def psql(self, url: str, *words: str) -> Command:
        return Command([*PSQL, "--quiet", url, *words], self.folder)

    def ask(self, url: str, sql: str) -> str:
        return self.psql(url, "--command", sql).run()

    def database_url(self, name: str) -> str:
        return urlsplit(self.postgres_url)._replace(path=f"/{name}").geturl()

    def recreate(self, name: str) -> None:
        self._drop(name)
        self.ask(self.database_url("postgres"), f"CREATE DATABASE {name} TEMPLATE template0")
        self.ask(self.database_url("postgres"), "CHECKPOINT")

    @contextmanager
    def postgres_database(self) -> Iterator[str]:
        name = f"varve_bench_{uuid.uuid4().hex[:12]}"
        try:
            self.recreate(name)
            yield name
        finally:
            self._drop(name)

    def _drop(self, name: str) -> None:
        self.ask(self.database_url("postgres"), f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def cache_of(project: Path) -> Path:
    return project.with_name(project.name + "-cache")


def migrations_of(project: Path) -> list[Path]:
    return sorted(project.glob("database/migrations/*.sql"))


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


def remove_sqlite(database: Path) -> None:
    remove(*database.parent.glob(database.name + "*"))
