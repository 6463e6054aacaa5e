"""A database that was changed by hand loses nothing to a generated file, and is stopped by nothing else."""

import json
import unittest
from dataclasses import dataclass
from typing import Any

from harness import ENGINES, Project, on_engines
from harness.databases import name_database
from system.test_resuming import cut_at

MYSQL = ("mariadb", "mysql")
SERVERS = ("postgres", *MYSQL)
POSTGRES = ("postgres",)
SQLITE = ("sqlite",)
CODE = "unexpected-definition"
TYPES = {"a": "type: 'integer'", "b": "type: 'string'"}
LABELS = "validation: { rule: schema.enum(['x', 'y']) }"

# A change of a model: its attributes before and after, and any other keys before and after.
Change = tuple[Any, ...]
Engines = tuple[str, ...]
WIDEN: Change = ({}, {"a": "type: 'bigint'"})
WIDEN_DEFAULTED = ({"a": "type: 'integer', default: 1"}, {"a": "type: 'bigint', default: 1"})
SET_DEFAULT: Change = ({}, {"a": "type: 'integer', default: 1"})
REQUIRE: Change = ({}, {"b": "type: 'string', required: true"})
BACKFILL: Change = ({}, {"c": "type: 'integer', required: true, backfill: '1'"})
DROP_COLUMN: Change = ({}, {"b": None})
DROP_TABLE: Change = ({}, None)
RENAME_COLUMN: Change = ({}, {"b": None, "c": "type: 'string', renamedFrom: 'b'"})
ADD_VALUE = ({"b": LABELS}, {"b": LABELS.replace("'y'", "'y', 'z'")})
REMOVE_VALUE = ({"b": LABELS}, {"b": LABELS.replace(", 'y'", "")})
MOVE_VALUE = ({"b": LABELS}, {"b": LABELS.replace("'y'", "'z'") + ", renamedValues: { y: 'z' }"})
DROP_INDEX: Change = ({}, {}, "indexes: [{ name: 'i', columns: ['a'], unique: true }],", "")
DROP_CHECK: Change = ({}, {}, "checks: [{ name: 'c', expression: 'a > 0' }],", "")


@dataclass
class Case:
    """`@` stands for the case's own table. A harmless difference has no subject, and needs no undoing."""

    engines: Engines
    change: Change
    by_hand: str
    subject: str = ""
    undo: str = ""
    history: str = ""


def retyped(engines: Engines, change: Change, column: str, by_hand: str, back: str) -> Case:
    verb = f"ALTER {column} TYPE" if engines == POSTGRES else f"MODIFY {column}"
    return Case(
        engines, change, f"ALTER TABLE @ {verb} {by_hand}", f"@.{column}", f"ALTER TABLE @ {verb} {back}"
    )


def rewritten(change: Change, old: str, new: str, subject: str, history: str = "") -> Case:
    """SQLite has no ALTER for these."""
    edit = "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '{}', '{}')"
    edit += " WHERE tbl_name = '@'"
    return Case(SQLITE, change, edit.format(old, new), subject, edit.format(new, old), history)


def extra_index(engines: Engines, change: Change, definition: str = "INDEX @_h ON @ (a, b)") -> Case:
    return Case(
        engines, change, f"CREATE {definition}", "@.@_h", "DROP INDEX @_h" + " ON @" * (engines == MYSQL)
    )


def extra_view(engines: Engines, change: Change, query: str = "SELECT a, b FROM @") -> Case:
    return Case(engines, change, f"CREATE VIEW @_v AS {query}", "@_v", "DROP VIEW @_v")


def plpgsql_trigger(body: str) -> str:
    return (
        f"CREATE FUNCTION @_f() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; RETURN NEW; END$$;"
        "CREATE TRIGGER @_g BEFORE INSERT ON @ FOR EACH ROW EXECUTE FUNCTION @_f()"
    )


VIEW = "CREATE VIEW @_v AS SELECT a FROM @ WHERE a > 0 AND (b = 'x' OR b = 'y')"
REPLACED = VIEW.replace("CREATE", "CREATE OR REPLACE")
MYSQL_TRIGGER = "CREATE TRIGGER @_g BEFORE INSERT ON @ FOR EACH ROW SET NEW.{0} = NEW.{0}"
SQLITE_TRIGGER = "CREATE TRIGGER @_g AFTER INSERT ON @ BEGIN SELECT NEW.b, 1; END"
CHILD = "CREATE TABLE @_c (p {}, CONSTRAINT @_k FOREIGN KEY (p) REFERENCES @ ({}))"

# fmt: off
HARMFUL = [
    retyped(POSTGRES, WIDEN, "a", "numeric(12,4)", "integer"),
    retyped(POSTGRES, DROP_COLUMN, "b", "text", "varchar(255)"),
    retyped(POSTGRES, ({}, {"b": "type: 'text'"}), "b", 'varchar(255) COLLATE "C"', "varchar(255)"),
    retyped(MYSQL, SET_DEFAULT, "a", "decimal(12,4)", "integer"),
    retyped(MYSQL, WIDEN, "a", "integer DEFAULT 5", "integer"),
    retyped(MYSQL, WIDEN, "a", "integer NOT NULL", "integer"),
    retyped(MYSQL, WIDEN, "a", "integer unsigned", "integer"),
    retyped(MYSQL, WIDEN, "a", "integer COMMENT 'grams'", "integer"),
    retyped(MYSQL, REQUIRE, "b", "varchar(255) COLLATE utf8mb4_bin", "varchar(255)"),
    retyped(MYSQL, ADD_VALUE, "b", "enum('x', 'y', 'w')", "enum('x', 'y')"),
    retyped(MYSQL, ({"a": "type: 'datetime'"}, {"a": "type: 'datetime', required: true"}), "a",
            "datetime ON UPDATE CURRENT_TIMESTAMP", "datetime"),
    retyped(MYSQL, ({"a": "type: 'datetime'"}, {"a": "type: 'datetime'", **BACKFILL[1]}), "a",
            "datetime ON UPDATE CURRENT_TIMESTAMP", "datetime"),
    retyped(("mariadb",), WIDEN, "a", "integer CHECK (a > 0)", "integer"),
    Case(SERVERS, WIDEN_DEFAULTED, "ALTER TABLE @ ALTER a SET DEFAULT 5", "@.a",
         "ALTER TABLE @ ALTER a SET DEFAULT 1"),
    Case(POSTGRES, WIDEN_DEFAULTED, "ALTER TABLE @ ALTER a DROP DEFAULT", "@.a",
         "ALTER TABLE @ ALTER a SET DEFAULT 1"),
    Case(POSTGRES, SET_DEFAULT, "ALTER TABLE @ ALTER a SET DEFAULT 5", "@.a",
         "ALTER TABLE @ ALTER a DROP DEFAULT"),
    Case(POSTGRES, REMOVE_VALUE, "ALTER TYPE @_b_type RENAME VALUE 'y' TO 'w'", "@.b",
         "ALTER TYPE @_b_type RENAME VALUE 'w' TO 'y'"),
    Case(POSTGRES, MOVE_VALUE, "CREATE TABLE @_c (p @_b_type)", "@_c.p", "DROP TABLE @_c"),
    Case(POSTGRES, REMOVE_VALUE, "DROP INDEX @_h; CREATE INDEX @_h ON @ (a) WHERE b <> 'x'", "@.@_h",
         "DROP INDEX @_h; CREATE INDEX @_h ON @ (a) WHERE b = 'x'",
         "CREATE INDEX @_h ON @ (a) WHERE b = 'x'"),
    rewritten(REQUIRE, '"a" INTEGER', '"a" BLOB', "@.a"),
    rewritten(REQUIRE, '"a" INTEGER', '"a" INTEGER DEFAULT 5', "@.a"),
    rewritten(REQUIRE, '"a" INTEGER', '"a" INTEGER COLLATE NOCASE', "@.a"),
    rewritten(REQUIRE, '"a" INTEGER', '"a" INTEGER CHECK (a > 0)', "@"),
    rewritten(REQUIRE, '"a" INTEGER', '"a" INTEGER REFERENCES elsewhere (id)', "@"),
    rewritten(REQUIRE, "NEW.b, 1", "NEW.b, 2", "@.@_g", SQLITE_TRIGGER),
    rewritten(REQUIRE, "a > 0", "a > 1", "@.@_h", "CREATE INDEX @_h ON @ (a) WHERE a > 0"),
    Case(SQLITE, REQUIRE, "DROP TRIGGER @_g", "@.@_g", SQLITE_TRIGGER, SQLITE_TRIGGER),
    Case(SQLITE, REQUIRE, SQLITE_TRIGGER, "@.@_g", "DROP TRIGGER @_g"),
    Case(SQLITE, REQUIRE, "ALTER TABLE @ ADD h text", "@.h", "ALTER TABLE @ DROP h"),
    extra_index(SQLITE, REQUIRE),

    # What uses a column that goes.
    extra_index(SQLITE + POSTGRES, DROP_COLUMN),
    extra_index(MYSQL, DROP_COLUMN, "UNIQUE INDEX @_h ON @ (a, b)"),
    extra_index(POSTGRES, DROP_COLUMN, "INDEX @_h ON @ (a) INCLUDE (b)"),
    extra_view(ENGINES, DROP_COLUMN),
    Case(SERVERS, DROP_COLUMN, "ALTER TABLE @ ADD CONSTRAINT @_h CHECK (a > 0 OR b = '')", "@.@_h",
         "ALTER TABLE @ DROP CONSTRAINT @_h"),
    Case(SERVERS, DROP_COLUMN, "ALTER TABLE @ ADD h integer GENERATED ALWAYS AS (length(b)) STORED", "@.h",
         "ALTER TABLE @ DROP h"),
    Case(POSTGRES, DROP_COLUMN, "CREATE STATISTICS @_s ON a, b FROM @", "@.@_s", "DROP STATISTICS @_s"),
    Case(POSTGRES, DROP_COLUMN, plpgsql_trigger("NEW.b := ''"), "@.@_g", "DROP FUNCTION @_f CASCADE"),
    Case(MYSQL, DROP_COLUMN, MYSQL_TRIGGER.format("b"), "@.@_g", "DROP TRIGGER @_g"),
    Case(SQLITE, DROP_COLUMN, SQLITE_TRIGGER, "@.@_g", "DROP TRIGGER @_g"),
    Case(MYSQL, DROP_COLUMN, "CREATE PROCEDURE @_p() SELECT b FROM @", "@_p", "DROP PROCEDURE @_p"),

    # What uses a name or a value that changes.
    extra_view(MYSQL, RENAME_COLUMN),
    Case(MYSQL, RENAME_COLUMN, MYSQL_TRIGGER.format("b"), "@.@_g", "DROP TRIGGER @_g"),
    Case(POSTGRES, RENAME_COLUMN, plpgsql_trigger("NEW.b := ''"), "@.@_g", "DROP FUNCTION @_f CASCADE"),
    extra_view(SQLITE + MYSQL, MOVE_VALUE, "SELECT a FROM @ WHERE b = 'y'"),

    # What is dropped.
    Case(ENGINES, DROP_TABLE, "ALTER TABLE @ ADD h text", "@.h", "ALTER TABLE @ DROP h"),
    extra_view(ENGINES, DROP_TABLE),
    Case(ENGINES, DROP_TABLE, CHILD.format("bigint", "id"), "@_c.@_k", "DROP TABLE @_c"),
    Case(ENGINES, DROP_INDEX, CHILD.format("integer", "a"), "@_c.@_k", "DROP TABLE @_c"),
    Case(SQLITE + POSTGRES, DROP_INDEX, "DROP INDEX @_i; CREATE UNIQUE INDEX @_i ON @ (a, b)", "@.@_i",
         "DROP INDEX @_i; CREATE UNIQUE INDEX @_i ON @ (a)"),
    Case(MYSQL, DROP_INDEX, "DROP INDEX @_i ON @", "@.@_i", "CREATE UNIQUE INDEX @_i ON @ (a)"),
    Case(SERVERS, DROP_CHECK,
         "ALTER TABLE @ DROP CONSTRAINT @_c; ALTER TABLE @ ADD CONSTRAINT @_c CHECK (a >= 0)", "@.@_c",
         "ALTER TABLE @ DROP CONSTRAINT @_c; ALTER TABLE @ ADD CONSTRAINT @_c CHECK (a > 0)"),

    # What PostgreSQL makes again around a change of type.
    extra_view(POSTGRES, WIDEN),
    Case(POSTGRES, WIDEN, REPLACED.replace("0 AND (b = 'x'", "0 AND b = 'x'")[:-1], "@_v", REPLACED, VIEW),
    Case(POSTGRES, WIDEN, "ALTER VIEW @_v SET (security_barrier)", "@_v", REPLACED, VIEW),
    Case(POSTGRES, WIDEN, "DROP VIEW @_v", "@_v", VIEW, VIEW),
    Case(POSTGRES, WIDEN, "CREATE VIEW @_w AS SELECT * FROM @_v", "@_w", "DROP VIEW @_w", VIEW),
    Case(POSTGRES, WIDEN, "COMMENT ON VIEW @_v IS 'new'", "comment", "COMMENT ON VIEW @_v IS NULL", VIEW),
]

HARMLESS = [
    Case(SERVERS, WIDEN, "ALTER TABLE @ ADD h text; CREATE INDEX @_h ON @ (a, b)"),
    Case(SERVERS, WIDEN,
         "ALTER TABLE @ ADD CONSTRAINT @_h CHECK (a > 0); ALTER TABLE @ ALTER b SET DEFAULT 'x'"),
    Case(POSTGRES, WIDEN,
         "ALTER TABLE @ ALTER a SET DEFAULT 5, ALTER a SET NOT NULL; COMMENT ON COLUMN @.a IS 'x'"),
    Case(POSTGRES, WIDEN, "ALTER TABLE @ ALTER a TYPE bigint"),
    Case(MYSQL, WIDEN, "ALTER TABLE @ MODIFY a bigint"),
    Case(POSTGRES, WIDEN, "GRANT SELECT ON @_v TO PUBLIC", history=VIEW),
    Case(POSTGRES, SET_DEFAULT, "ALTER TABLE @ ALTER a TYPE numeric(12,4)"),
    Case(POSTGRES, ADD_VALUE, "ALTER TYPE @_b_type ADD VALUE 'w'; CREATE TABLE @_c (p @_b_type)"),
    Case(POSTGRES, DROP_TABLE, "GRANT SELECT ON @ TO PUBLIC"),
    Case(ENGINES, REQUIRE, "CREATE VIEW @_v AS SELECT a, b FROM @"),
    Case(ENGINES, DROP_COLUMN, "ALTER TABLE @ ADD h text; CREATE INDEX @_h ON @ (a)"),
    Case(ENGINES, DROP_COLUMN,
         "CREATE TABLE @_c (b text); CREATE VIEW @_v AS SELECT t.a, c.b FROM @ t, @_c c"),
    Case(MYSQL, DROP_COLUMN, MYSQL_TRIGGER.format("a")),
    Case(POSTGRES, DROP_COLUMN, plpgsql_trigger("NEW.a := 1")),
    Case(SQLITE + POSTGRES, RENAME_COLUMN,
         "CREATE VIEW @_v AS SELECT b FROM @; CREATE INDEX @_h ON @ (a, b)"),
    Case(POSTGRES, MOVE_VALUE, "CREATE VIEW @_v AS SELECT a FROM @ WHERE b = 'y'"),
]
# fmt: on


def write_model(project: Project, table: str, attributes: dict[str, Any] | None, keys: str = "") -> None:
    path = f"app/Models/{table.title()}.ts"
    if attributes is None:
        (project.root / path).unlink()
        return
    listed = ", ".join(f"{name}: {{ {text} }}" for name, text in (TYPES | attributes).items() if text)
    project.write(
        path,
        "import { schema } from '@stacksjs/validation'\n"
        f"export default defineModel({{ name: '{table.title()}', table: '{table}', {keys}"
        f" attributes: {{ {listed} }} }})",
    )


def prepare(project: Project, cases: list[Case]) -> dict[str, Case]:
    """Gives each case a table, with its difference and a pending file. Returns the cases by their tables."""
    tables = {f"t{n:02}": case for n, case in enumerate(cases) if project.engine in case.engines}
    for table, case in tables.items():
        write_model(project, table, case.change[0], *case.change[2:3])
    project.varve("generate")
    history = "".join(
        f"{case.history};\n".replace("@", table) for table, case in tables.items() if case.history
    )
    project.write("database/migrations/0000000500-by-hand.sql", history or "SELECT 1;")
    project.varve("migrate")
    for table, case in tables.items():
        write_model(project, table, case.change[1], *case.change[3:])
    project.db.native("".join(f"{case.by_hand};\n".replace("@", table) for table, case in tables.items()))
    project.varve("generate", "--force")
    return tables


class LiveDefinitions(unittest.TestCase):
    @on_engines(*ENGINES)
    def test_each_harmful_difference_stops_until_it_is_undone(self, project: Project) -> None:
        waiting = prepare(project, HARMFUL)
        before = project.db.catalog()
        project.refused(CODE, "migrate", "--dry-run")
        project.refused(CODE, "migrate")
        self.assertEqual(project.db.catalog(), before)
        while waiting:
            outcome = project.run("migrate", "--json")
            self.assertEqual(outcome.errors, {CODE}, f"nothing stopped for {waiting}\n{outcome}")
            undone = {}
            for error in json.loads(outcome.stdout)["errors"]:
                table = next(name for name in waiting if name in error["message"])
                self.assertIn(f" {waiting[table].subject.replace('@', table)} ", error["message"])
                undone[table] = waiting[table].undo
            project.db.native("".join(f"{undo};\n".replace("@", table) for table, undo in undone.items()))
            waiting = {table: case for table, case in waiting.items() if table not in undone}
        project.varve("migrate")
        project.replays()

    @on_engines(*ENGINES)
    def test_a_harmless_difference_stops_nothing(self, project: Project) -> None:
        prepare(project, HARMLESS)
        self.assertNotIn(CODE, project.varve("migrate", "--dry-run").stderr)
        project.varve("migrate")
        self.assertEqual(project.ledger(), project.migrations())

    @on_engines(*MYSQL)
    def test_a_file_that_goes_on_is_checked_again(self, project: Project) -> None:
        write_model(project, "t", {})
        project.varve("generate")
        project.varve("migrate")
        project.db.sql("INSERT INTO t (a) VALUES (1)")
        write_model(
            project,
            "t",
            {"a": None, "b": None, "c": "type: 'text', required: true, backfill: \"'x'\", renamedFrom: 'b'"},
        )
        project.varve("generate", "--force")
        cut_at(project, "DROP COLUMN", "before", "migrate")
        project.db.native(
            "CREATE UNIQUE INDEX by_hand ON t (a, id); ALTER TABLE t MODIFY c text COMMENT 'mine'"
        )
        complaint = project.refused(CODE, "migrate").stderr
        self.assertIn("index t.by_hand", complaint)
        self.assertIn("COMMENT 'mine'", complaint)
        project.db.native("DROP INDEX by_hand ON t; ALTER TABLE t MODIFY c text")
        project.varve("migrate")
        self.assertEqual(project.db.sql("SELECT c FROM t"), ["x"])

    @on_engines(*MYSQL)
    def test_mysql_and_mariadb_run_each_other_s_files(self, project: Project) -> None:
        attributes = {
            "a": "type: 'boolean', default: true",
            "b": "type: 'json', default: '{}'",
            "c": "type: 'text', default: \"it's\"",
            "d": "type: 'datetime', default: 'CURRENT_TIMESTAMP'",
            "e": "type: 'decimal', default: -1",
            "f": "type: 'string', unique: true",
        }
        keys = (
            "checks: [{ name: 'c',"
            " expression: \"NOT a OR (length(lower(f)) % 2 > -1 AND f NOT LIKE 'x%')\" }],"
            "indexes: [{ name: 'i', columns: [{ expression: 'lower(f)' }], unique: true,"
            " where: 'a AND d IS NULL' }],"
        )
        for table in ("kept", "dropped"):
            write_model(project, table, attributes, keys)
        project.varve("generate")
        project.write(
            "database/migrations/0000000500-by-hand.sql", "ALTER TABLE dropped ADD n int CHECK (n > 0);"
        )
        write_model(project, "dropped", None)
        project.varve("generate", "--force")
        write_model(project, "kept", {name: f"{text}, required: true" for name, text in attributes.items()})
        project.varve("generate", "--force")
        other = name_database("mysql" if project.engine == "mariadb" else "mariadb", project.scratch)
        other.create()
        self.addCleanup(other.drop)
        project.use(other)
        project.varve("migrate", "--to", "0000000500")
        project.varve("migrate")
        project.varve("rollback", "--force", "--steps", str(len(project.migrations()) - 4))
