"""Draws the application that a change starts from."""

import random
from collections.abc import Sequence

from system.faults.application import Application, Column, Table, Value

ROWS = 5
# Some differ only in case or accent, which a key must tell apart. All are in Latin-1.
WORDS = ["ash", "Ash", "cafe", "café", "o'clock", "a;b", "back\\slash", "50%", "-- no", "?"]
# The first is an hour that Berlin skips, and the second one that New York has twice.
MOMENTS = ["2024-03-31 02:30:00", "2024-11-03 01:30:00", "2001-02-03 04:05:06", "1999-12-31 23:59:59"]


def draw_application(chance: random.Random, tables: int) -> Application:
    """Depots, their parcels and, as a third table, scans with a composite key."""
    parents: list[Value] = [chance.choice([None, *range(1, ROWS + 1)]) for _ in range(ROWS)]
    depot_id = Column("depot_id", "bigint", parents, parent=chance.choice(["Depot", None]))
    gate = Column("gate", "integer", [1, 1, 2, 2, 3], required=True)
    turn = Column("turn", "integer", [1, 2, 1, 2, 1], required=True)
    drawn = [
        Table("Depot", "depots", [_ids(), *_columns(chance)]),
        Table("Parcel", "parcels", [_ids(), depot_id, *_columns(chance)]),
        Table("Scan", "scans", [gate, turn, *_columns(chance)], key=["gate", "turn"]),
    ]
    return Application(drawn[:tables])


def _ids() -> Column:
    return Column("id", "bigint", list(range(1, ROWS + 1)), required=True)


def _columns(chance: random.Random) -> list[Column]:
    def with_gap(pool: Sequence[Value]) -> list[Value]:
        return chance.sample([None, *chance.sample(pool, ROWS - 1)], ROWS)

    def sometimes(name: str) -> str | None:
        return name if chance.random() < 0.2 else None

    label = Column("label", "string", [*WORDS[:4], chance.choice(WORDS[4:])], required=True)
    label.unique = chance.random() < 0.2
    size = Column("size", "enum", ["s", "m", "l", "m", "s"], required=True, members=["s", "m", "l"])
    size.default = chance.choice([None, "m"])
    weight = Column("weight", "integer", [0, 0, None, 2**31 - 1, chance.randrange(1, 99)])
    weight.check, weight.partial_index = sometimes("weight_sign"), sometimes("weight_once")
    others = [
        Column("digits", "string", with_gap(["0", "7", "-12", "2147483647", "450"])),
        Column("price", "decimal", with_gap(["0.01", "12.25", "-3.75", "9999.99"])),
        Column("seen", "datetime", with_gap(MOMENTS)),
        Column("due", "date", with_gap([moment[:10] for moment in MOMENTS]), default="2020-01-02"),
        Column("total", "bigint", with_gap(range(1000))),
    ]
    return [
        Column("tally", "integer", list(range(1, ROWS + 1)), required=True),
        label,
        size,
        weight,
        Column("note", "string", with_gap(WORDS), index=sometimes("by_note")),
        *chance.sample(others, 3),
    ]
