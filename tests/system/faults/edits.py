"""Edits of the models, each with its own account of what it does to the rows, and of what a rollback does."""

import copy
import random
from collections.abc import Callable

from system.faults.application import Application, Column, Table, Value, literal
from system.faults.seeds import WORDS

# Backfills and hand-written files read these by name.
_FIXED = {"id", "tally", "gate", "turn"}


class NoPlace(Exception):
    """The application has nothing that the edit applies to."""


class Draft:
    """The edits of one `generate`. No column is edited twice in it."""

    def __init__(self, before: Application, chance: random.Random) -> None:
        self.chance = chance
        self.after = copy.deepcopy(before)
        for table in self.after.tables:
            table.hints = {}
            for column in table.columns:
                column.hints = {}
        self.undone = copy.deepcopy(self.after)  # What a rollback leaves.
        self._edited: set[tuple[str | None, str]] = set()

    def table(self, suits: Callable[[Table], object] = lambda _: True) -> Table:
        tables = [table for table in self.after.tables if table.model and suits(table)]
        if not tables:
            raise NoPlace
        return self.chance.choice(tables)

    def column(self, suits: Callable[[Column], object]) -> tuple[Table, Column]:
        def free(table: Table) -> list[Column]:
            names = _FIXED | {*table.key} | {name for model, name in self._edited if model == table.model}
            return [column for column in table.columns if column.name not in names and suits(column)]

        table = self.table(free)
        column = self.chance.choice(free(table))
        self._edited.add((table.model, column.name))
        return table, column

    def new_name(self, table: Table, stem: str) -> str:
        name = f"{stem}_{self.chance.randrange(16**4):04x}"
        self._edited.add((table.model, name))
        return name

    def undone_column(self, table: Table, column: Column) -> Column:
        return self.undone.table(table.model).column(column.name)


def _is_data(column: Column) -> bool:
    return not column.name.endswith("_id")


def _is_plain(column: Column) -> bool:
    return _is_data(column) and not (column.check or column.partial_index or column.unique or column.index)


def _are_distinct(values: list[Value]) -> bool:
    present = [value for value in values if value is not None]
    return len(set(present)) == len(present)


def _rename(draft: Draft) -> tuple[Table, str]:
    table, column = draft.column(_is_data)
    old = column.name
    column.name, column.hints = draft.new_name(table, old), {"renamedFrom": old}
    return table, old


def rename_column(draft: Draft) -> None:
    _rename(draft)


def reuse_name(draft: Draft) -> None:
    """Going by names, a run that is resumed cannot tell the new column from the old."""
    table, old = _rename(draft)
    table.columns.append(Column(old, "string", [None] * table.size()))


def rename_table(draft: Draft) -> None:
    table = draft.table(lambda t: not t.hints)
    table.hints = {"renamedFrom": table.name}
    table.name = draft.new_name(table, table.name)


def _map_values(column: Column, mapping: dict[str, str]) -> None:
    column.hints = {"renamedValues": mapping}
    column.members = list(dict.fromkeys(mapping.get(member, member) for member in column.members))
    column.values = [mapping.get(str(value), value) for value in column.values]
    column.default = mapping.get(str(column.default), column.default)


def rename_value(draft: Draft) -> None:
    _, column = draft.column(lambda c: c.members)
    _map_values(column, {draft.chance.choice(column.members): f"v{draft.chance.randrange(10**6)}"})


def shift_values(draft: Draft) -> None:
    """A chain, which merges values if its links run in turn or if it runs twice."""
    _, column = draft.column(lambda c: c.members)
    following = [*column.members[1:], f"x{column.members[-1]}"]
    _map_values(column, dict(zip(column.members, following, strict=True)))


def merge_values(draft: Draft) -> None:
    _, column = draft.column(lambda c: len(c.members) > 2)
    old, new = draft.chance.sample(column.members, 2)
    _map_values(column, {old: new})


def add_value(draft: Draft) -> None:
    _, column = draft.column(lambda c: c.members)
    column.members.insert(draft.chance.randint(0, len(column.members)), f"v{draft.chance.randrange(10**6)}")


def resize(draft: Draft) -> None:
    """Widens or narrows. Every value fits either way."""
    _, column = draft.column(lambda c: _is_data(c) and c.type in ("string", "decimal", "integer", "bigint"))
    if column.type == "string":
        column.width += draft.chance.choice([-10, 60])
    elif column.type == "decimal":
        column.precision += draft.chance.choice([-2, 4])
    else:
        column.type = "integer" if column.type == "bigint" else "bigint"


def retype(draft: Draft) -> None:
    """A client prints each value as it did before."""
    others = {"integer": "string", "bigint": "string", "string": "text", "datetime": "timestamptz"}
    _, column = draft.column(lambda c: _is_plain(c) and c.type in others and c.default is None)
    digits = all(str(value).lstrip("-").isdigit() for value in column.values if value is not None)
    column.type = "integer" if column.type == "string" and digits else others[column.type]


def add_with_backfill(draft: Draft) -> None:
    table = draft.table()
    values: list[Value] = [int(str(tally)) * 3 + 1 for tally in table.column("tally").values]
    hints: dict[str, object] = {"backfill": "tally * 3 + 1"}
    table.columns.append(Column(draft.new_name(table, "rank"), "integer", values, required=True, hints=hints))


def add_with_default(draft: Draft) -> None:
    table, word = draft.table(), draft.chance.choice(WORDS)
    name = draft.new_name(table, "kind")
    table.columns.append(Column(name, "string", [word] * table.size(), required=True, default=word))


def require_with_backfill(draft: Draft) -> None:
    table, column = draft.column(
        lambda c: _is_data(c) and None in c.values and c.type in ("string", "integer")
    )
    filler = "0" if column.type == "string" else 0
    column.required, column.hints = True, {"backfill": literal(filler)}
    column.values = [filler if value is None else value for value in column.values]
    draft.undone_column(table, column).values = list(column.values)


def toggle_unique(draft: Draft) -> None:
    _, column = draft.column(
        lambda c: c.type == "string" and _are_distinct(c.values) and None not in c.values
    )
    column.unique = not column.unique


def toggle_index(draft: Draft) -> None:
    table, column = draft.column(lambda c: _is_data(c) and c.type != "text")
    column.index = None if column.index else draft.new_name(table, "by")


def _is_weight(column: Column) -> bool:
    return column.name.startswith("weight") and column.type in ("integer", "bigint")


def toggle_partial_index(draft: Draft) -> None:
    table, column = draft.column(_is_weight)
    column.partial_index = None if column.partial_index else draft.new_name(table, "once")


def toggle_check(draft: Draft) -> None:
    table, column = draft.column(_is_weight)
    column.check = None if column.check else draft.new_name(table, "sign")


def toggle_foreign_key(draft: Draft) -> None:
    _, column = draft.column(lambda c: c.name == "depot_id")
    column.parent = None if column.parent else "Depot"


def change_composite_key(draft: Draft) -> None:
    table = draft.table(lambda t: t.key == ["gate", "turn"])
    table.key = draft.chance.choice([["turn", "gate"], ["gate", "turn", "tally"], ["tally", "gate"]])


def replace_id(draft: Draft) -> None:
    table = draft.table(lambda t: t.model == "Parcel" and t.key == ["id"])
    table.columns.remove(table.column("id"))
    table.key = ["tally", "label"]


def drop_column(draft: Draft) -> None:
    table, column = draft.column(lambda c: not c.required and c.default is None)
    table.columns.remove(column)
    draft.undone_column(table, column).values = [None] * table.size()


def drop_table(draft: Draft) -> None:
    table = draft.table(lambda t: t.model == "Scan")
    draft.after.tables.remove(table)
    for column in draft.undone.table(table.model).columns:
        column.values = []


Edit = Callable[[Draft], None]

# An edit that is listed again is drawn more often.
REVERSIBLE: list[Edit] = [
    *[reuse_name, shift_values] * 3,
    *[rename_table, retype, resize, add_with_backfill, require_with_backfill, drop_column] * 2,
    *[rename_column, rename_value, add_value, add_with_default, change_composite_key, drop_table],
    *[toggle_unique, toggle_index, toggle_partial_index, toggle_check, toggle_foreign_key],
]
# A rollback of these could not bring the old values back.
ONE_WAY: list[Edit] = [merge_values, replace_id]
