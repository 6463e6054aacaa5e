"""A file that waits, fails or is cut goes on without repeating anything, or says that it cannot tell."""

import signal
import unittest
from collections.abc import Callable

from harness import Project, on_engines
from harness.databases import Server
from system.faults import wire
from system.faults.proxy import Cut, Proxy
from system.sessions import await_statement, holding, wait_until

MYSQL = ("mariadb", "mysql")
FIRST = "database/migrations/0000000001-first.sql"
SECOND = "database/migrations/0000000002-second.sql"
USERS = "export default defineModel({{ name: 'User', attributes: {{ {} }} }})"

# As version 1 of the header had it written: its guard is gone before the column changes.
NARROWING = """-- varve:generated
-- format: 1
-- change: alter column prices.amount from decimal (10, 2) to integer

ALTER TABLE `prices` ADD CONSTRAINT `prices_amount_fits` CHECK (`amount` = round(`amount`));
ALTER TABLE `prices` DROP CONSTRAINT `prices_amount_fits`;
ALTER TABLE `prices` MODIFY COLUMN `amount` integer;
"""


def migrate_first(project: Project, first: str, second: str) -> None:
    project.write(FIRST, first)
    project.varve("migrate")
    project.write(SECOND, second)


def cut_at(project: Project, words: str, moment: str, *command: str) -> None:
    """Cuts the first request that holds the words: before it, or just after that statement."""

    class AtWords(Proxy):
        def _count(self, sql: str) -> Cut | None:
            places = [n for n, statement in enumerate(wire.statements(sql), 1) if words in statement]
            if not places:
                return None
            return Cut(0, "before") if moment == "before" else Cut(0, "within", places[0])

    assert isinstance(project.db, Server)
    with AtWords(project.db) as proxy:
        project.refused("connection-lost", *command, env=proxy.environment())


class Resuming(unittest.TestCase):
    @on_engines(*MYSQL)
    def test_a_swap_leaves_no_footprint(self, project: Project) -> None:
        tables = "CREATE TABLE live SELECT 1 AS v; CREATE TABLE fresh SELECT 2 AS v;"
        migrate_first(project, tables, "RENAME TABLE live TO spare, fresh TO live, spare TO fresh;")
        cut_at(project, "RENAME TABLE", "before", "migrate")
        cut_at(project, "RENAME TABLE", "after", "migrate")
        complaint = project.refused("uncertain-statement", "migrate").stderr
        project.db.sql(complaint.partition("run `")[2].partition("`")[0])
        project.varve("migrate")
        self.assertEqual(project.db.sql("SELECT v FROM live"), ["2"])

    @on_engines(*MYSQL)
    def test_a_trigger_that_was_made_counts(self, project: Project) -> None:
        trigger = "CREATE TRIGGER more BEFORE INSERT ON t FOR EACH ROW SET NEW.n = NEW.n + 1;"
        migrate_first(project, "CREATE TABLE t (n INTEGER);", trigger + "INSERT INTO t VALUES (1);")
        cut_at(project, "CREATE TRIGGER", "after", "migrate")
        project.varve("migrate")
        self.assertEqual(project.db.sql("SELECT n FROM t"), ["2"])

    @on_engines(*MYSQL)
    def test_a_retry_repeats_no_row_and_keeps_temporary_tables(self, project: Project) -> None:
        tables = "CREATE TABLE m (n INTEGER) ENGINE=MyISAM; CREATE TABLE t SELECT 1 AS n;"
        work = "CREATE TEMPORARY TABLE w SELECT 5 AS n; INSERT INTO m VALUES (1);"
        migrate_first(project, tables, work + "UPDATE t JOIN w SET t.n = t.n + w.n;")
        with holding(project.db, "BEGIN; UPDATE t SET n = 9"):
            runner = project.start("migrate", "--lock-timeout", "1s")
            assert runner.stderr
            self.assertIn("attempt 2 of 5", runner.stderr.readline())
        self.assertEqual(project.finish(runner).code, 0)
        self.assertEqual(project.db.sql("SELECT count(*) FROM m; SELECT n FROM t"), ["1", "6"])

    @on_engines(*MYSQL)
    def test_rows_are_checked_again_before_a_conversion(self, project: Project) -> None:
        migrate_first(project, "CREATE TABLE prices (amount decimal(10,2));", NARROWING)
        cut_at(project, "MODIFY COLUMN", "before", "migrate")
        project.db.sql("INSERT INTO prices VALUES (1.49)")
        project.refused("values-do-not-fit", "migrate")
        self.assertEqual(project.db.sql("SELECT amount FROM prices"), ["1.49"])

    @on_engines(*MYSQL)
    def test_a_rollback_whose_script_was_not_kept(self, project: Project) -> None:
        text = "{ type: 'string' }"
        project.write("app/Models/User.ts", USERS.format(f"email: {text}"))
        project.varve("migrate", "--generate")
        project.db.sql("INSERT INTO users (email) VALUES ('a')")
        renamed = f"oldEmail: {{ type: 'string', renamedFrom: 'email' }}, email: {text}"
        project.write("app/Models/User.ts", USERS.format(renamed))
        project.varve("migrate", "--generate")
        cut_at(project, "DELETE FROM", "before", "rollback", "--force")
        project.db.sql("DELETE FROM varve_progress WHERE migration LIKE 'undo-%'")
        project.varve("rollback", "--force")
        self.assertEqual(project.db.sql("SELECT email FROM users"), ["a"])

    @on_engines("postgres")
    def test_the_lock_timeout_holds_outside_a_transaction(self, project: Project) -> None:
        migrate_first(project, "CREATE TABLE t (n INTEGER);", "VACUUM FULL t;")
        with holding(project.db, "BEGIN; SELECT FROM t"):
            project.refused("lock-timeout", "migrate", "--lock-timeout", "10ms")

    @on_engines("postgres")
    def test_a_concurrent_build_outlasts_every_timeout(self, project: Project) -> None:
        migrate_first(project, "CREATE TABLE t (n INTEGER);", "CREATE INDEX CONCURRENTLY i ON t (n);")
        waited = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^CREATE' "
        with holding(project.db, "BEGIN; INSERT INTO t VALUES (1)"):
            project.db.sql(f"ALTER DATABASE {project.env['DB_DATABASE']} SET statement_timeout = '2s'")
            runner = project.start("migrate", "--lock-timeout", "10ms")
            wait_until(lambda: project.db.sql(waited + "AND now() - query_start > '2.5s'"), "it has waited")
        self.assertEqual(project.finish(runner).code, 0)

    def interrupt(self, project: Project, statement: str, is_halfway: Callable[[], object]) -> None:
        with holding(project.db, "BEGIN; INSERT INTO m VALUES (1)"):
            runner = project.start("migrate")
            await_statement(project.db, statement)
            wait_until(is_halfway, "it has committed its first half")
            runner.send_signal(signal.SIGINT)
            project.finish(runner).require_refusal("cancelled")
        project.varve("migrate")

    @on_engines("postgres")
    def test_an_interrupted_detach_is_finalized(self, project: Project) -> None:
        tables = (
            "CREATE TABLE m (a int) PARTITION BY LIST (a); CREATE TABLE m1 PARTITION OF m FOR VALUES IN (1);"
        )
        migrate_first(project, tables, "ALTER TABLE m DETACH PARTITION m1 CONCURRENTLY;")
        self.interrupt(
            project,
            "ALTER TABLE m",
            lambda: project.db.sql("SELECT 1 FROM pg_inherits WHERE inhdetachpending"),
        )
        self.assertEqual(project.db.sql("SELECT count(*) FROM pg_inherits"), ["0"])

    @on_engines("postgres")
    def test_an_interrupted_reindex_leaves_no_copy(self, project: Project) -> None:
        migrate_first(project, "CREATE TABLE m (a int PRIMARY KEY);", "REINDEX TABLE CONCURRENTLY m;")
        invalid = "SELECT indexrelid::regclass FROM pg_index WHERE NOT indisvalid"
        self.interrupt(project, "REINDEX", lambda: project.db.sql(invalid))
        self.assertEqual(project.db.sql(invalid), [])
