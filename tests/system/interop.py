"""varve and Stacks' runner, bun-query-builder, take turns on one database. scripts/interop runs this."""

import os
import subprocess
import unittest
from pathlib import Path

from bench.peers import Peers

from harness import Project, on_engines

PEERS = Peers(Path(os.environ["VARVE_TEST_PEERS"]))

APPLY = """\
import * as builder from 'bun-query-builder'

const { DB_CONNECTION: dialect, DB_DATABASE_PATH: file, URL: url } = process.env
builder.setConfig({ dialect, database: dialect === 'sqlite' ? { database: file } : { url }, verbose: false })
await builder.executeMigration()
process.exit(0)
"""

MODEL = """\
export default defineModel({{ name: 'Note', attributes: {{ body: {{ type: 'string' }}, {more} }} }})
"""

LEDGER_SHAPE = {
    "sqlite": "SELECT * FROM pragma_table_info('migrations'); "
    "SELECT \"unique\", origin FROM pragma_index_list('migrations')",
    "postgres": "SELECT column_name, data_type, character_maximum_length, is_nullable, column_default "
    "FROM information_schema.columns WHERE table_name = 'migrations' ORDER BY ordinal_position; "
    "SELECT indexdef FROM pg_indexes WHERE tablename = 'migrations' ORDER BY 1",
    "mysql": "SELECT column_name, column_type, is_nullable, column_default, column_key, extra "
    "FROM information_schema.columns WHERE table_schema = database() AND table_name = 'migrations' "
    "ORDER BY ordinal_position",
}


def setUpModule() -> None:
    PEERS.install()
    (PEERS.folder / "apply.ts").write_text(APPLY)


def by_varve(project: Project) -> None:
    project.varve("migrate")


def by_builder(project: Project) -> None:
    command = [str(PEERS.bun()), "--no-install", str(PEERS.folder / "apply.ts")]
    environment = project.env | {"URL": project.db.url}
    subprocess.run(command, cwd=project.root, env=environment, check=True, stdout=subprocess.DEVNULL)


class TakingTurns(unittest.TestCase):
    def take_turns(self, project: Project, *, builder_first: bool) -> None:
        turns = [by_builder, by_varve] if builder_first else [by_varve, by_builder]
        # The third and fourth make SQLite rebuild the table.
        columns = ["", "n: { type: 'integer' }", "n: { type: 'integer', default: 5 }"]
        columns += ["n: { type: 'integer', default: 6 }"]
        for count, more in enumerate(columns, 1):
            project.write("app/Models/Note.ts", MODEL.format(more=more))
            project.varve("generate", "--force")
            seed = project.varve("new", f"seed-{count}").stdout.strip()
            project.write(seed, f"INSERT INTO notes (body) VALUES ('{count}');\n")
            files = project.tree("*.sql")
            for migrate in turns:
                migrate(project)
                self.assertEqual(project.ledger(), project.migrations())
                self.assertEqual(project.db.sql("SELECT count(*) FROM notes"), [str(count)])
            self.assertEqual(project.tree("*.sql"), files)
            turns.reverse()
        project.replays()
        project.varve("status", "--check")

    @on_engines()
    def test_builder_first(self, project: Project) -> None:
        self.take_turns(project, builder_first=True)

    @on_engines()
    def test_varve_first(self, project: Project) -> None:
        self.take_turns(project, builder_first=False)

    @on_engines()
    def test_both_make_the_same_ledger(self, project: Project) -> None:
        project.write("database/migrations/0000000001-log.sql", "CREATE TABLE log (n INTEGER);\n")
        shapes = []
        for migrate in (by_builder, by_varve):
            project.use(project.new_database())
            migrate(project)
            shapes.append(project.db.sql(LEDGER_SHAPE[project.db.dialect]))
        self.assertEqual(shapes[0], shapes[1])
