"""The engine's dump, with one spelling for what the engine shows as it was typed."""

import re
from collections.abc import Iterator

from harness import Database

_KEY = re.compile(r"column\|(?P<table>\w+)\|(?P<column>\w+) .* primary key")
_COLLATION = re.compile(r"( collate \w+)(.*)")
_IMPLIED_CHARACTER_SET = re.compile(r" CHARACTER SET (\w+)(?= COLLATE \1_)")
_TABLE_COLLATION = re.compile(r"table\|(\w+)\|.* COLLATE=(\w+)")


def of(database: Database) -> list[str]:
    facts = database.catalog()
    if database.dialect == "mysql":
        return sorted(_without_implied(facts))
    if database.dialect == "postgres":
        return facts
    return sorted(plain for fact in facts for plain in _respelled(fact))


def _without_implied(facts: list[str]) -> Iterator[str]:
    """A column does not repeat its collation's character set, nor its table's collation."""
    usual = {found[1]: found[2] for fact in facts if (found := _TABLE_COLLATION.match(fact))}
    for fact in facts:
        kind, table, _ = fact.split("|", 2)
        plain = _IMPLIED_CHARACTER_SET.sub("", fact)
        yield re.sub(rf" COLLATE {usual.get(table)}\b", "", plain) if kind == "column" else fact


def _respelled(fact: str) -> list[str]:
    """A primary key stands apart from its column, a collation comes last, and VIRTUAL goes unsaid."""
    if not fact.startswith("column|"):
        return [fact]
    column = _COLLATION.sub(r"\2\1", fact.replace(" primary key", "").removesuffix(" virtual"))
    key = _KEY.match(fact)
    return [column, key.expand(r"constraint|\g<table>|primary key ( \g<column> )")] if key else [column]
