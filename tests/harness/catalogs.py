"""Turns an engine's own dump of a schema into facts that can be compared: `kind|name|definition`.

A table gives one fact for each column and constraint, and one for its options. Left out is only what two
right histories of one schema may differ in: the order of those, layout, counters, and varve's own tables.
"""

import re
from collections.abc import Iterable, Iterator

LEDGER_TABLES = ("migrations", "varve_checksums", "varve_headers", "varve_lock", "varve_progress")

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|--[^\n]*|/\*.*?\*/|\w+|\S""", re.DOTALL)
_CONSTRAINT = re.compile(r"(CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|CHECK)\b", re.IGNORECASE)


def _fact(kind: str, name: str, definition: str) -> str:
    return f"{kind}|{name}|{definition.strip()}".replace("\n", "\\n")


def _table_facts(name: str, sql: str) -> Iterator[str]:
    """Cuts CREATE TABLE at the commas between its first pair of parentheses."""
    depth, start, head = 0, 0, ""
    for token in _TOKEN.finditer(sql):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if (token[0], depth) == ("(", 1):
            head, start = sql[: token.start()], token.end()
        elif (token[0], depth) in ((",", 1), (")", 0)):
            if item := sql[start : token.start()].strip():
                yield _fact("constraint" if _CONSTRAINT.match(item) else "column", name, item)
            start = token.end()
            if depth == 0:
                break
    yield _fact("table", name, head + sql[start:])


def _plain_sqlite(sql: str) -> str:
    """SQLite keeps a statement as it was typed, and adds quotes when it renames something."""
    tokens = (token for token in _TOKEN.findall(sql) if not token.startswith(("--", "/*")))
    return " ".join(
        token if token.startswith("'") else re.sub(r"""^["`](\w+)["`]$""", r"\1", token.lower())
        for token in tokens
    )


_SQLITE_ACTION = r" on (?:delete|update) (?:set null|set default|cascade|restrict|no action)"
_SQLITE_INLINE = re.compile(
    r"'(?:[^']|'')*'|(?P<name> constraint \S+)?(?: (?P<unique>unique)(?P<conflict> on conflict \w+)?(?= |$)|"
    rf" (?P<key>references \S+(?: \( \S+ \))?(?:{_SQLITE_ACTION}|(?: not)? deferrable| initially \w+)*))"
)


def _sqlite_table_facts(table: str, sql: str) -> Iterator[str]:
    """A key that is written after its column is given as the constraint of the table that means the same."""
    for fact in _table_facts(table, sql):
        prefix = f"column|{table}|"
        column, rest = fact.removeprefix(prefix).partition(" ")[0], fact
        for inline in _SQLITE_INLINE.finditer(fact if fact.startswith(prefix) else ""):
            if inline["unique"] or inline["key"]:
                rest = rest.replace(inline[0], "")
                kind, tail = (
                    ("foreign key", f" {inline['key']}") if inline["key"] else ("unique", inline["conflict"])
                )
                yield _fact("constraint", table, f"{inline['name'] or ''} {kind} ( {column} ){tail or ''}")
        yield rest


def of_sqlite(rows: Iterable[dict[str, str]]) -> Iterator[str]:
    """From the rows of sqlite_master."""
    for row in rows:
        table = row["tbl_name"]
        if not row["sql"] or table in LEDGER_TABLES or table.startswith("sqlite_"):
            continue
        sql = _plain_sqlite(row["sql"])
        if sql.startswith("create table"):
            yield from _sqlite_table_facts(table, sql)
        else:
            yield _fact(row["type"], table, sql)


_POSTGRES_ENTRY = re.compile(r"^--\n-- Name: (.*); Type: (.*); Schema: (.*); Owner: .*\n--\n", re.MULTILINE)
_POSTGRES_NOISE = re.compile(
    r"^(SET default_table.*|--\n-- PostgreSQL database dump.*\n--|\\(un)?restrict .*)$", re.MULTILINE
)
# The server names the sequence after its table, and keeps that name when the table is renamed.
_POSTGRES_IDENTITY = re.compile(
    r"ALTER TABLE (?:public\.)?(?P<table>.*?) ALTER COLUMN (.*?)SEQUENCE NAME [^\n]*(.*)", re.DOTALL
)
_POSTGRES_OWNER = re.compile(r"^ALTER .* OWNER TO .*;$", re.MULTILINE)


def of_postgres(dump: str) -> Iterator[str]:
    """From the output of pg_dump. A name outside `public` starts with its schema."""
    _, *entries = _POSTGRES_ENTRY.split(_POSTGRES_NOISE.sub("", dump))
    for bare_name, title, schema, text in zip(*(entries[part::4] for part in range(4)), strict=True):
        name = bare_name if schema in ("public", "-") else f"{schema}.{bare_name}"
        yield from (_fact("owner", name, owner) for owner in _POSTGRES_OWNER.findall(text))
        sql = _POSTGRES_OWNER.sub("", text).strip()
        if title == "TABLE":
            yield from _table_facts(name, sql)
        elif identity := _POSTGRES_IDENTITY.match(sql):
            yield _fact("identity", identity["table"], " ".join(identity.expand(r"\2 \3").split()))
        elif title.endswith("ACL"):
            yield from (_fact("grant", name, line) for line in sql.splitlines() if line)
        else:
            yield _fact(title.lower().removeprefix("fk "), name, sql)


# Each object's kind and name, and then what its definition does not tell.
MYSQL_OBJECTS = """
SELECT if(table_type = 'VIEW', 'view', 'table'), table_name, ''
  FROM information_schema.tables WHERE table_schema = database();
SELECT 'trigger', trigger_name, action_order
  FROM information_schema.triggers WHERE trigger_schema = database();
SELECT lower(routine_type), routine_name, ''
  FROM information_schema.routines WHERE routine_schema = database();
SELECT 'event', event_name, '' FROM information_schema.events WHERE event_schema = database();
SELECT 'grant', table_name, concat_ws(' ', privilege_type, grantee, is_grantable)
  FROM information_schema.table_privileges WHERE table_schema = database();
SELECT 'grant', table_name, concat_ws(' ', privilege_type, column_name, grantee, is_grantable)
  FROM information_schema.column_privileges WHERE table_schema = database();
"""
_MYSQL_INDEX = re.compile(r"(\w+ )?KEY ")


def _mysql_table_facts(name: str, sql: str) -> Iterator[str]:
    head, *lines = sql.split("\\n")
    for line in lines:
        if line.startswith("  "):
            item = line.strip().removesuffix(",")
            # InnoDB does not tell these apart, and prints either.
            item = re.sub(r" ON (DELETE|UPDATE) (RESTRICT|NO ACTION)", "", item)
            other = "index" if _MYSQL_INDEX.match(item) else "constraint"
            yield _fact("column" if item.startswith("`") else other, name, item)
        else:
            head += re.sub(r" AUTO_INCREMENT=\d+", "", line)
    yield _fact("table", name, head)


def of_mysql(kind: str, name: str, detail: str, shown: list[str]) -> Iterator[str]:
    """From a row of MYSQL_OBJECTS, and the values that SHOW CREATE gives after the object's name."""
    if kind == "table":
        yield from _mysql_table_facts(name, shown[0])
        return
    if kind == "trigger":
        shown = shown[:-1]  # The time at which it was made.
    definition = re.sub(r"`(\w+)`", r"\1", " ".join([*shown, detail]))  # A rename adds quotes.
    yield _fact(kind, name, re.sub(r" STARTS '[^']*'", "", definition) if kind == "event" else definition)


_DECLARABLE = re.compile(
    r"(table|column|constraint|index|invalid index|default|identity|sequence[a-z ]*)\|[^.|]*\||type\|"
)


def declarable(facts: list[str]) -> list[str]:
    """Those of the kinds that models can declare."""
    return [fact for fact in facts if _DECLARABLE.match(fact)]
