"""A rehearsal on a server touches nothing else, and leaves nothing behind."""

import signal
import unittest

from harness import Project, on_engines
from system.sessions import wait_until

SERVERS = ("postgres", "mariadb", "mysql")
FIRST = "database/migrations/0000000001-first.sql"
MODEL = "export default defineModel({ name: 'Note', attributes: { body: { type: 'string' } } })\n"


class Scratch(unittest.TestCase):
    @on_engines(*SERVERS)
    def test_ctrl_c_drops_it(self, project: Project) -> None:
        postgres = project.engine == "postgres"
        marker = project.scratch.name
        project.write("app/Models/Note.ts", MODEL)
        project.write(FIRST, f"SELECT '{marker}', {'pg_sleep' if postgres else 'SLEEP'}(600);")
        sessions = "datname FROM pg_stat_activity WHERE query"
        databases = "datname FROM pg_database"
        if not postgres:
            sessions = "db FROM information_schema.processlist WHERE info"
            databases = "schema_name FROM information_schema.schemata"
        rehearsing = f"SELECT {sessions} LIKE 'SELECT ''{marker}%'"

        generate = project.start("generate")
        wait_until(lambda: project.db.sql(rehearsing), "the rehearsal has begun")
        (scratch,) = project.db.sql(rehearsing)
        self.assertIn(scratch, project.db.sql(f"SELECT {databases}"))
        generate.send_signal(signal.SIGINT)
        self.assertIn("error[cancelled]", project.finish(generate).stderr)
        self.assertNotIn(scratch, project.db.sql(f"SELECT {databases}"))

    @on_engines(*SERVERS)
    def test_a_statement_cannot_reach_the_real_database(self, project: Project) -> None:
        name = project.env["DB_DATABASE"]
        reach = f"ALTER DATABASE {name} CONNECTION LIMIT 9" if project.engine == "postgres" else f"USE {name}"
        project.write("app/Models/Note.ts", MODEL)
        project.write(FIRST, f"SELECT 1;\n{reach};\nCREATE TABLE stray (n INTEGER);")
        self.assertIn("first.sql:2: error[outside-scratch]", project.varve("generate", code=1).stderr)
        self.assertEqual(project.db.tables(), [])

    @on_engines(*SERVERS)
    def test_one_that_is_given_must_be_empty_and_not_the_target(self, project: Project) -> None:
        project.write("app/Models/Note.ts", MODEL)
        alias = project.db.url.replace("127.0.0.1", "localhost")
        self.assertIn("is the target", project.varve("generate", "--scratch-url", alias, code=1).stderr)

        scratch = project.new_database()
        scratch.sql("CREATE VIEW precious AS SELECT 1 AS n")
        self.assertIn("is not empty", project.varve("generate", "--scratch-url", scratch.url, code=1).stderr)
        scratch.sql("DROP VIEW precious")
        project.varve("generate", "--scratch-url", scratch.url)
        self.assertEqual(scratch.tables(), [])
