"""A data migration is streamed, not held in memory."""

import os
import unittest

from harness import Project, on_engines

ROWS = 4000
ROW_BYTES = 50_000
MOST_KIB = 64 * 1024


class LargeFile(unittest.TestCase):
    def peak_of(self, project: Project, command: str) -> int:
        _, status, usage = os.wait4(project.start(command).pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(status), 0)
        return usage.ru_maxrss

    @on_engines("sqlite", "postgres", "mariadb")
    def test_200_megabytes(self, project: Project) -> None:
        project.write("database/migrations/0000000001-table.sql", "CREATE TABLE t (n INTEGER, size INTEGER);")
        text = "x" * ROW_BYTES
        with (project.history_folder() / "0000000002-rows.sql").open("w") as file:
            file.writelines(f"INSERT INTO t VALUES ({n}, length('{text}'));\n" for n in range(ROWS))
        self.assertLess(self.peak_of(project, "migrate"), MOST_KIB)
        self.assertEqual(project.db.sql("SELECT count(*), sum(size) FROM t"), [f"{ROWS}|{ROWS * ROW_BYTES}"])

    @on_engines("sqlite")
    def test_a_replay_keeps_its_rows_on_the_disk(self, project: Project) -> None:
        project.write("app/Models/Note.ts", "export default defineModel({ name: 'Note' })")
        for number in range(1, 7):
            project.write(f"database/migrations/{number:010}-table.sql", f"CREATE TABLE t{number} (a TEXT);")
        project.varve("generate")
        with (project.history_folder() / "0000000010-rows.sql").open("w") as file:
            file.writelines(f"INSERT INTO t1 VALUES ('{'x' * ROW_BYTES}');\n" for _ in range(ROWS // 2))
        project.write("app/Models/Tag.ts", "export default defineModel({ name: 'Tag' })")
        for command in ("generate", "migrate", "status"):
            self.assertLess(self.peak_of(project, command), MOST_KIB, command)
        self.assertEqual(
            project.db.sql("SELECT count(*) FROM t1, (SELECT count(*) FROM tags)"), [f"{ROWS // 2}"]
        )
