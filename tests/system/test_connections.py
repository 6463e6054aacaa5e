"""Reaching a server through a pooler."""

import subprocess
import unittest

from harness import Project, on_engines
from system.sessions import await_statement, holding, pgbouncer

LOG = "database/migrations/0000000001-log.sql"


class Pooler(unittest.TestCase):
    @on_engines("postgres")
    def test_eight_runners_leave_nothing_in_the_pool(self, project: Project) -> None:
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        for n in range(2, 12):
            sql = f"SET work_mem = '77kB'; SELECT pg_sleep(0.02); INSERT INTO log VALUES ({n});"
            project.write(f"database/migrations/{n:010}-row.sql", sql)
        with pgbouncer(project.db) as url:
            runners = [project.start("migrate", "--url", url) for _ in range(8)]
            for outcome in map(project.finish, runners):
                self.assertEqual(outcome.code, 0, outcome)
            self.assertEqual(project.db.sql("SELECT count(*), count(DISTINCT n) FROM log"), ["10|10"])
            here = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            self.assertEqual(
                project.db.sql(f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND {here}"), []
            )
            settings = ["-cSHOW work_mem", "-cSHOW lock_timeout"] * 3
            shown = subprocess.run(
                ["psql", "-XAt", url, *settings], check=True, capture_output=True, text=True
            )
            self.assertEqual(shown.stdout.split(), project.db.sql("SHOW work_mem; SHOW lock_timeout") * 3)

    @on_engines("postgres")
    def test_a_concurrent_build_needs_a_session(self, project: Project) -> None:
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        project.write("database/migrations/0000000002-index.sql", "CREATE INDEX CONCURRENTLY i ON log (n);")
        with pgbouncer(project.db) as url:
            project.refused("needs-direct-connection", "migrate", "--url", url)
        self.assertEqual(project.db.tables(), [])
        with pgbouncer(project.db, "pool_mode = session") as url:
            project.varve("migrate", "--url", f"{url}?pooler=session")
        self.assertEqual(project.ledger(), project.migrations())

    @on_engines("postgres")
    def test_stacks_lock_holds_through_a_pooler(self, project: Project) -> None:
        project.write("buddy", "")
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        with pgbouncer(project.db) as url:
            with holding(project.db, "SELECT pg_advisory_lock(-2012371714, -481306629)"):
                project.refused("locked", "migrate", "--url", url, "--lock-timeout", "20ms")
            project.varve("migrate", "--url", url)
        self.assertLessEqual({"log", "oauth_clients"}, set(project.db.tables()))

    @on_engines("postgres")
    def test_its_own_settings_outlast_a_file(self, project: Project) -> None:
        project.db.sql("CREATE SCHEMA app")
        untidy = "SET search_path = public; SET app.tenant = 'b'; SET work_mem = '77kB';"
        project.write(LOG, f"CREATE TABLE log (what TEXT); {untidy}")
        seen = ", ".join(f"(current_setting('{name}'))" for name in ("app.tenant", "app.land", "work_mem"))
        project.write("database/migrations/0000000002-looks.sql", f"INSERT INTO log VALUES {seen};")
        opening = "SET search_path = app; SET app.tenant = a; SET app.land = se"
        with pgbouncer(project.db, more=f"connect_query='{opening}'") as url:
            project.varve("migrate", "--url", url)
        self.assertEqual(project.db.sql("SELECT what FROM app.log"), ["a", "se", "4MB"])

    @on_engines("postgres")
    def test_no_replay_where_every_name_leads_to_the_target(self, project: Project) -> None:
        project.write(LOG, "DROP TABLE IF EXISTS log; CREATE TABLE log (n INTEGER);")
        project.varve("migrate")
        project.db.sql("INSERT INTO log VALUES (1)")
        with pgbouncer(project.db, entry="*") as url:
            self.assertRegex(project.varve("status", "--url", url).stdout, "not judged .*proxy")
        with pgbouncer(project.db, "pool_mode = session", entry="*") as url:
            alias = url.rpartition("/")[0] + "/scratch?pooler=session"
            self.assertIn("is the target", project.varve("status", "--scratch-url", alias).stdout)
        self.assertEqual(project.db.sql("SELECT n FROM log"), ["1"])

    @on_engines("postgres")
    def test_each_schema_has_a_lock_of_its_own(self, project: Project) -> None:
        project.db.sql(
            "CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.log (n INTEGER); CREATE TABLE b.log ()"
        )
        project.write(LOG, "DELETE FROM log;")
        a, b = (f"{project.db.url}?options=-csearch_path%3D{schema}" for schema in "ab")
        with holding(project.db, "BEGIN; LOCK a.log"):
            waiting = project.start("migrate", "--url", a, "--lock-timeout", "60s")
            await_statement(project.db, "DELETE FROM log")
            project.refused("locked", "migrate", "--url", a, "--lock-timeout", "20ms")
            project.varve("migrate", "--url", b, "--lock-timeout", "20ms")
        self.assertEqual(project.finish(waiting).code, 0)
