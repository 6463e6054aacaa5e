"""Hints that can be followed only with a second session."""

import unittest

from harness import Project, on_engines
from system.sessions import await_statement, holding

# Each attempt ends as the victim of a deadlock would, for as long as the other transaction has its lock.
VICTIM = """
DO $$ BEGIN
  IF NOT pg_try_advisory_xact_lock(7) THEN RAISE 'deadlock detected' USING ERRCODE = '40P01'; END IF;
END $$;
"""


class Hints(unittest.TestCase):
    @on_engines("postgres")
    def test_a_deadlock_ends_with_the_other_transaction(self, project: Project) -> None:
        project.write("database/migrations/0000000001-log.sql", f"CREATE TABLE log (n INTEGER);{VICTIM}")
        with holding(project.db, "BEGIN; SELECT pg_advisory_xact_lock(7)"):
            self.assertIn("run the command again", project.refused("deadlock", "migrate").stderr)
        project.varve("migrate")
        self.assertEqual(project.ledger(), project.migrations())

    @on_engines("postgres")
    def test_a_longer_lock_timeout_outlasts_the_transaction(self, project: Project) -> None:
        project.db.sql("CREATE TABLE log (n INTEGER)")
        project.write("database/migrations/0000000001-note.sql", "ALTER TABLE log ADD note TEXT;")
        with holding(project.db, "BEGIN; LOCK TABLE log"):
            project.refused("lock-timeout", "migrate", "--lock-timeout", "10ms")
            runner = project.start("migrate", "--lock-timeout", "1m")
            await_statement(project.db, "ALTER TABLE log")
        self.assertEqual(project.finish(runner).code, 0)
        self.assertEqual(project.ledger(), project.migrations())
