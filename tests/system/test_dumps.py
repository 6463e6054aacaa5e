"""What each engine's own tool dumps works, unedited, as a first migration."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import Database, Project, on_engines
from harness.databases import Server, Sqlite
from harness.project import require_same

DUMP = "database/migrations/0000000001-dump.sql"
MODEL = "export default defineModel({ name: 'Note', attributes: { body: { type: 'string' } } })\n"

# `bays` sorts before its parent, and a value holds all that could end a statement or a line.
TABLES = """
CREATE TABLE zones (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL DEFAULT 'none');
CREATE TABLE bays (id INTEGER PRIMARY KEY, zone_id INTEGER, FOREIGN KEY (zone_id) REFERENCES zones (id));
CREATE INDEX by_name ON zones (name);
CREATE VIEW all_bays AS SELECT b.id, z.name FROM bays b JOIN zones z ON z.id = b.zone_id;
INSERT INTO bays VALUES (1, NULL);
"""
OBJECTS = {
    "sqlite": """
        INSERT INTO zones VALUES (1, 'it''s; -- é\\' || char(13, 10) || '😀');
        CREATE TABLE counted (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO counted VALUES (7);
        CREATE VIRTUAL TABLE finder USING fts5(body); INSERT INTO finder VALUES ('tides');
        CREATE TRIGGER tidy AFTER DELETE ON zones BEGIN DELETE FROM bays WHERE zone_id = old.id; END;
        INSERT INTO bays VALUES (2, 99);
        ANALYZE;""",
    "postgres": """
        INSERT INTO zones VALUES (1, E'it''s; -- é\\\\\\r\\n😀');
        CREATE EXTENSION citext; CREATE SCHEMA audit; CREATE TYPE mood AS ENUM ('calm');
        CREATE TABLE audit.zones (id serial, m mood, at timestamptz DEFAULT '2024-01-01 00:00Z', c citext)
          PARTITION BY RANGE (id);
        CREATE TABLE audit.early PARTITION OF audit.zones DEFAULT;
        INSERT INTO audit.zones (m) VALUES ('calm');
        CREATE TABLE parts (n integer PRIMARY KEY) PARTITION BY HASH (n);
        CREATE TABLE part PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        SELECT lo_from_bytea(0, 'a');
        CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN OLD; END $$;
        CREATE TRIGGER tidy AFTER DELETE ON zones FOR EACH ROW EXECUTE FUNCTION tidy();
        CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM bays; CREATE INDEX ON totals (count);
        COMMENT ON TABLE zones IS 'a;b'; GRANT SELECT ON zones TO PUBLIC;""",
    "mysql": """
        INSERT INTO zones VALUES (1, 'it''s; -- é\\\\\\r\\n😀');
        CREATE TABLE plain (n INTEGER) ENGINE=MyISAM; INSERT INTO plain VALUES (1);
        CREATE TRIGGER shout BEFORE UPDATE ON zones FOR EACH ROW SET NEW.name = upper(NEW.name);
        CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM plain;
        SET sql_mode = 'NO_BACKSLASH_ESCAPES';
        DELIMITER //
        CREATE PROCEDURE paths() BEGIN SELECT 'C:\\'; SELECT 2; END//""",
}
NAME_IN_HEX = {"sqlite": "hex(name)", "postgres": "upper(encode(convert_to(name, 'UTF8'), 'hex'))"}


def dump_of(database: Database, engine: str, *flags: str) -> bytes:
    """VARVE_TEST_<ENGINE>_DUMP names another version of the tool."""
    program = os.environ.get(f"VARVE_TEST_{engine.upper()}_DUMP")
    if isinstance(database, Sqlite):
        command = [program or "sqlite3", str(database.path), ".dump"]
    elif isinstance(database, Server) and engine == "postgres":
        command = [program or str(Path(database.client()[0]).with_name("pg_dump")), *flags, database.url]
    else:
        assert isinstance(database, Server)
        address = ["-h", database.host, "-P", database.port, "-u", database.user, database.name]
        command = [
            program or "mariadb-dump",
            "--no-defaults",
            "--default-character-set=utf8mb4",
            *flags,
            *address,
        ]
    return subprocess.run(command, check=True, capture_output=True).stdout


class Dumps(unittest.TestCase):
    def assert_adopts(self, project: Project, *flags: str) -> None:
        source = project.new_database()
        source.native(TABLES + OBJECTS[source.dialect])
        project.write(DUMP, dump_of(source, project.engine, *flags))
        project.write("app/Models/Note.ts", MODEL)
        for command in ("generate", "migrate", "verify"):
            project.varve(command)
        self.assertNotRegex(project.varve("status", "--check").stdout, "not judged|extra")
        project.varve("status", "--check", env={"APP_ENV": "production"})
        project.varve("fresh", "--force")
        names = project.db.sql(f"SELECT {NAME_IN_HEX.get(project.engine, 'hex(name)')} FROM zones")
        self.assertEqual(names, ["it's; -- é\\\r\n😀".encode().hex().upper()])
        left_out = ("procedure|", "event|") if "--routines" not in flags else ()
        require_same(
            [fact for fact in project.db.catalog() if "|notes" not in fact],
            [fact for fact in source.catalog() if not fact.startswith(left_out)],
            "the dump did not restore its database",
        )

    @on_engines("sqlite", "postgres")
    def test_as_it_comes(self, project: Project) -> None:
        self.assert_adopts(project)

    @on_engines("postgres")
    def test_with_inserts(self, project: Project) -> None:
        self.assert_adopts(project, "--inserts", "--clean", "--if-exists")

    @on_engines("mariadb", "mysql")
    def test_with_routines(self, project: Project) -> None:
        # MariaDB's tool asks a MySQL server for routines in a way that it does not know.
        foreign = project.engine == "mysql" and "VARVE_TEST_MYSQL_DUMP" not in os.environ
        self.assert_adopts(project, *([] if foreign else ["--routines", "--events"]))

    @on_engines()
    def test_one_that_holds_the_ledger_is_refused(self, project: Project) -> None:
        project.write("database/migrations/0000000000-log.sql", "CREATE TABLE log (n INTEGER);")
        project.varve("migrate")
        flags = ["--clean", "--if-exists"] if project.engine == "postgres" else []
        project.write(DUMP, dump_of(project.db, project.engine, *flags))
        for command in (["migrate"], ["migrate", "--dry-run"], ["verify"], ["fresh", "--force"]):
            project.refused("overwrites-ledger", *command)
        self.assertEqual(project.ledger(), ["0000000000-log.sql"])
