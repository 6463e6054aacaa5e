"""Gives each table two rows, and checks what a migration made of them."""

from harness import Database
from harness.project import require_same
from system.declared.schema import ROWS, Column, Schema, Table


def empty(database: Database, schema: Schema) -> None:
    database.sql("".join(f"DELETE FROM {table.name};\n" for table in reversed(schema.tables.values())))


def fill(database: Database, schema: Schema, new: Schema) -> None:
    """Replaces the rows of `schema` with some that fit `new` too."""
    empty(database, schema)
    inserts = []
    for table, row in ((table, row) for table in schema.tables.values() for row in ROWS):
        values = {"id": str(row)} | {each.name: each.literal(each.value(row)) for each in table.stored()}
        if _stays_linked(table, new) and row == ROWS[0]:
            values["parent_id"] = str(row)
        inserts.append(
            f"INSERT INTO {table.name} ({', '.join(values)}) VALUES ({', '.join(values.values())});"
        )
    database.sql("\n".join(inserts))


def _stays_linked(table: Table, new: Schema) -> bool:
    """Whether `parent_id` refers to a table with rows both before and after."""
    after = new.tables.get(table.key)
    return bool(table.parent and after and after.parent and after.parent.key == table.parent.key)


def can_return(old: Schema, new: Schema) -> bool:
    """Whether a rollback has a value for each required column that it brings back."""
    return not any(
        each.needs_backfill(None) and each.key not in new.tables[key].columns
        for key in old.tables.keys() & new.tables.keys()
        for each in old.tables[key].stored()
    )


def require_returned(database: Database, old: Schema, new: Schema) -> None:
    """After a rollback, the columns that both schemas have still hold their values."""
    queries, expected = [], []
    for table in (table for table in old.tables.values() if table.key in new.tables):
        for each in table.stored():
            if later := new.tables[table.key].columns.get(each.key):
                label = f"{table.name}.{each.name}"
                queries.append(f"SELECT '{label}', {each.name} FROM {table.name} ORDER BY id;")
                expected += [f"{label}|{_value(later, table, row) or 'NULL'}" for row in ROWS]
    require_same(database.sql("\n".join(queries)), expected, "the rows differ after the rollback")


def require_kept(database: Database, old: Schema, new: Schema) -> None:
    """The tables of `new` hold what `fill` gave those of `old`, with defaults and backfills."""
    queries, expected = [], []
    for table in new.tables.values():
        before = old.tables.get(table.key)
        columns = {"id": [str(row) for row in ROWS]} | {
            each.name: [_value(each, before, row) or "NULL" for row in ROWS]
            for each in table.columns.values()
        }
        if table.parent:
            columns["parent_id"] = [str(ROWS[0]) if before and _stays_linked(before, new) else "NULL", "NULL"]
        for name, values in columns.items():
            queries.append(f"SELECT '{table.name}.{name}', {name} FROM {table.name} ORDER BY id;")
            expected += [f"{table.name}.{name}|{value}" for value in values if before]
    require_same(database.sql("\n".join(queries)), expected, "the rows differ")


def _value(column: Column, before: Table | None, row: int) -> str | None:
    if column.generated_from:
        source, step = column.generated_from
        value = _value(source, before, row)
        return value and str(int(value) + step)
    old = before.columns.get(column.key) if before else None
    value = old.value(row) if old else column.default if column.has_default else None
    return column.backfill if value is None and column.required else value
