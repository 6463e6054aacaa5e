"""A data migration is streamed, not held in memory."""

import os
import unittest

from harness import Project, on_engines

ROWS = 4000
ROW_BYTES = 50_000
MOST_KIB = 64 * 1024


class LargeFile(unittest.TestCase):
    @on_engines("sqlite", "postgres", "mariadb")
    def test_200_megabytes(self, project: Project) -> None:
        project.write("database/migrations/0000000001-table.sql", "CREATE TABLE t (n INTEGER, size INTEGER);")
        text = "x" * ROW_BYTES
        with (project.history_folder() / "0000000002-rows.sql").open("w") as file:
            file.writelines(f"INSERT INTO t VALUES ({n}, length('{text}'));\n" for n in range(ROWS))
        _, status, usage = os.wait4(project.start("migrate").pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(status), 0)
        self.assertEqual(project.db.sql("SELECT count(*), sum(size) FROM t"), [f"{ROWS}|{ROWS * ROW_BYTES}"])
        self.assertLess(usage.ru_maxrss, MOST_KIB)
