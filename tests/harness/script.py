"""Reads the format that tests/scripts/README.md describes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.databases import ENGINES

_CONDITION = r"(?:\[(?P<condition>[!\w, ]+)\] +)?"
_FILE = re.compile(rf"^-- {_CONDITION}(?P<path>\S.*) --\n", re.MULTILINE)
_STEP = re.compile(rf"{_CONDITION}(?P<prefix>![\w,-]* +)?(?P<command>\S+) *(?P<rest>.*)")
_PIECE = re.compile(
    r"""'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"|(?P<bare>[^\s'"]+)|(?P<gap>\s+)|."""
)
_ESCAPES = {'\\"': '"', "\\\\": "\\", "\\n": "\n", "\\$": "$"}
_SPECIAL = re.compile(r"""\\["\\n$]|\$\{(\w+)\}|\$(\w+)""")


class ScriptError(Exception):
    """The script itself is wrong."""


@dataclass(frozen=True)
class Step:
    line: int
    text: str
    engines: tuple[str, ...]
    code: int  # The exit code to expect; for a check, anything but 0 negates it.
    errors: frozenset[str]  # The error codes that the line names after its `!`.
    command: str
    rest: str


@dataclass(frozen=True)
class File:
    path: str
    engines: tuple[str, ...]
    content: str


@dataclass(frozen=True)
class Script:
    path: Path
    engines: tuple[str, ...]
    steps: tuple[Step, ...]
    files: tuple[File, ...]


def read_script(path: Path) -> Script:
    head, *sections = _FILE.split(path.read_text(encoding="utf-8"))
    files = (
        File(name, _engines(condition), content)
        for condition, name, content in zip(sections[::3], sections[1::3], sections[2::3], strict=True)
    )
    steps = _steps(head)
    named = next((step.rest for step in steps if step.command == "engines"), None)
    steps = [step for step in steps if step.command != "engines"]
    if not steps:
        raise ScriptError("there is no command")
    return Script(path, _engines(named), tuple(steps), tuple(files))


def _steps(text: str) -> list[Step]:
    steps, pending = [], ""
    for number, line in enumerate(text.splitlines(), start=1):
        whole, pending = pending + line.strip(), ""
        if whole.endswith(" \\"):
            pending = whole[:-1]
        elif not whole.startswith("#") and (parts := _STEP.fullmatch(whole)):
            code, errors = _failure(parts["prefix"])
            engines = _engines(parts["condition"])
            steps.append(Step(number, whole, engines, code, errors, parts["command"], parts["rest"]))
    return steps


def _failure(prefix: str | None) -> tuple[int, frozenset[str]]:
    """The exit code and the error codes that `!`, `!2` or `!data-loss,needs-backfill` stands for."""
    if prefix is None:
        return 0, frozenset()
    named = prefix[1:].strip()
    if named in ("2", "usage"):
        return 2, frozenset({"usage"})
    return 1, frozenset(named.split(",") if named else ())


def _engines(condition: str | None) -> tuple[str, ...]:
    if condition is None:
        return ENGINES
    names = condition.removeprefix("!").replace(",", " ").split()
    if unknown := set(names) - set(ENGINES):
        raise ScriptError(f"unknown engine: {', '.join(sorted(unknown))}")
    return tuple(engine for engine in ENGINES if (engine in names) != condition.startswith("!"))


def expand(text: str, variables: Mapping[str, str], *, escapes: bool = False) -> str:
    """Replaces the variables that are set, and leaves every other `$` alone."""

    def replacement(match: re.Match[str]) -> str:
        if match[0] in _ESCAPES:
            return _ESCAPES[match[0]] if escapes else match[0]
        return variables.get(match[1] or match[2], match[0])

    return _SPECIAL.sub(replacement, text)


def split_words(text: str, variables: Mapping[str, str]) -> list[str]:
    words = [""] if text else []
    for piece in _PIECE.finditer(text):
        if piece.lastgroup is None:
            raise ScriptError("a quote is not closed")
        if piece.lastgroup == "gap":
            words.append("")
        elif piece.lastgroup == "single":
            words[-1] += piece["single"]
        else:
            words[-1] += expand(piece[piece.lastgroup], variables, escapes=piece.lastgroup == "double")
    return words
