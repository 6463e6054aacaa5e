"""Runners on several nodes. It starts Galera, unless VARVE_TEST_CLUSTER_URLS names a cluster.

The tests run by their names, and the last kills a node.
"""

import os
import random
import signal
import unittest
from functools import partial

from harness import settings
from system import clusters, counted
from system.sessions import await_statement, own_servers, wait_until

LOG = "CREATE TABLE log (id INT AUTO_INCREMENT PRIMARY KEY, n INT);\n"


class Clusters(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        if clusters.URLS in os.environ:
            return
        if "mariadb" not in settings.engines():
            raise unittest.SkipTest("MariaDB was not selected")
        cls.enterClassContext(own_servers("galera", [clusters.URLS, clusters.PIDS]))

    def setUp(self) -> None:
        self.project = self.enterContext(clusters.project())

    def write(self, *files: str) -> None:
        for number, text in enumerate(files, 1):
            self.project.write(f"database/migrations/{number:010}-step.sql", text)

    def logged(self) -> list[str]:
        clusters.catch_up(self.project)
        return self.project.db.sql("SELECT n FROM log ORDER BY n")

    def await_log(self, *rows: str) -> None:
        wait_until(lambda: "log" in self.project.db.tables() and self.logged() == [*rows], f"it logs {rows}")

    def migrates_on(self, node: int) -> bool:
        return self.project.run("migrate", env=clusters.on(node)).code == 0

    def test_races_with_kills_repeat_nothing(self) -> None:
        chance = random.Random(1)
        for _ in range(5):
            with clusters.project() as project:
                counted.write_history(project)
                clusters.race_with_kills(project, 0.6, chance)

    def test_a_killed_runner_is_not_replaced_while_its_statement_runs(self) -> None:
        slow = "CREATE PROCEDURE slow() BEGIN DO sleep(3); INSERT INTO log (n) VALUES (1); END"
        self.write(f"{LOG}DELIMITER //\n{slow}//\n", "CALL slow();\n", "UPDATE log SET n = n + 10;\n")
        first = clusters.start(self.project, 0)
        await_statement(self.project.db, "DO sleep")
        first.kill()
        self.project.varve("migrate", env=clusters.on(1))
        self.assertEqual(self.logged(), ["11"])

    def test_a_runner_that_is_killed_in_a_failing_routine_leaves_a_question(self) -> None:
        failing = "CREATE PROCEDURE slow() BEGIN DO sleep(1); INSERT INTO missing VALUES (1); END"
        self.write(f"DELIMITER //\n{failing}//\n", "CALL slow();\n")
        first = clusters.start(self.project, 0)
        await_statement(self.project.db, "DO sleep")
        first.kill()
        self.project.refused("uncertain-statement", "migrate", "--lock-timeout", "5s", env=clusters.on(1))

    def test_the_lock_stays_while_tables_are_locked(self) -> None:
        self.write(LOG, "LOCK TABLES log WRITE;\nINSERT INTO log (n) SELECT 1 + sleep(2);\nUNLOCK TABLES;\n")
        first = clusters.start(self.project, 0)
        await_statement(self.project.db, "INSERT INTO log")
        pinned = clusters.on_node(self.project, 1).sql("SELECT max(pinned) FROM varve_lock")
        self.assertEqual(pinned, ["1"])
        self.project.varve("migrate", env=clusters.on(1))
        self.assertEqual((self.project.finish(first).code, self.logged()), (0, ["1"]))

    def test_a_runner_whose_lock_has_passed_on_commits_nothing(self) -> None:
        self.write(LOG, "INSERT INTO log (n) VALUES (1);\nDO sleep(2);\n")
        first = clusters.start(self.project, 0)
        await_statement(self.project.db, "DO sleep")
        self.project.db.sql("UPDATE varve_lock SET holder = 'another' WHERE name = 'lock'")
        self.project.finish(first).require_refusal("lock-lost")
        self.assertEqual(self.logged(), [])
        self.project.varve("migrate", env=clusters.on(2))
        self.assertEqual(self.logged(), ["1"])

    def test_a_file_whose_ledger_row_fails_is_rolled_back(self) -> None:
        self.write(LOG)
        self.project.varve("migrate")
        self.write(LOG, "INSERT INTO log (n) VALUES (1);\n")
        full = "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'the ledger is full'"
        self.project.db.sql(f"CREATE TRIGGER is_full BEFORE INSERT ON migrations FOR EACH ROW {full}")
        outcome = self.project.run("migrate")
        self.assertEqual((outcome.code, self.logged()), (1, []))
        self.assertIn("the ledger is full", str(outcome))
        self.project.db.sql("DROP TRIGGER is_full")
        self.project.varve("migrate", env=clusters.on(1))
        self.assertEqual(self.logged(), ["1"])

    def test_the_lock_is_no_part_of_the_schema(self) -> None:
        self.project.write("varve.toml", 'version = 1\nschema = "schema.sql"\n')
        self.project.write("schema.sql", "CREATE TABLE notes (id INT PRIMARY KEY);\n")
        for command in (
            ["generate"],
            ["migrate"],
            ["status", "--check"],
            ["fresh", "--force"],
            ["rollback", "--force"],
        ):
            self.project.varve(*command)
        self.assertEqual(self.project.db.tables(), [])

    def test_when_a_node_is_cut_off_it_is_refused(self) -> None:
        self.write(LOG + "INSERT INTO log (n) VALUES (1);\n")
        is_alone = """/*M!100000 SHOW STATUS WHERE variable_name = 'wsrep_ready' AND value = 'OFF' */
            /*!80000 SELECT 1 FROM performance_schema.replication_group_members
                     HAVING sum(member_state = 'UNREACHABLE') = 2 */"""
        with clusters.frozen(1, 2):
            wait_until(lambda: self.project.db.native(is_alone), "the first node notices")
            self.project.refused("read-only", "migrate")
        for node in clusters.NODES:
            wait_until(partial(self.migrates_on, node), "the node is back")
        self.assertEqual(self.logged(), ["1"])

    def test_when_a_node_is_lost_another_takes_over(self) -> None:
        self.write(
            LOG, "INSERT INTO log (n) VALUES (1);\n", "INSERT INTO log (n) VALUES (2);\nDO sleep(3);\n"
        )
        first = clusters.start(self.project, 2)
        self.await_log("1")
        clusters.send(signal.SIGKILL, 2)
        self.assertEqual(self.project.finish(first).code, 1)
        self.project.varve("migrate", env=clusters.on(1))
        self.assertEqual(self.logged(), ["1", "2"])
        self.assertEqual(self.project.ledger(), self.project.migrations())
