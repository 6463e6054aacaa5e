"""A temporary application with its own database, cache folder and environment."""

import difflib
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness import catalogs, settings
from harness.databases import NO_AUTHORITIES, TIMEOUT_SECONDS, Database, name_database

_IN_BAND = re.compile(r"9\d{9}-")
# An error's code as text, and as an annotation for GitHub.
_TEXT_ERROR = re.compile(r"\berror\[([a-z-]+)\]")
_ANNOTATED_ERROR = re.compile(r"^::error .*?title=([a-z-]+)::", re.MULTILINE)
_NEED_NOT_APPEND = {"regenerate", "migrate:regenerate", "--amend", "--before"}


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: str = ""
    stderr: str = ""

    def __str__(self) -> str:
        streams = (("stdout", self.stdout), ("stderr", self.stderr))
        return "".join(f"[{name}]\n{text.rstrip()}\n" for name, text in streams if text)

    @property
    def errors(self) -> set[str]:
        """The codes of the errors that varve reported, in any of its formats."""
        codes = {*_TEXT_ERROR.findall(self.stderr), *_ANNOTATED_ERROR.findall(self.stdout)}
        with suppress(ValueError, LookupError, TypeError):
            codes |= {error["code"] for error in json.loads(self.stdout)["errors"]}
        return codes

    def require_refusal(self, *errors: str) -> Self:
        """varve failed with exactly these error codes."""
        code = 2 if errors == ("usage",) else 1
        require(
            (self.code, self.errors) == (code, set(errors)),
            f"it exited {self.code} with {sorted(self.errors)}, not {code} with {sorted(errors)}\n{self}",
        )
        return self


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


def require_same(actual: list[str], expected: list[str], what: str) -> None:
    difference = difflib.unified_diff(expected, actual, "expected", "actual", lineterm="", n=1)
    require(actual == expected, "\n".join([f"{what}:", *difference]))


class Project:
    """Use it in a `with` statement, which drops its databases and removes its files."""

    def __init__(self, engine: str = "sqlite") -> None:
        self.engine = engine
        with ExitStack() as cleanup:
            self._cleanup = cleanup
            self.scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="varve-"))).resolve()
            self.root = self.scratch / "app"
            self.env = {
                "PATH": os.environ["PATH"],
                "HOME": str(self.scratch / "home"),
                "XDG_CACHE_HOME": str(self.scratch / "cache"),
                "LC_ALL": "C.UTF-8",
            } | NO_AUTHORITIES
            self.write("package.json", '{"name": "app"}\n')
            self.use(self.new_database())
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def new_database(self, *, create: bool = True) -> Database:
        database = name_database(self.engine, self.scratch)
        if create:
            database.create()
        self._cleanup.callback(database.drop)
        return database

    def use(self, database: Database) -> None:
        """Makes it the live database."""
        self.db = database
        self.env |= database.environment()

    def write(self, path: str, content: str | bytes) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def tree(self, pattern: str = "*") -> dict[str, bytes]:
        """The content of every file whose name matches, by its path from the root."""
        files = (file for file in self.root.rglob(pattern) if file.is_file() and ".git" not in file.parts)
        return {str(file.relative_to(self.root)): file.read_bytes() for file in files}

    def history_folder(self) -> Path:
        flat = self.root / self.env.get("DB_MIGRATIONS_PATH", "database/migrations")
        return flat / self.db.dialect if (flat / self.db.dialect).is_dir() else flat

    def migrations(self) -> list[str]:
        return sorted(file.name for file in self.history_folder().glob("*.sql"))

    def ledger(self) -> list[str]:
        return sorted(self.db.sql("SELECT migration FROM migrations"))

    def start(self, *arguments: str, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        """Starts varve and does not wait. It is killed, at the latest, when the project ends."""
        return self.spawn([str(settings.binary()), *arguments], env)

    def spawn(self, command: list[str], env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            command,
            cwd=self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    @staticmethod
    def finish(process: subprocess.Popen[str]) -> Outcome:
        stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        return Outcome(process.returncode, stdout, stderr)

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> Outcome:
        """Runs varve, and checks that it only appended to the history, however it ended."""
        before = self.tree("*.sql")
        outcome = self.finish(self.start(*arguments, env=env))
        if _NEED_NOT_APPEND.isdisjoint(arguments):
            _require_appended(before, self.tree("*.sql"))
        return outcome

    def varve(self, *arguments: str, env: dict[str, str] | None = None) -> Outcome:
        """As `run`, and checks that varve succeeded."""
        outcome = self.run(*arguments, env=env)
        require(outcome.code == 0, f"varve {' '.join(arguments)} exited {outcome.code}\n{outcome}")
        return outcome

    def refused(self, error: str, *arguments: str, env: dict[str, str] | None = None) -> Outcome:
        """As `run`, and checks that varve failed with this error code and no other."""
        return self.run(*arguments, env=env).require_refusal(error)

    def replays(self) -> list[str]:
        """The history builds the live schema on an empty database. Gives the catalog of both."""
        empty = self.new_database()
        self.varve("migrate", env=empty.environment())
        live = self.db.catalog()
        require_same(live, empty.catalog(), "the live schema is not that of a replay from empty")
        return live

    def client_replays(self) -> None:
        """The same, with the engine's own client in place of varve."""
        empty = self.new_database()
        for name in self.migrations():
            empty.native((self.history_folder() / name).read_text(encoding="utf-8"))
        require_same(self.db.catalog(), empty.catalog(), "the live schema is not that of the client's replay")

    def converges(self) -> None:
        """Nothing is left to generate, and history, models and the live database agree."""
        before = self.tree()
        self.varve("generate")
        after = self.tree()
        written = [path for path in before | after if before.get(path) != after.get(path)]
        require(not written, f"generate still had something to write: {written}")
        live = catalogs.declarable(self.replays())
        with Project(self.engine) as twin:
            history = shutil.ignore_patterns("varve.sum", "varve.state.json", "model-snapshot.*.json")
            shutil.copytree(self.root, twin.root, symlinks=True, ignore=history, dirs_exist_ok=True)
            shutil.rmtree(twin.root / self.history_folder().relative_to(self.root), ignore_errors=True)
            twin.env = self.env | twin.db.environment()
            twin.varve("generate")
            twin.varve("migrate")
            require_same(
                live,
                catalogs.declarable(twin.db.catalog()),
                "the live schema is not that of the models alone",
            )


def _require_appended(before: dict[str, bytes], after: dict[str, bytes]) -> None:
    touched = [path for path, content in before.items() if after.get(path) != content]
    require(not touched, f"varve changed or removed {touched}")
    old = [Path(path) for path in before if _is_application_file(path)]
    for new in (Path(path) for path in after if path not in before and _is_application_file(path)):
        last = max((file.name for file in old if file.parent == new.parent), default="")
        require(new.name > last, f"the new file {new} does not sort after {last}")


def _is_application_file(path: str) -> bool:
    name = Path(path).name
    return name[0].isdigit() and not _IN_BAND.match(name)
