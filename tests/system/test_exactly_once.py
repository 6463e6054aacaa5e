"""Each statement takes effect once, whatever is killed or runs at the same time."""

import random
import signal
import time
import unittest

from harness import Project, on_engines
from system import counted
from system.sessions import await_statement, holding, sessions_running, wait_until

SERVERS = ("postgres", "mariadb", "mysql")
ALTER = "ALTER TABLE busy ADD COLUMN b INTEGER"
USE_THE_TABLE = "BEGIN; INSERT INTO busy VALUES (0)"
ENDLESS = {
    "sqlite": "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    "postgres": "SELECT pg_sleep(600)",
    "mysql": "SELECT count(*) FROM busy WHERE SLEEP(600) + a",
}


def migrate_up_to(project: Project, statement: str) -> None:
    """Leaves one file pending, which writes a row on each side of the statement."""
    project.write(
        "database/migrations/0000000001-tables.sql",
        "CREATE TABLE busy (a INTEGER); CREATE TABLE log (n INTEGER); INSERT INTO busy VALUES (1), (2);",
    )
    project.varve("migrate")
    write_pending(project, statement)


def write_pending(project: Project, statement: str) -> None:
    sql = f"INSERT INTO log VALUES (1);\n{statement};\nINSERT INTO log VALUES (2);\n"
    project.write("database/migrations/0000000002-change.sql", sql)


def end_session(project: Project, session: str) -> None:
    project.db.sql(
        f"SELECT pg_terminate_backend({session})" if project.engine == "postgres" else f"KILL {session}"
    )


class ExactlyOnce(unittest.TestCase):
    def assert_finishes(self, project: Project) -> None:
        project.varve("migrate")
        self.assertEqual(project.db.sql("SELECT n FROM log ORDER BY n"), ["1", "2"])
        self.assertEqual(project.ledger(), project.migrations())

    @on_engines()
    def test_eight_first_runs_at_once(self, project: Project) -> None:
        counted.write_history(project)
        counted.race(project)

    @on_engines()
    def test_random_kills(self, project: Project) -> None:
        counted.write_history(project)
        timing, chance, kills = counted.Timing.of(project), random.Random(1), 0
        while kills < 10:
            project.use(project.new_database())
            kills += counted.kill_until_done(project, timing, chance)

    @on_engines()
    def test_gives_up_on_a_table_that_stays_in_use(self, project: Project) -> None:
        migrate_up_to(project, ALTER)
        with holding(project.db, USE_THE_TABLE):
            outcome = project.refused("lock-timeout", "migrate", "--lock-timeout", "100ms")
        self.assertIn("attempt 5 of 5", outcome.stderr)
        self.assert_finishes(project)

    @on_engines()
    def test_tries_again_until_the_table_is_free(self, project: Project) -> None:
        migrate_up_to(project, ALTER)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate", "--lock-timeout", "1s")
            assert runner.stderr
            self.assertIn("attempt 2 of 5", runner.stderr.readline())
        self.assertEqual(project.finish(runner).code, 0)
        self.assert_finishes(project)

    @on_engines()
    def test_ctrl_c_ends_a_long_statement(self, project: Project) -> None:
        endless = ENDLESS[project.db.dialect]
        migrate_up_to(project, endless)
        runner = project.start("migrate")
        assert runner.stderr
        self.assertIn("0000000002-change.sql: at line 2 after", runner.stderr.readline())
        project.refused("locked", "migrate", "--lock-timeout", "20ms")
        runner.send_signal(signal.SIGINT)
        project.finish(runner).require_refusal("cancelled")
        if project.engine != "sqlite":
            self.assertEqual(sessions_running(project.db, endless), [])
        write_pending(project, "SELECT 1")
        self.assert_finishes(project)

    @on_engines(*SERVERS)
    def test_lost_connection(self, project: Project) -> None:
        migrate_up_to(project, ALTER)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate", "--lock-timeout", "60s")
            end_session(project, await_statement(project.db, ALTER))
            self.assertIn("0000000002-change.sql:2: error[connection-lost]", project.finish(runner).stderr)
        self.assert_finishes(project)

    @on_engines(*SERVERS)
    def test_killed_while_the_server_works(self, project: Project) -> None:
        migrate_up_to(project, ALTER)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate", "--lock-timeout", "60s")
            await_statement(project.db, ALTER)
            runner.kill()
            project.finish(runner)
            successor = project.start("migrate", "--lock-timeout", "60s")
            time.sleep(0.2)
        self.assertEqual(project.finish(successor).code, 0)
        self.assert_finishes(project)

    @on_engines("mariadb", "mysql")
    def test_asks_when_the_table_changed_and_its_progress_did_not(self, project: Project) -> None:
        migrate_up_to(project, ALTER)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate", "--lock-timeout", "60s")
            end_session(project, await_statement(project.db, ALTER))
            project.finish(runner)
        project.db.sql(ALTER)
        complaint = project.refused("uncertain-statement", "migrate").stderr
        self.assertIn("0000000002-change.sql:2: error[uncertain-statement]", complaint)
        project.db.sql(complaint.partition("run `")[2].partition("`")[0])
        self.assert_finishes(project)

    @on_engines("postgres")
    def test_a_cut_off_concurrent_build_is_made_again(self, project: Project) -> None:
        build = "CREATE INDEX CONCURRENTLY ON busy (a)"
        validity = "SELECT indisvalid FROM pg_index WHERE indrelid = 'busy'::regclass"
        migrate_up_to(project, build)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate")
            wait_until(lambda: project.db.sql(validity) == ["f"], "the build has begun")
            waiting = project.start("migrate")
            end_session(project, await_statement(project.db, build))
            project.finish(runner).require_refusal("connection-lost")
        self.assertEqual(project.finish(waiting).code, 0)
        self.assertEqual(project.db.sql(validity), ["t"])
        self.assert_finishes(project)

    @on_engines("postgres")
    def test_a_concurrent_build_that_outlives_its_runner_counts(self, project: Project) -> None:
        build = "CREATE INDEX CONCURRENTLY ON busy (a)"
        migrate_up_to(project, build)
        with holding(project.db, USE_THE_TABLE):
            runner = project.start("migrate")
            await_statement(project.db, build)
            runner.kill()
        self.assert_finishes(project)
        self.assertEqual(
            project.db.sql("SELECT indisvalid FROM pg_index WHERE indrelid = 'busy'::regclass"), ["t"]
        )
