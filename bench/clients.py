"""Sessions that keep a database busy, through each engine's own client."""

import random
import subprocess
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.measure import require

PAUSE = 0.005


class Session:
    """A failed statement does not end it."""

    def __init__(self, url: str) -> None:
        at = urlsplit(url)
        command = (
            ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", url]
            if at.scheme == "postgres"
            else [
                *("mariadb", "--no-defaults", "--force", "--unbuffered", "--skip-column-names"),
                *(f"--host={at.hostname}", f"--port={at.port}", f"--user={at.username}"),
                *(f"--password={at.password or ''}", f"--database={at.path[1:]}"),
            ]
        )
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, bufsize=1
        )

    def attempt(self, statement: str) -> tuple[bool, str]:
        """Whether it succeeded, and what it printed."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(f"{statement};\nSELECT 'over';\n")
        lines: list[str] = []
        while (line := self._process.stdout.readline()) != "over\n":
            require(bool(line), f"the client ended: {''.join(lines)}")
            lines.append(line)
        output = "".join(lines).strip()
        return "ERROR" not in output, output

    def ask(self, statement: str) -> str:
        succeeded, output = self.attempt(statement)
        require(succeeded, output)
        return output

    def close(self) -> None:
        self._process.communicate()


@contextmanager
def session(url: str) -> Iterator[Session]:
    opened = Session(url)
    try:
        yield opened
    finally:
        opened.close()


@contextmanager
def database_on(server_url: str) -> Iterator[str]:
    name = f"varve_bench_{uuid.uuid4().hex[:12]}"
    server = urlsplit(server_url)
    with session(
        server._replace(path="/postgres" if server.scheme == "postgres" else "/mysql").geturl()
    ) as admin:
        admin.ask(f"CREATE DATABASE {name}")
        try:
            yield server._replace(path=f"/{name}").geturl()
        finally:
            admin.ask(f"DROP DATABASE {name}")


@dataclass(frozen=True)
class Release:
    """What an application calls things. Each of its inserts and updates adds 1 to the sum of `counter`."""

    table: str = "scans"
    counter: str = "pieces"
    required: tuple[str, ...] = ("note",)

    def statements(self, row: int) -> tuple[str, str, str]:
        columns = ", ".join(("code", "depot_id", self.counter, *self.required))
        values = ", ".join(("'new'", "1", "1", *("'x'" for _ in self.required)))
        return (
            f"INSERT INTO {self.table} ({columns}) VALUES ({values})",
            f"UPDATE {self.table} SET {self.counter} = {self.counter} + 1 WHERE id = {row}",
            f"SELECT {columns} FROM {self.table} WHERE id = {row}",
        )


class Client(threading.Thread):
    """Inserts, updates and reads until it is stopped."""

    def __init__(self, url: str, release: Release, rows: int) -> None:
        super().__init__(daemon=True)
        self._session, self._release, self._rows = Session(url), release, rows
        self._session.ask("SELECT 1")
        self._stopping = threading.Event()
        self.longest = 0.0
        self.writes = 0
        self.failures: list[str] = []
        self.start()

    def run(self) -> None:
        chance = random.Random(self._rows)
        while not self._stopping.wait(PAUSE):
            for statement in self._release.statements(chance.randint(1, self._rows)):
                start = time.perf_counter()
                succeeded, output = self._session.attempt(statement)
                self.longest = max(self.longest, time.perf_counter() - start)
                is_read = statement.startswith("SELECT")
                self.writes += succeeded and not is_read
                if not succeeded or (is_read and (not output or "NULL" in output or "||" in f"|{output}|")):
                    self.failures.append(f"{statement}: {output}")

    def stop(self) -> None:
        self._stopping.set()
        self.join()
        self._session.close()
