"""A schema's statements, and as much of their meaning as it takes to know what the rows must hold.

A `key` stays with a table or a column when its name changes.
"""

from dataclasses import dataclass, field
from typing import Literal

Family = Literal["number", "text", "label"]
ROWS = (1, 2)


@dataclass(frozen=True)
class Column:
    key: str
    name: str
    family: Family
    required: bool = False
    has_default: bool = False
    generated_from: "tuple[Column, int] | None" = None  # Their sum.

    def value(self, row: int) -> str | None:
        """What the row is given. No two columns of numbers or text hold the same."""
        if row == ROWS[-1] and not self.required:
            return None
        digits = "".join(filter(str.isdigit, self.key))
        return {"number": f"1{digits}{row}", "text": f"v{digits}{row}", "label": "high"}[self.family]

    @property
    def default(self) -> str:
        return {"number": "7", "text": "it's; -- so", "label": "low"}[self.family]

    @property
    def backfill(self) -> str:
        return {"number": "8", "text": "filled", "label": "high"}[self.family]

    def needs_backfill(self, old: "Column | None") -> bool:
        return self.required and (not old.required if old else not self.has_default)

    def literal(self, value: str | None) -> str:
        if value is None:
            return "NULL"
        return value if self.family == "number" else "'" + value.replace("'", "''") + "'"


@dataclass
class Table:
    key: str
    name: str
    columns: dict[str, Column] = field(default_factory=dict)  # All but `id` and `parent_id`.
    parent: "Table | None" = None

    def stored(self, family: Family | None = None) -> list[Column]:
        return [c for c in self.columns.values() if not c.generated_from and family in (None, c.family)]


@dataclass
class Schema:
    engine: str
    tables: dict[str, Table] = field(default_factory=dict)
    statements: list[str] = field(default_factory=list)  # In an order that the engine accepts.

    def add(self, *statements: str) -> None:
        self.statements += statements

    @property
    def is_mysql(self) -> bool:
        return self.engine in ("mariadb", "mysql")

    @property
    def anchor(self) -> Table:
        """The table that every schema has."""
        return self.tables["t0"]
