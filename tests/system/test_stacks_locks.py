"""varve and Stacks' runner keep each other out, and varve's lock files never outlast their use."""

import json
import os
import subprocess
import time
import unittest
from collections.abc import Callable

from harness import Outcome, Project, on_engines

RUNTIME = "storage/framework/runtime/migrations.lock"
SQLITE = "database/.migration.lock"
SERVER_LOCKS = {
    "postgres": ["pg_advisory_lock(-2012371714, -481306629)", "pg_advisory_lock(1199333838)"],
    "mysql": ["GET_LOCK('stacks_migrations', 60)", "GET_LOCK('bqb:bun-query-builder:migrate', 60)"],
}
ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;"


def start_application(project: Project) -> None:
    project.write("buddy", "")
    project.write("database/migrations/0000000001-notes.sql", "CREATE TABLE notes (n INTEGER);")


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class StacksLocks(unittest.TestCase):
    def assert_kept_out(self, project: Project, outcome: Outcome) -> None:
        self.assertIn("buddy", outcome.stderr)
        self.assertEqual(project.db.tables(), [])

    @on_engines("sqlite")
    def test_buddys_files_keep_varve_out(self, project: Project) -> None:
        start_application(project)
        for path, content in ((RUNTIME, ""), (SQLITE, '{"pid":1,"startedAt":"2026-01-01T00:00:00.000Z"}')):
            project.write(path, content)
            before = project.tree()
            self.assert_kept_out(
                project, project.refused("buddy-running", "migrate", "--lock-timeout", "50ms")
            )
            self.assertEqual(project.tree(), before)
            (project.root / path).unlink()

    @on_engines("sqlite")
    def test_an_expired_file_is_taken_over(self, project: Project) -> None:
        start_application(project)
        project.write(SQLITE, '{"pid":1}')
        os.utime(project.root / SQLITE, (time.time() - 61,) * 2)
        project.varve("migrate")
        self.assertFalse((project.root / SQLITE).exists())

    @on_engines("postgres", "mariadb", "mysql")
    def test_buddys_server_locks_keep_varve_out(self, project: Project) -> None:
        start_application(project)
        for lock in SERVER_LOCKS[project.db.dialect]:
            client = project.db.client() + (["--unbuffered"] if project.db.dialect == "mysql" else [])
            with subprocess.Popen(client, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as buddy:
                assert buddy.stdin and buddy.stdout
                print(f"SELECT {lock};", file=buddy.stdin, flush=True)
                buddy.stdout.readline()
                self.assert_kept_out(project, project.refused("locked", "migrate", "--lock-timeout", "50ms"))
        project.varve("migrate")

    @on_engines("sqlite")
    def test_files_are_shared_and_survive_no_kill(self, project: Project) -> None:
        start_application(project)
        project.write("endless/0000000001-count.sql", ENDLESS)
        elsewhere = project.new_database().environment() | {"DB_MIGRATIONS_PATH": "endless"}
        holder = project.start("migrate", env=elsewhere)
        wait_until((project.root / SQLITE).exists)
        self.assertEqual(json.loads((project.root / SQLITE).read_text())["pid"], holder.pid)

        project.varve("migrate")
        self.assertTrue((project.root / RUNTIME).exists(), "the other run still needs it")

        holder.kill()
        holder.wait()
        project.varve("migrate")
        self.assertFalse((project.root / SQLITE).exists())
        self.assertFalse((project.root / "storage").exists())

    @on_engines()
    def test_many_runs_at_once(self, project: Project) -> None:
        start_application(project)
        before = sorted(project.root.rglob("*"))
        for outcome in [project.finish(run) for run in [project.start("migrate") for _ in range(8)]]:
            self.assertEqual(outcome.code, 0, outcome)
        self.assertEqual(project.db.sql("SELECT count(*) FROM oauth_clients"), ["1"])
        self.assertEqual(sorted(project.root.rglob("*")), before)
