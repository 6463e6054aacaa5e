"""MySQL and MariaDB servers whose global settings are not the usual ones."""

import unittest
from collections.abc import Callable

from harness import Project, settings
from harness.databases import Server
from system.sessions import await_statement, holding, own_server

FLAGS = "--lower-case-table-names=1 --max-allowed-packet=1M"
SHOP = """export default defineModel({ name: 'Shop', table: 'Shops', attributes: {
  mood: { validation: { rule: schema.enum(['what?', '😀']) } } } })"""
ORDER = "export default defineModel({ name: 'Order', table: 'Orders', belongsTo: ['Shop'], attributes: {} })"


class Servers(unittest.TestCase):
    def test_each(self) -> None:
        checks: list[Callable[[Project], None]] = [
            self.check_mixed_case_tables,
            self.check_one_lock_for_both_spellings,
            self.check_a_statement_over_the_limit,
            self.check_read_only,
        ]
        engines = [engine for engine in settings.engines() if engine in ("mariadb", "mysql")]
        if not engines:
            self.skipTest("none of its engines was selected")
        for engine in engines:
            with own_server(engine, FLAGS + (" --sql-require-primary-key" if engine == "mysql" else "")):
                for check in checks:
                    with self.subTest(engine=engine, check=check.__name__), Project(engine) as project:
                        project.write("app/Models/Shop.ts", SHOP)
                        project.write("app/Models/Order.ts", ORDER)
                        project.varve("generate")
                        project.varve("migrate")
                        check(project)

    def check_mixed_case_tables(self, project: Project) -> None:
        project.db.sql("INSERT INTO shops (mood) VALUES (NULL), ('😀')")
        project.write("app/Models/Shop.ts", SHOP.replace("😀'])", "😀']).required()"))
        project.varve("generate")
        self.assertIn("Shops.mood", project.refused("null-values", "migrate").stderr)
        project.db.sql("DELETE FROM shops WHERE mood IS NULL")
        project.varve("migrate")
        self.assertNotRegex(project.varve("status", "--check").stdout, "not judged|extra")
        project.varve("verify", "--strict")
        project.varve("rollback")
        self.assertEqual(project.db.sql("SELECT mood FROM shops"), ["😀"])

    def check_one_lock_for_both_spellings(self, project: Project) -> None:
        project.write("database/migrations/0000000009-waits.sql", "DELETE FROM shops;")
        with holding(project.db, "LOCK TABLES shops READ"):
            first = project.start("migrate", "--lock-timeout", "60s")
            await_statement(project.db, "DELETE FROM shops")
            capitals = {"DB_DATABASE": project.env["DB_DATABASE"].upper()}
            project.refused("locked", "migrate", "--lock-timeout", "20ms", env=capitals)
        self.assertEqual(project.finish(first).code, 0)

    def check_a_statement_over_the_limit(self, project: Project) -> None:
        project.write("database/migrations/0000000009-large.sql", f"DO 1;\nDO '{'x' * 2**21}';")
        self.assertRegex(project.refused("too-large", "migrate").stderr, r"sql:2: .*max_allowed_packet")

    def check_read_only(self, project: Project) -> None:
        assert isinstance(project.db, Server)
        project.db.sql(f"CREATE USER reader; GRANT SELECT ON {project.db.name}.* TO reader")
        self.assertIn("no drift", project.varve("status", env={"DB_USERNAME": "reader"}).stdout)
        writes = (
            "SHOW GLOBAL STATUS WHERE Variable_name REGEXP '^Com_(create|drop|insert|alter)_?(db|table|$)'"
        )
        project.db.sql("SET GLOBAL read_only = ON")
        before = project.db.sql(writes)
        self.assertRegex(project.varve("status").stdout, "not judged .*read-only")
        self.assertEqual(project.db.sql(writes), before)
