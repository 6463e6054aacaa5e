"""Draws tables with their keys, checks, generated columns and indexes, and the hints that lead to them."""

from dataclasses import dataclass, field

from system.declared.choices import Choices
from system.declared.schema import Column, Family, Schema, Table

FAMILIES: tuple[Family, ...] = ("number", "text", "label", "number", "text")
TABLES = 3
SERIALS = {"serial": "integer", "bigserial": "bigint"}


@dataclass
class Vocabulary:
    """What the engine, and the objects that were declared ahead of the tables, offer them."""

    types: dict[Family, list[str]]
    identities: list[str]
    computed: str  # The type of a generated column.
    storages: list[str]
    options: dict[str, list[str]]  # For each table, what may follow its columns.
    column_notes: list[str] = field(default_factory=lambda: [""])
    functions: list[str] = field(default_factory=lambda: ["abs"])  # From a number to a number.
    partitioned: str | None = None  # The key of a table that may be, and so has no foreign key.


def draw_tables(schema: Schema, old: Schema | None, choose: Choices, words: Vocabulary) -> None:
    for key in (f"t{number}" for number in range(TABLES)):
        if key == "t0" or choose.often(key):
            table = Table(key, key + choose.pick(f"{key} name", "", "", "", "_b"))
            _create(schema, table, old.tables.get(key) if old else None, choose, words)
            _index(schema, table, choose, words)
            schema.tables[key] = table


def _create(schema: Schema, table: Table, old: Table | None, choose: Choices, words: Vocabulary) -> None:
    key = table.key
    items = [(f"id {choose.pick(f'{key} id', *words.identities)} NOT NULL", "")]
    for number, family in enumerate(FAMILIES):
        if number == 0 or choose.often(f"{key}c{number}"):
            column, definition = _column(f"{key}c{number}", family, choose, words)
            table.columns[column.key] = column
            items.append((definition, _hint(column, old)))
    if choose.maybe(f"{key} total"):
        source, step = table.stored("number")[-1], choose.pick(f"{key} step", 1, 2)
        table.columns["total"] = Column("total", "total", "number", generated_from=(source, step))
        storage = choose.pick(f"{key} storage", *words.storages)
        items.append((f"total {words.computed} GENERATED ALWAYS AS ({source.name} + {step}) {storage}", ""))
    if schema.tables and key != words.partitioned and choose.often(f"{key} link"):
        table.parent = schema.tables[choose.pick(f"{key} parent", *schema.tables)]
        identity = choose.pick(f"{table.parent.key} id", *words.identities).split()[0]
        items.append((f"parent_id {SERIALS.get(identity, identity)}", ""))
    items += [(rule, "") for rule in _constraints(table, choose, words)]

    head = f"CREATE TABLE {table.name} ("
    if old and old.name != table.name:
        head += f" -- varve:renamed-from {old.name}"
    lines = [f"  {text}{',' if at < len(items) else ''}{hint}" for at, (text, hint) in enumerate(items, 1)]
    schema.add("\n".join([head, *lines, ")" + choose.pick(f"{key} options", *words.options[key])]))


def _column(key: str, family: Family, choose: Choices, words: Vocabulary) -> tuple[Column, str]:
    name = key[2:] + choose.pick(f"{key} name", "", "", "", "_b")
    column = Column(key, name, family, choose.rarely(f"{key} required"), choose.rarely(f"{key} default"))
    definition = f"{name} {choose.pick(f'{key} type', *words.types[family])}"
    definition += " NOT NULL" if column.required else ""
    definition += f" DEFAULT {column.literal(column.default)}" if column.has_default else ""
    return column, definition + choose.pick(f"{key} note", *words.column_notes)


def _hint(column: Column, old_table: Table | None) -> str:
    if old_table is None:
        return ""
    old, hint = old_table.columns.get(column.key), ""
    if old and old.name != column.name:
        hint += f" -- varve:renamed-from {old.name}"
    if column.needs_backfill(old):
        hint += f" -- varve:backfill {column.literal(column.backfill)}"
    return hint


def _constraints(table: Table, choose: Choices, words: Vocabulary) -> list[str]:
    key, number = table.key, table.stored("number")[-1].name
    rules = {}
    if choose.maybe(f"{key} unique"):
        rules["unique"] = f"UNIQUE ({table.stored()[-1].name}, id)"
    if choose.maybe(f"{key} check"):
        function = choose.pick(f"{key} check function", *words.functions)
        rules["check"] = f"CHECK ({function}({number}) > {choose.pick(f'{key} least', 0, 1)})"
    if table.parent:
        action = choose.pick(f"{key} action", "", " ON DELETE CASCADE", " ON DELETE SET NULL")
        rules["link"] = f"FOREIGN KEY (parent_id) REFERENCES {table.parent.name} (id){action}"
    return ["PRIMARY KEY (id)"] + [
        choose.pick(f"{key} {kind} name", "", f"CONSTRAINT {key}_{kind} ", f"CONSTRAINT {key}_{kind}_b ")
        + rule
        for kind, rule in rules.items()
    ]


def _index(schema: Schema, table: Table, choose: Choices, words: Vocabulary) -> None:
    number = table.stored("number")[0].name
    for key in (f"{table.key}_i0", f"{table.key}_i1"):
        if not choose.maybe(key):
            continue
        column = table.columns[choose.pick(f"{key} column", *table.columns)].name
        forms = {"plain": f"({column})", "unique": f"(id, {column})", "falling": f"({column} DESC, id)"}
        if schema.engine != "mariadb":
            forms["computed"] = f"(({choose.pick(f'{key} function', *words.functions)}({number})))"
        if not schema.is_mysql:
            forms["partial"] = f"({column}) WHERE {number} > 5"
        form = choose.pick(f"{key} form", *forms)
        kind = "UNIQUE INDEX" if form == "unique" else "INDEX"
        schema.add(f"CREATE {kind} {key}{choose.pick(f'{key} name', '', '_b')} ON {table.name} {forms[form]}")
