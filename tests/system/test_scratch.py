"""A rehearsal on a server touches nothing else, and leaves nothing behind."""

import signal
import unittest

from harness import Project, on_engines, settings
from harness.databases import name_database
from system.sessions import wait_until

SERVERS = ("postgres", "mariadb", "mysql")
FIRST = "database/migrations/0000000001-first.sql"
SECOND = "database/migrations/0000000002-second.sql"
MYSQL_SESSIONS = "db FROM information_schema.processlist WHERE info"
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
            sessions = MYSQL_SESSIONS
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
        self.assertIn("first.sql:2: error", project.refused("outside-scratch", "generate").stderr)
        self.assertEqual(project.db.tables(), [])

    @on_engines(*SERVERS)
    def test_one_that_is_given_must_be_empty_and_not_the_target(self, project: Project) -> None:
        project.write("app/Models/Note.ts", MODEL)
        alias = project.db.url.replace("127.0.0.1", "localhost")
        self.assertIn(
            "is the target", project.refused("no-scratch", "generate", "--scratch-url", alias).stderr
        )

        scratch = project.new_database()
        scratch.sql("CREATE VIEW precious AS SELECT 1 AS n")
        self.assertIn(
            "is not empty", project.refused("no-scratch", "generate", "--scratch-url", scratch.url).stderr
        )
        scratch.sql("DROP VIEW precious")
        project.varve("generate", "--scratch-url", scratch.url)
        self.assertEqual(scratch.tables(), [])

    def kill_a_rehearsal(self, project: Project, *flags: str) -> str:
        """Gives the name of its database."""
        postgres = project.engine == "postgres"
        marker = project.scratch.name
        project.write("app/Models/Note.ts", MODEL)
        project.write(FIRST, "CREATE TABLE left_behind (n INTEGER);")
        project.write(SECOND, f"SELECT '{marker}', {'pg_sleep' if postgres else 'SLEEP'}(3);")
        sessions = "datname FROM pg_stat_activity WHERE query" if postgres else MYSQL_SESSIONS
        generate = project.start("generate", *flags)
        names: list[str] = []

        def has_begun() -> list[str]:
            names[:] = project.db.sql(f"SELECT {sessions} LIKE 'SELECT ''{marker}%'")
            return names

        wait_until(has_begun, "the rehearsal has begun")
        generate.kill()
        project.finish(generate)
        project.write(SECOND, "SELECT 1;")
        return names[0]

    @on_engines(*SERVERS)
    def test_one_that_a_killed_run_made_is_dropped_by_the_next(self, project: Project) -> None:
        name = self.kill_a_rehearsal(project)
        project.varve("generate")
        listing = "SELECT datname FROM pg_database" if project.engine == "postgres" else "SHOW DATABASES"
        wait_until(lambda: name not in project.db.sql(listing), "this run, or another, has dropped it")

    @on_engines(*SERVERS)
    def test_one_that_is_given_keeps_what_it_had_and_loses_what_a_killed_run_left(
        self, project: Project
    ) -> None:
        scratch = project.new_database()
        if project.engine == "postgres":
            scratch.sql("CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions")
        self.kill_a_rehearsal(project, "--scratch-url", scratch.url)
        self.assertEqual(scratch.tables(), ["left_behind", "varve_scratch"])
        project.varve("generate", "--scratch-url", scratch.url)
        self.assertEqual(scratch.tables(), [])
        if project.engine == "postgres":
            self.assertEqual(scratch.sql("SELECT 'a'::extensions.citext"), ["a"])

    @on_engines("mariadb", "mysql")
    def test_one_that_is_given_cannot_reach_the_target_on_its_server(self, project: Project) -> None:
        project.db.sql("CREATE TABLE precious SELECT 1 AS n")
        project.write("app/Models/Note.ts", MODEL)
        project.write(FIRST, f"DELETE FROM {project.env['DB_DATABASE']}.precious;")
        project.refused("outside-scratch", "generate", "--scratch-url", project.new_database().url)
        self.assertEqual(project.db.sql("SELECT n FROM precious"), ["1"])

    @unittest.skipUnless("mysql" in settings.engines(), "needs a second server")
    @on_engines("mariadb")
    def test_one_on_a_server_of_its_own_replays_what_reaches_outside(self, project: Project) -> None:
        project.write("app/Models/Note.ts", MODEL)
        project.write(FIRST, "DROP DATABASE IF EXISTS varve_never_made;")
        project.refused("outside-scratch", "generate")
        elsewhere = name_database("mysql", project.scratch)
        elsewhere.create()
        self.addCleanup(elsewhere.drop)
        project.varve("generate", "--scratch-url", elsewhere.url)
        project.varve("migrate")
        self.assertEqual(project.db.tables(), ["notes"])
