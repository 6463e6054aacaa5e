"""A small application as a value: its tables with their rows, and the models and SQL that say the same."""

import json
from dataclasses import dataclass, field

Value = int | str | None


def literal(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


@dataclass
class Column:
    """It carries its own index, check and key, so that they follow a rename and go with a drop."""

    name: str
    type: str
    values: list[Value]  # One for each row.
    required: bool = False
    default: Value = None
    width: int = 40  # Of a string.
    precision: int = 10  # Of a decimal.
    members: list[str] = field(default_factory=list)  # Of an enum.
    unique: bool = False
    index: str | None = None  # The name of a plain index.
    partial_index: str | None = None  # The name of a unique index of the values above zero.
    check: str | None = None  # The name of a check that no value is below zero.
    parent: str | None = None  # The model that a foreign key refers to.
    hints: dict[str, object] = field(default_factory=dict)


@dataclass
class Table:
    model: str | None  # None if a hand-written file made the table.
    name: str
    columns: list[Column]
    key: list[str] = field(default_factory=lambda: ["id"])
    hints: dict[str, object] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def size(self) -> int:
        return len(self.columns[0].values)

    def attributes(self) -> list[Column]:
        return [column for column in self.columns if column.name != "id"]

    def insert_sql(self) -> str:
        """The engine numbers the rows, so that its counter moves as it does in use."""
        columns = self.attributes()
        rows = (", ".join(map(literal, row)) for row in zip(*(c.values for c in columns), strict=True))
        return f"INSERT INTO {self.name} ({', '.join(c.name for c in columns)}) VALUES ({'), ('.join(rows)})"

    def select_sql(self) -> str:
        return f"SELECT '{self.name}', {', '.join(c.name for c in self.columns)} FROM {self.name}"

    def rows(self) -> list[str]:
        """What a client prints for `select_sql`."""
        texts = (["NULL" if value is None else str(value) for value in c.values] for c in self.columns)
        return ["|".join([self.name, *row]) for row in zip(*texts, strict=True)]


@dataclass
class Application:
    tables: list[Table]

    def table(self, model: str | None) -> Table:
        return next(table for table in self.tables if table.model == model)

    def rows(self) -> list[str]:
        return sorted(row for table in self.tables for row in table.rows())

    def models(self) -> dict[str, str]:
        """The text of each model file, by its name."""
        return {
            f"{table.model}.ts": f"export default defineModel({self._model(table)})\n"
            for table in self.tables
            if table.model
        }

    def _model(self, table: Table) -> str:
        columns = table.attributes()
        indexes: list[object] = [{"name": c.index, "columns": [c.name]} for c in columns if c.index]
        indexes += [
            {"name": c.partial_index, "columns": [c.name], "unique": True, "where": f"{c.name} > 0"}
            for c in columns
            if c.partial_index
        ]
        checks = [{"name": c.check, "expression": f"{c.name} >= 0"} for c in columns if c.check]
        keys = {"name": table.model, "table": table.name, "indexes": indexes, "checks": checks} | table.hints
        if table.key != ["id"]:
            keys["primaryKey"] = table.key
        attributes = "".join(f"\n  {c.name}: {self._attribute(c)}," for c in columns)
        return f"{{ {_members(keys)}, attributes: {{{attributes}\n}} }}"

    def _attribute(self, column: Column) -> str:
        keys = {"required": column.required, "unique": column.unique} | column.hints
        if column.default is not None:
            keys["default"] = column.default
        if column.name.endswith("_id"):
            keys["foreignKey"] = {"table": self.table(column.parent).name} if column.parent else False
        if column.type == "decimal":
            keys |= {"precision": column.precision, "scale": 2}
        rule = {"string": f"string().max({column.width})", "enum": f"enum({json.dumps(column.members)})"}
        if column.type in rule:
            return f"{{ {_members(keys)}, validation: {{ rule: schema.{rule[column.type]} }} }}"
        return f"{{ {_members(keys)}, type: '{column.type}' }}"


def _members(keys: dict[str, object]) -> str:
    return ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())
