"""The tables of bench.workload, as a schema in SQL and as Drizzle's TypeScript, with a file for each."""

import random
from pathlib import Path
from string import Template

SQL = Template("""\
CREATE TABLE $table (
  id INTEGER PRIMARY KEY NOT NULL,
  recipient TEXT NOT NULL,
  barcode TEXT NOT NULL,
  instructions TEXT,
  stage TEXT NOT NULL DEFAULT 'booked',
  pieces INTEGER NOT NULL DEFAULT 1,
  weight REAL,
  needs_signature INTEGER NOT NULL DEFAULT 0,
  created_at TEXT NOT NULL,
$keys  updated_at TEXT
);
CREATE INDEX ${table}_stage_age ON $table (stage, created_at);
CREATE UNIQUE INDEX ${table}_label ON $table (barcode, recipient);
""")

DRIZZLE = Template("""\
import { index, integer, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core'
$imports
export const $table = sqliteTable('$table', {
  id: integer().primaryKey(),
  recipient: text().notNull(),
  barcode: text().notNull(),
  instructions: text(),
  stage: text().notNull().default('booked'),
  pieces: integer().notNull().default(1),
  weight: real(),
  needs_signature: integer().notNull().default(0),
  created_at: text().notNull(),
$keys  updated_at: text(),
}, table => [
  index('${table}_stage_age').on(table.stage, table.created_at),
  uniqueIndex('${table}_label').on(table.barcode, table.recipient),
])
""")


def _table(number: int) -> str:
    return f"consignments_{number:05d}"


def _earlier_parents(number: int) -> dict[str, str]:
    chance = random.Random(number)
    return {key: _table(chance.randrange(number)) for key in ("batch_id", "origin_id") if number}


def _start_sql(project: Path) -> None:
    (project / "schema").mkdir(parents=True)
    (project / "varve.toml").write_text('schema = "schema"\n')


def _write_table(project: Path, number: int, parents: dict[str, str]) -> None:
    keys = "".join(
        f"  {key} INTEGER REFERENCES {parent} (id) ON DELETE CASCADE,\n" for key, parent in parents.items()
    )
    (project / f"schema/{_table(number)}.sql").write_text(SQL.substitute(table=_table(number), keys=keys))


def write_sql(project: Path, tables: int) -> None:
    _start_sql(project)
    for number in range(tables):
        _write_table(project, number, _earlier_parents(number))


def write_sql_in_worst_order(project: Path, tables: int) -> None:
    """Each table refers to the next, so a pass over the files in their order could make only one."""
    _start_sql(project)
    for number in range(tables):
        _write_table(project, number, {"batch_id": _table(number + 1)} if number + 1 < tables else {})


def write_drizzle(project: Path, tables: int) -> None:
    (project / "schema").mkdir(parents=True)
    for number in range(tables):
        parents = _earlier_parents(number)
        imports = "".join(f"import {{ {name} }} from './{name}'\n" for name in sorted({*parents.values()}))
        keys = "".join(
            f"  {key}: integer().references(() => {parent}.id, {{ onDelete: 'cascade' }}),\n"
            for key, parent in parents.items()
        )
        text = DRIZZLE.substitute(table=_table(number), imports=imports, keys=keys)
        (project / f"schema/{_table(number)}.ts").write_text(text)


def add_sql_column(project: Path, name: str) -> None:
    file = project / f"schema/{_table(0)}.sql"
    file.write_text(file.read_text().replace("\n);", f",\n  {name} TEXT\n);"))


def add_drizzle_column(project: Path, name: str) -> None:
    file = project / f"schema/{_table(0)}.ts"
    file.write_text(file.read_text().replace("}, table =>", f"  {name}: text(),\n}}, table =>"))
