"""One history on many databases."""

import json
import signal
import unittest

from harness import Database, Outcome, Project, Terminal, on_engines
from system.sessions import await_statement, free_port, holding, wait_until

NOTES = "CREATE TABLE notes (n INTEGER);\nINSERT INTO notes VALUES (1);\n"
UNIQUE = "CREATE UNIQUE INDEX one_each ON notes (n);\n"
SCHEMA = "schema.sql"
LIST = ("--each-url", "tenants.txt")


def write(project: Project, *files: str) -> None:
    for number, text in enumerate(files, 1):
        project.write(f"database/migrations/{number:010}-step.sql", text)


def tenants(project: Project, count: int) -> list[Database]:
    databases = [project.new_database() for _ in range(count)]
    project.write("tenants.txt", "".join(f"{database.url}\n" for database in databases))
    return databases


def outcomes(outcome: Outcome) -> list[str]:
    return [target["outcome"] for target in json.loads(outcome.stdout)["targets"]]


def applied(databases: list[Database]) -> list[int]:
    return [int(database.sql("SELECT count(*) FROM migrations")[0]) for database in databases]


class Fleets(unittest.TestCase):
    def with_one_that_fails(self, project: Project, failing: int) -> list[Database]:
        databases = tenants(project, 3)
        write(project, NOTES)
        project.varve("migrate", *LIST)
        databases[failing].sql("INSERT INTO notes VALUES (1)")
        write(project, NOTES, UNIQUE)
        return databases

    @on_engines()
    def test_each_is_migrated_once(self, project: Project) -> None:
        databases = tenants(project, 5)
        write(project, NOTES)
        project.varve("migrate", "--url", databases[1].url)
        self.assertEqual(outcomes(project.run("status", *LIST, "--json"))[:2], ["pending", "up-to-date"])
        self.assertEqual(project.run("status", *LIST, "--check").code, 1)
        summary = project.varve("migrate", *LIST).stdout
        self.assertRegex(summary, r"(?s)4 migrated, at 0000000001-step.sql.*and 1 more\n1 up-to-date, at")
        self.assertEqual(outcomes(project.varve("migrate", *LIST, "--json")), ["up-to-date"] * 5)
        self.assertEqual([database.sql("SELECT n FROM notes") for database in databases], [["1"]] * 5)

    @on_engines()
    def test_after_a_failure_no_more_start(self, project: Project) -> None:
        databases = self.with_one_that_fails(project, 1)
        outcome = project.run("migrate", *LIST, "--jobs", "1", "--json")
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["migrated", "failed", "not-started"]))
        self.assertEqual(applied(databases), [2, 1, 1])
        outcome = project.run("migrate", *LIST, "--jobs", "1", "--keep-going", "--json")
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["up-to-date", "failed", "migrated"]))
        self.assertEqual(applied(databases), [2, 1, 2])

    @on_engines()
    def test_a_dead_canary_stops_the_rest(self, project: Project) -> None:
        databases = self.with_one_that_fails(project, 0)
        outcome = project.run("migrate", *LIST, "--canary", "1", "--keep-going", "--json")
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["failed", "not-started", "not-started"]))
        self.assertEqual(applied(databases), [1, 1, 1])

    @on_engines()
    def test_the_rows_of_all_are_checked_before_any_is_changed(self, project: Project) -> None:
        databases = tenants(project, 3)
        project.write("varve.toml", 'version = 1\nschema = "schema.sql"\n')
        project.write(SCHEMA, "CREATE TABLE notes (id INTEGER PRIMARY KEY, n INTEGER);\n")
        project.varve("generate")
        project.varve("migrate", *LIST)
        databases[2].sql("INSERT INTO notes VALUES (1, NULL)")
        project.write(SCHEMA, "CREATE TABLE notes (id INTEGER PRIMARY KEY, n INTEGER NOT NULL);\n")
        project.varve("generate", "--allow", "may-fail")
        outcome = project.run("migrate", *LIST, "--jobs", "1", "--json")
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["not-started", "not-started", "failed"]))
        self.assertEqual(applied(databases), [1, 1, 1])

    @on_engines("postgres", "mariadb", "mysql")
    def test_one_that_is_unreachable_holds_up_nobody(self, project: Project) -> None:
        databases = tenants(project, 2)
        lost = f"{project.db.dialect}://app:s3cret@127.0.0.1:{free_port()}/app"
        project.write("tenants.txt", "\r\n".join(["\ufeff# east", lost, "", *(db.url for db in databases)]))
        write(project, NOTES)
        outcome = project.run("migrate", *LIST, "--keep-going", "--verbose", "--json")
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["failed", "migrated", "migrated"]))
        self.assertNotIn("s3cret", str(outcome))

    @on_engines("postgres")
    def test_one_that_is_locked_waits_for_the_end(self, project: Project) -> None:
        databases = tenants(project, 2)
        write(project, "SELECT pg_advisory_xact_lock(7);\n" + NOTES)
        with holding(databases[0], "SELECT pg_advisory_lock(7)"):
            other = project.start("migrate", "--url", databases[0].url, "--lock-timeout", "60s")
            await_statement(databases[0], "%pg_advisory_xact_lock(7)")
            with Terminal(project, "migrate", *LIST, "--jobs", "1", "--keep-going") as terminal:
                terminal.expect("1 of 2 done")
                self.assertEqual(applied(databases[1:]), [1])
        self.assertEqual(project.finish(other).code, 0)

    @on_engines("postgres", "mariadb", "mysql")
    def test_an_interrupt_starts_no_more_and_loses_nothing(self, project: Project) -> None:
        databases = tenants(project, 2)
        pause = "SELECT pg_sleep(1)" if project.engine == "postgres" else "DO sleep(1)"
        write(project, NOTES, f"{pause};\n", "UPDATE notes SET n = n + 1;\n")
        runner = project.start("migrate", *LIST, "--jobs", "1", "--json")
        await_statement(databases[0], "%sleep(1)")
        runner.send_signal(signal.SIGINT)
        outcome = project.finish(runner)
        self.assertEqual((outcome.code, outcomes(outcome)), (1, ["failed", "not-started"]))
        self.assertEqual(databases[1].tables(), [])
        project.varve("migrate", *LIST)
        self.assertEqual([database.sql("SELECT n FROM notes") for database in databases], [["2"]] * 2)

    @on_engines("postgres")
    def test_each_schema_has_its_own_ledger(self, project: Project) -> None:
        names = ['"t 1"', '"t""2,x"', "t3"]
        project.db.sql("".join(f"CREATE SCHEMA {name};" for name in [*names, "other"]))
        write(project, NOTES)
        self.assertEqual(
            outcomes(project.varve("migrate", "--each-schema", "t*", "--json")), ["migrated"] * 3
        )
        for name in names:
            self.assertEqual(project.db.sql(f"SELECT n FROM {name}.notes, {name}.migrations"), ["1"])
        self.assertEqual(project.db.sql("SELECT count(*) FROM pg_tables WHERE tablename = 'notes'"), ["3"])
        project.refused("no-targets", "migrate", "--each-schema", "z*")
        for leaving in ("SET search_path = other", "SELECT pg_catalog.set_config('search_path', '', false)"):
            write(project, NOTES, f"{leaving};\nCREATE TABLE other.more (n INTEGER);\n")
            project.refused("leaves-schema", "migrate", "--each-schema", "t*", "--keep-going")
        self.assertEqual(project.db.sql("SELECT count(*) FROM pg_tables WHERE tablename = 'more'"), ["0"])

    @on_engines("postgres")
    def test_each_schema_is_checked_by_its_own_rows(self, project: Project) -> None:
        project.write("varve.toml", 'version = 1\nschema = "schema.sql"\n')
        project.write(SCHEMA, "CREATE TABLE notes (id INTEGER PRIMARY KEY, n INTEGER);\n")
        project.db.sql("CREATE SCHEMA t1; CREATE SCHEMA t2; CREATE SCHEMA t3")
        project.varve("migrate", "--generate", "--each-schema", "t*")
        project.db.sql("INSERT INTO t2.notes VALUES (1, NULL)")
        project.write(SCHEMA, "CREATE TABLE notes (id INTEGER PRIMARY KEY, n INTEGER NOT NULL);\n")
        project.varve("generate", "--allow", "may-fail")
        outcome = project.run("migrate", "--each-schema", "t*", "--jobs", "1", "--json")
        self.assertEqual(outcomes(outcome), ["not-started", "failed", "not-started"])

    @on_engines("postgres")
    def test_a_busy_table_gets_a_later_turn(self, project: Project) -> None:
        databases = tenants(project, 2)
        write(project, NOTES)
        project.varve("migrate", *LIST)
        write(project, NOTES, "CREATE TABLE more (n INTEGER);\n", UNIQUE)
        with holding(databases[0], "BEGIN; LOCK notes"):
            runner = project.start("migrate", *LIST, "--jobs", "1", "--lock-timeout", "500ms", "--json")
            wait_until(lambda: applied(databases) == [2, 3], "the second tenant has overtaken")
        targets = json.loads(project.finish(runner).stdout)["targets"]
        self.assertEqual([(each["outcome"], len(each["files"])) for each in targets], [("migrated", 2)] * 2)

    @on_engines("sqlite", "postgres")
    def test_a_line_holds_one_url(self, project: Project) -> None:
        write(project, NOTES)
        url = project.db.url
        for line in (f"{url} {url}", f"{url},{url}", f"{url} # old"):
            project.write("tenants.txt", line)
            project.refused("bad-url", "migrate", *LIST)
        if project.engine == "postgres":
            project.write("tenants.txt", f"{url}&password=s3cret")
            self.assertNotIn("s3cret", str(project.refused("bad-url", "migrate", *LIST)))
        self.assertEqual(project.db.tables(), [])

    @on_engines()
    def test_a_pattern_picks_databases(self, project: Project) -> None:
        write(project, NOTES)
        project.db.sql("CREATE TABLE kept (n INTEGER)")
        pattern = project.env.get("DB_DATABASE") or project.env["DB_DATABASE_PATH"]
        outcome = project.varve("migrate", "--each-database", pattern[:-2] + "*", "--json")
        self.assertEqual((outcomes(outcome), project.db.tables()), (["migrated"], ["kept", "notes"]))
        project.refused("no-targets", "migrate", "--each-database", pattern + "-none*")

    def test_flags_that_make_no_sense_are_refused(self) -> None:
        project = self.enterContext(Project())
        write(project, NOTES)
        project.refused("usage", "migrate", "--keep-going")
        project.refused("usage", "migrate", "--each-database", "*", "--jobs", "0")
        project.refused("usage", "migrate", "--each-database", "*", *LIST)
        project.refused("usage", "migrate", "--each-database", "postgres://app:s3cret@127.0.0.1:1/*")
        project.refused("bad-option", "migrate", "--each-schema", "*")
