"""Carries out a script. Each `do_` method is one of the commands in tests/scripts/README.md."""

import fnmatch
import json
import re
import shutil
import subprocess
from itertools import takewhile
from pathlib import Path

from harness import settings
from harness.databases import SqlError
from harness.project import Outcome, Project, require, require_same
from harness.script import Script, ScriptError, Step, expand, split_words

_NEGATABLE = {"varve", "exec", "sql", "stdout", "stderr", "grep", "exists"}
_OUTPUT_CHECKS = {"stdout", "stderr", "json"}


def run_script(script: Script, engine: str) -> str | None:
    """The report of the first step that failed, or nothing."""
    with Project(engine) as project:
        for file in script.files:
            if engine in file.engines:
                project.write(file.path, file.content)
        interpreter = Interpreter(project)
        steps = [step for step in script.steps if engine in step.engines]
        for index, step in enumerate(steps):
            try:
                interpreter.perform(step)
                if step.command == "varve" and step.code != 0 and not step.errors:
                    _require_code_named(interpreter.last, steps[index + 1 :])
            except (AssertionError, ScriptError, SqlError, OSError, subprocess.TimeoutExpired) as error:
                return f"{script.path}:{step.line}: {step.text}\n{error}"
    return None


def _require_code_named(refusal: Outcome, following: list[Step]) -> None:
    """Any mistake in a test also makes varve exit 1, so exit 1 alone proves nothing."""
    checks = takewhile(lambda step: step.command in _OUTPUT_CHECKS, following)
    named = {
        word for step in checks if step.code == 0 for word in re.findall(r"[a-z]+(?:-[a-z]+)*", step.rest)
    }
    require(
        named & refusal.errors,
        f"name the error, as in `!{','.join(sorted(refusal.errors)) or 'CODE'} varve`\n{refusal}",
    )


class Interpreter:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.last = Outcome(0)
        self.code = 0
        self.databases = {"main": project.db}
        self.remembered: dict[str, bytes] | None = None
        self.added: list[str] = []

    def perform(self, step: Step) -> None:
        command = getattr(self, "do_" + step.command.replace("-", "_"), None)
        if command is None:
            raise ScriptError(f"there is no command `{step.command}`")
        if step.code != 0 and step.command not in _NEGATABLE:
            raise ScriptError(f"`{step.command}` cannot be negated")
        self.code = step.code
        command(*self._arguments(step))
        if step.errors:
            self.last.require_refusal(*step.errors)

    def do_varve(self, *arguments: str) -> None:
        before = self.project.migrations()
        self._expect(self.project.run(*arguments))
        self.added = [name for name in self.project.migrations() if name not in before]

    def do_exec(self, line: str) -> None:
        shell = self.project.spawn(["bash", "-e", "-o", "pipefail", "-c", line], self._variables())
        self._expect(self.project.finish(shell))

    def do_sql(self, *statements: str) -> None:
        try:
            self._print(self.project.db.sql(";\n".join(statements)))
        except SqlError as error:
            require("syntax" not in str(error).replace("invalid input syntax", ""), str(error))
            self.last = Outcome(1, stderr=str(error))
        self._expect(self.last)

    def do_stdout(self, pattern: str, count: str = "") -> None:
        self._match(pattern, count, self.last.stdout, str(self.last))

    def do_stderr(self, pattern: str, count: str = "") -> None:
        self._match(pattern, count, self.last.stderr, str(self.last))

    def do_grep(self, pattern: str, path: str, count: str = "") -> None:
        text = "".join(file.read_text(encoding="utf-8") for file in self._some(path))
        self._match(pattern, count, text, text)

    def do_rows(self, *rows: str) -> None:
        require_same(self.last.stdout.splitlines(), list(rows), "the output differs")

    def do_json(self, path: str, expected: str | None = None) -> None:
        try:
            value = json.loads(self.last.stdout)
            for key in filter(None, path.split(".")):
                value = value[int(key)] if isinstance(value, list) else value[key]
        except (ValueError, LookupError, TypeError) as error:
            raise AssertionError(f"{error!r}\n{self.last}") from error
        text = (
            value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        )
        require(expected in (None, text), f"it is {text}")

    def do_env(self, *assignments: str) -> None:
        for assignment in assignments:
            name, is_set, value = assignment.partition("=")
            if is_set:
                self.project.env[name] = value
            else:
                self.project.env.pop(name, None)

    def do_cp(self, source: str, target: str) -> None:
        if source not in ("stdout", "stderr") and self._one(source).is_dir():
            shutil.copytree(self._one(source), self.project.root / target, dirs_exist_ok=True)
        else:
            self.project.write(target, self._content(source))

    def do_mv(self, source: str, target: str) -> None:
        (self.project.root / target).parent.mkdir(parents=True, exist_ok=True)
        self._one(source).rename(self.project.root / target)

    def do_rm(self, *paths: str) -> None:
        for file in [file for path in paths for file in self._some(path)]:
            if file.is_dir() and not file.is_symlink():
                shutil.rmtree(file)
            else:
                file.unlink()

    def do_replace(self, path: str, old: str, new: str) -> None:
        content = self._content(path)
        require(old.encode() in content, f"{path} does not hold {old!r}")
        self._one(path).write_bytes(content.replace(old.encode(), new.encode()))

    def do_append(self, path: str, line: str) -> None:
        with self._one(path).open("a", encoding="utf-8") as file:
            file.write(line + "\n")

    def do_exists(self, *paths: str) -> None:
        for path in paths:
            found = self._glob(path)
            require(bool(found) == (self.code == 0), f"{path} matches {[file.name for file in found]}")

    def do_cmp(self, actual: str, expected: str) -> None:
        first, second = (self._content(path).decode(errors="backslashreplace") for path in (actual, expected))
        require_same(first.split("\n"), second.split("\n"), "the files differ")

    def do_migrations(self, count: str = "") -> None:
        names = self.project.migrations()
        self._print(names)
        require(count in ("", str(len(names))), f"there are {len(names)}\n{self.last}")

    def do_added(self, *patterns: str) -> None:
        matches = len(patterns) == len(self.added) and all(map(fnmatch.fnmatchcase, self.added, patterns))
        require(matches, f"it added {self.added}")

    def do_ledger(self) -> None:
        self._print(self.project.ledger())

    def do_tables(self) -> None:
        self._print(self.project.db.tables())

    def do_catalog(self) -> None:
        self._print(self.project.db.catalog())

    def do_remember(self) -> None:
        self.remembered = self.project.tree()

    def do_unchanged(self) -> None:
        if self.remembered is None:
            raise ScriptError("`remember` must come first")
        changed = {path for path, _ in self.project.tree().items() ^ self.remembered.items()}
        require(not changed, f"these changed: {sorted(changed)}")

    def do_database(self, name: str = "", state: str = "") -> None:
        if not name or name not in self.databases:
            self.databases[name] = self.project.new_database(create=state != "absent")
        self.project.use(self.databases[name])

    def do_replays(self) -> None:
        self.project.replays()

    def do_client_replays(self) -> None:
        self.project.client_replays()

    def do_converges(self) -> None:
        self.project.converges()

    def _variables(self) -> dict[str, str]:
        return self.project.env | {
            "VARVE": str(settings.binary()),
            "REPOSITORY": str(settings.REPOSITORY),
            "WORK": str(self.project.root),
            "ENGINE": self.project.engine,
            "DIALECT": self.project.db.dialect,
            "URL": self.project.db.url,
            **{f"URL_{name}": database.url for name, database in self.databases.items()},
        }

    def _arguments(self, step: Step) -> list[str]:
        if step.command == "exec":
            return [step.rest]
        if step.command == "sql" and not step.rest.startswith(("'", '"')):
            return [expand(step.rest, self._variables())]
        return split_words(step.rest, self._variables())

    def _expect(self, outcome: Outcome) -> None:
        self.last = outcome
        require(outcome.code == self.code, f"it exited {outcome.code}, not {self.code}\n{outcome}")

    def _print(self, lines: list[str]) -> None:
        self.last = Outcome(0, "".join(line + "\n" for line in lines))

    def _match(self, pattern: str, count: str, text: str, shown: str) -> None:
        found = len(re.findall(pattern, text, re.MULTILINE))
        holds = found == int(count) if count else found > 0
        require(holds == (self.code == 0), f"it matches {found} times\n{shown}")

    def _glob(self, pattern: str) -> list[Path]:
        literal = self.project.root / pattern
        if literal.exists() or Path(pattern).is_absolute():
            return [literal] if literal.exists() else []
        return sorted(self.project.root.glob(pattern))

    def _some(self, pattern: str) -> list[Path]:
        files = self._glob(pattern)
        require(files, f"nothing matches {pattern}; the migrations are {self.project.migrations()}")
        return files

    def _one(self, pattern: str) -> Path:
        files = self._some(pattern)
        require(len(files) == 1, f"{pattern} matches {[file.name for file in files]}")
        return files[0]

    def _content(self, path: str) -> bytes:
        streams = {"stdout": self.last.stdout, "stderr": self.last.stderr}
        return streams[path].encode() if path in streams else self._one(path).read_bytes()
