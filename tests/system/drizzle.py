"""varve migrates what the real `drizzle-kit export` prints. scripts/check-drizzle runs this."""

import os
import re
import unittest
from pathlib import Path
from string import Template

from bench.peers import Peers

from harness import Project, on_engines
from harness.databases import Database
from system.test_manual import DRIZZLE_GUIDE, Reader

PEERS = Peers(Path(os.environ["VARVE_TEST_PEERS"]))

SCHEMA = Template("""\
import { sql } from 'drizzle-orm'
import * as d from 'drizzle-orm/$core-core'

$types
export const users = d.${core}Table('users', {
  id: $key.primaryKey(),
  $name: $string.notNull().unique(),
  role: $role.notNull().default('reader'),
})

export const posts = d.${core}Table('posts', {
  id: $key.primaryKey(),
  author: $integer.notNull().references(() => users.id, { onDelete: 'cascade' }),
  likes: $integer.notNull().default(0),
  $more
}, table => [d.index('posts_likes').on(table.likes), d.check('no_dislikes', sql`$${table.likes} >= 0`)])

export const names = d.${core}View('names').as(query => query.select({ name: users.$name }).from(users))
""")

WORDS = {
    "sqlite": {
        "core": "sqlite",
        "types": "",
        "key": "d.integer()",
        "integer": "d.integer()",
        "string": "d.text()",
        "role": "d.text({ enum: ['reader', 'editor'] })",
    },
    "postgres": {
        "core": "pg",
        "types": "export const role = d.pgEnum('role', ['reader', 'editor'])",
        "key": "d.serial()",
        "integer": "d.integer()",
        "string": "d.varchar({ length: 80 })",
        "role": "role()",
    },
    "mysql": {
        "core": "mysql",
        "types": "",
        "key": "d.int().autoincrement()",
        "integer": "d.int()",
        "string": "d.varchar({ length: 80 })",
        "role": "d.mysqlEnum(['reader', 'editor'])",
    },
}

# For MySQL the export starts with these lines, which the engine's own client rejects.
PREAMBLE = re.compile(r"\AReading schema files:\n(?:.+\n)+")

SQLITE_COLUMNS_AND_KEYS = """\
SELECT t.name, c.* FROM sqlite_master t, pragma_table_xinfo(t.name) c WHERE t.name IN ('users', 'posts');
SELECT * FROM pragma_foreign_key_list('posts');
"""


def setUpModule() -> None:
    PEERS.install()


def add_drizzle(project: Project) -> None:
    (project.root / "node_modules").symlink_to(PEERS.folder / "node_modules")


def facts_of(database: Database) -> list[str]:
    """SQLite keeps columns and keys as they were typed, and varve types their clauses in another order."""
    if database.dialect != "sqlite":
        return database.catalog()
    others = [fact for fact in database.catalog() if not re.match(r"column\||.*\|foreign key ", fact)]
    return others + sorted(database.sql(SQLITE_COLUMNS_AND_KEYS))


class Guide(Reader):
    def test_guide(self) -> None:
        add_drizzle(self.project)
        self.follow(DRIZZLE_GUIDE)


class Exports(unittest.TestCase):
    def migrate_to(self, project: Project, name: str, more: str = "", *flags: str) -> None:
        dialect = project.db.dialect
        project.write("schema.ts", SCHEMA.substitute(WORDS[dialect], name=name, more=more))
        words = ["export", "--dialect", dialect.replace("postgres", "postgresql"), "--schema", "schema.ts"]
        export = project.finish(project.spawn([str(PEERS.drizzle_kit()), *words]))
        self.assertIn("CREATE TABLE", export.stdout, export)
        project.write("schema.sql", export.stdout)
        project.varve("generate", *flags)
        project.varve("migrate")
        project.varve("verify")

        direct = project.new_database()
        direct.native(PREAMBLE.sub("", export.stdout))
        self.assertEqual(facts_of(project.db), facts_of(direct))

    @on_engines()
    def test_history_builds_what_the_export_does(self, project: Project) -> None:
        add_drizzle(project)
        project.write("varve.toml", 'schema = "schema.sql"\n')
        self.migrate_to(project, "name")
        project.db.sql("INSERT INTO users (id, name) VALUES (1, 'Ada'); INSERT INTO posts VALUES (1, 1, 3)")
        self.migrate_to(project, "name", "body: d.text(),")
        self.migrate_to(project, "nickname", "body: d.text(),", "--rename", "users.name=nickname")
        self.assertEqual(project.db.sql("SELECT nickname FROM names"), ["Ada"])
        self.assertEqual(project.db.sql("SELECT likes FROM posts"), ["3"])
