"""The engine's dump, with one spelling for what the engine shows as it was typed."""

import re

from harness import Database

_KEY = re.compile(r"column\|(?P<table>\w+)\|(?P<column>\w+) .* primary key")
_COLLATION = re.compile(r"( collate \w+)(.*)")
_IMPLIED_CHARACTER_SET = re.compile(r" CHARACTER SET (\w+)(?= COLLATE \1_)")


def of(database: Database) -> list[str]:
    facts = database.catalog()
    if database.dialect == "mysql":
        return sorted(_IMPLIED_CHARACTER_SET.sub("", fact) for fact in facts)
    if database.dialect == "postgres":
        return facts
    return sorted(plain for fact in facts for plain in _respelled(fact))


def _respelled(fact: str) -> list[str]:
    """A primary key stands apart from its column, a collation comes last, and VIRTUAL goes unsaid."""
    if not fact.startswith("column|"):
        return [fact]
    column = _COLLATION.sub(r"\2\1", fact.replace(" primary key", "").removesuffix(" virtual"))
    key = _KEY.match(fact)
    return [column, key.expand(r"constraint|\g<table>|primary key ( \g<column> )")] if key else [column]
