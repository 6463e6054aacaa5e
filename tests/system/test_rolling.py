"""Between the halves of a rolling change, the old release and the new one both read and write correctly."""

import json
import random
import unittest
from dataclasses import dataclass, field

from harness import Project, on_engines
from harness.databases import SqlError
from system.counted import Timing, kill_runs

SERVERS = ("postgres", "mariadb", "mysql")
TEAMS = "CREATE TABLE teams (id INT PRIMARY KEY);\n"


def users(*members: str) -> str:
    return "CREATE TABLE users (\n  id INT PRIMARY KEY,\n  " + "\n  , ".join(members) + "\n);\n"


def as_people(*members: str) -> str:
    return users(*members).replace("users (", "people ( -- varve:renamed-from users")


def renamed(old: str, definition: str) -> str:
    return f"{definition} -- varve:renamed-from {old}"


@dataclass(frozen=True)
class Rolling:
    before: str
    after: str
    rows: str
    writes: str
    between: dict[str, list[str]]
    finally_: dict[str, list[str]]
    refused: list[str] = field(default_factory=list)
    flags: tuple[str, ...] = ()
    hazards: frozenset[str] = frozenset()


class Releases(unittest.TestCase):
    def start(self, project: Project, schema: str) -> None:
        project.write("varve.toml", 'version = 1\nschema = "schema.sql"\n')
        project.write("schema.sql", schema)
        project.varve("migrate", "--generate")

    def declare(self, project: Project, schema: str, *flags: str) -> list[dict[str, object]]:
        (project.root / "schema.sql").unlink()
        project.write("schema.sql", schema)
        planned = json.loads(project.varve("generate", "--rolling", "--json", *flags).stdout)
        return list(planned["files"])

    def reads(self, project: Project, expected: dict[str, list[str]]) -> None:
        self.assertEqual({query: project.db.sql(query) for query in expected}, expected)

    def roll(self, project: Project, change: Rolling) -> None:
        self.start(project, change.before)
        project.db.sql(change.rows)
        catalog, rows = project.db.catalog(), sorted(project.db.sql("SELECT * FROM users"))
        files = self.declare(project, change.after, *change.flags)
        names = [str(file["name"]) for file in files]
        findings = json.loads(project.run("lint", "--json", *names).stdout)["findings"]
        self.assertEqual({finding["hazard"] for finding in findings}, change.hazards, findings)

        project.varve("migrate", "--dry-run")
        if first_half := sum(not file["afterDeploy"] for file in files):
            project.varve("migrate", "--before-deploy")
            project.varve("rollback", "--steps", str(first_half), *(["--force"] if change.flags else []))
            self.assertEqual(project.db.catalog(), catalog)
            restored = sorted(project.db.sql("SELECT * FROM users"))
            self.assertEqual(*([sorted(row.split("|")) for row in each] for each in (restored, rows)))

        project.varve("migrate", "--before-deploy")
        project.varve("status", "--check")
        project.db.sql(change.writes)
        for statement in change.refused:
            with self.assertRaises(SqlError, msg=statement):
                project.db.sql(statement)
        self.reads(project, change.between)
        project.varve("migrate")
        self.reads(project, change.finally_)
        project.varve("verify")
        with Project(project.engine) as fresh:
            self.start(fresh, change.after)
            self.assertEqual(project.replays(), fresh.db.catalog())


class Renames(Releases):
    @on_engines(*SERVERS)
    def test_indexes_keys_and_default_go_along(self, project: Project) -> None:
        def schema(name: str, team: str, hints: bool) -> str:
            columns = [f"{name} VARCHAR(20) NOT NULL DEFAULT 'anon'", f"{team} INT"]
            if hints:
                columns = [renamed("name", columns[0]), renamed("team", columns[1])]
            key = f"CONSTRAINT in_team FOREIGN KEY ({team}) REFERENCES teams (id) ON DELETE SET NULL"
            table = users(*columns, f"CONSTRAINT one_name UNIQUE ({name})", key)
            return f"{TEAMS}\n{table}CREATE INDEX by_team ON users ({team}, {name});"

        self.roll(
            project,
            Rolling(
                before=schema("name", "team", False),
                after=schema("label", "crew", True),
                rows="INSERT INTO teams VALUES (1), (2); "
                "INSERT INTO users VALUES (1, 'ada', 1), (2, 'bo', 2)",
                writes="""INSERT INTO users (id, name, team) VALUES (3, 'old', 1);
                INSERT INTO users (id, label, crew) VALUES (4, 'new', 1); INSERT INTO users (id) VALUES (5);
                UPDATE users SET label = 'Ada' WHERE id = 1; UPDATE users SET name = 'OLD' WHERE id = 3;
                UPDATE users SET crew = NULL WHERE id = 4; DELETE FROM teams WHERE id = 2""",
                refused=[
                    "INSERT INTO users (id, label) VALUES (6, 'bo')",
                    "UPDATE users SET crew = 9",
                    "UPDATE users SET label = NULL WHERE id = 1",
                ],
                between={
                    "SELECT name, label, team, crew FROM users ORDER BY id": [
                        "Ada|Ada|1|1",
                        "bo|bo|NULL|NULL",
                        "OLD|OLD|1|1",
                        "new|new|NULL|NULL",
                        "anon|anon|NULL|NULL",
                    ]
                },
                finally_={
                    "SELECT label, crew FROM users ORDER BY id": [
                        "Ada|1",
                        "bo|NULL",
                        "OLD|1",
                        "new|NULL",
                        "anon|NULL",
                    ]
                },
            ),
        )

    @on_engines(*SERVERS)
    def test_null_is_told_from_the_default(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("n INT DEFAULT 7", "CONSTRAINT positive CHECK (n > 0)"),
                after=users(renamed("n", "m INT DEFAULT 7"), "CONSTRAINT positive CHECK (m > 0)"),
                rows="INSERT INTO users VALUES (1, NULL), (2, 3)",
                writes="""INSERT INTO users (id, n) VALUES (3, NULL), (4, 4);
                INSERT INTO users (id) VALUES (5);
                INSERT INTO users (id, m) VALUES (6, NULL), (7, 7), (8, 8)""",
                refused=["INSERT INTO users (id, m) VALUES (9, -1)"],
                between={
                    "SELECT n FROM users ORDER BY id": ["NULL", "3", "NULL", "4", "7", "NULL", "7", "8"]
                },
                finally_={
                    "SELECT m FROM users ORDER BY id": ["NULL", "3", "NULL", "4", "7", "NULL", "7", "8"]
                },
                hazards=frozenset() if project.engine == "postgres" else frozenset({"rewrites"}),
            ),
        )

    @on_engines(*SERVERS)
    def test_each_release_has_its_own_type(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("age VARCHAR(3) NOT NULL"),
                after=users(renamed("age", "years INT NOT NULL")),
                rows="INSERT INTO users VALUES (1, '36')",
                writes="INSERT INTO users (id, age) VALUES (2, '5'); "
                "INSERT INTO users (id, years) VALUES (3, 99)",
                refused=[
                    "INSERT INTO users (id, age) VALUES (4, '1.5')",
                    "INSERT INTO users (id, years) VALUES (4, 1000)",
                    "INSERT INTO users (id) VALUES (4)",
                ],
                between={"SELECT age, years + 1 FROM users ORDER BY id": ["36|37", "5|6", "99|100"]},
                finally_={"SELECT years FROM users ORDER BY id": ["36", "5", "99"]},
                flags=("--allow", "data-loss"),
            ),
        )

    @on_engines(*SERVERS)
    def test_a_view_follows(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("name TEXT") + "CREATE VIEW names AS SELECT id, name AS shown FROM users;",
                after=users(renamed("name", "label TEXT"))
                + "CREATE VIEW names AS SELECT id, label AS shown FROM users;",
                rows="INSERT INTO users VALUES (1, 'ada')",
                writes="INSERT INTO users (id, name) VALUES (2, 'old')",
                between={"SELECT shown FROM names ORDER BY id": ["ada", "old"]},
                finally_={"SELECT shown FROM names ORDER BY id": ["ada", "old"]},
            ),
        )

    @on_engines(*SERVERS)
    def test_a_table(self, project: Project) -> None:
        members = (
            "name VARCHAR(9) NOT NULL DEFAULT 'anon'",
            "team INT",
            "CONSTRAINT in_team FOREIGN KEY (team) REFERENCES teams (id)",
        )
        self.roll(
            project,
            Rolling(
                before=TEAMS + users(*members),
                after=TEAMS + as_people(*members),
                rows="INSERT INTO users (id, name) VALUES (1, 'ada')",
                writes="INSERT INTO users (id) VALUES (2); INSERT INTO people (id) VALUES (3); "
                "UPDATE people SET name = 'Ada' WHERE id = 1",
                between={
                    "SELECT name FROM users ORDER BY id": ["Ada", "anon", "anon"],
                    "SELECT count(*) FROM people": ["3"],
                },
                finally_={"SELECT name FROM people ORDER BY id": ["Ada", "anon", "anon"]},
            ),
        )

    @on_engines(*SERVERS)
    def test_each_half_can_be_killed(self, project: Project) -> None:
        after = users(renamed("n", "m INT NOT NULL"))
        self.start(project, users("n INT NOT NULL"))
        project.db.sql("INSERT INTO users VALUES " + ", ".join(f"({n}, {n})" for n in range(5000)))
        self.declare(project, after)
        timing, chance = Timing(idle=0.01, whole=0.1), random.Random(1)
        self.assertGreater(kill_runs(project, lambda: ["migrate", "--before-deploy"], timing, chance), 0)
        project.db.sql("INSERT INTO users (id, n) VALUES (5000, 5000)")
        kill_runs(project, lambda: ["migrate"], timing, chance)
        self.reads(project, {"SELECT count(*) FROM users WHERE m = id": ["5001"]})
        project.replays()

    @on_engines(*SERVERS)
    def test_a_write_that_passed_the_triggers_stops_the_drop(self, project: Project) -> None:
        self.start(project, users("name TEXT"))
        project.db.sql("INSERT INTO users VALUES (1, 'ada')")
        self.declare(project, users(renamed("name", "label TEXT")))
        project.varve("migrate", "--before-deploy")
        write = "UPDATE users SET name = 'ADA';"
        if project.engine == "postgres":
            project.db.sql(f"SET session_replication_role = replica; {write}")
        else:
            trigger = "CREATE TRIGGER late BEFORE UPDATE ON users FOR EACH ROW SET NEW.label = OLD.label"
            project.db.sql(f"{trigger}; {write} DROP TRIGGER late")
        self.assertIn("1 row", project.refused("out-of-step", "migrate").stderr)
        project.db.sql("UPDATE users SET label = name")
        project.varve("migrate")
        self.reads(project, {"SELECT * FROM users": ["1|ADA"]})


class Corners(Releases):
    @on_engines(*SERVERS)
    def test_a_backfill_follows_a_column_that_leaves(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("a VARCHAR(9)"),
                after=users(
                    "optional VARCHAR(9) -- varve:backfill upper(a)",
                    "usual VARCHAR(9) NOT NULL DEFAULT '-' -- varve:backfill upper(a)",
                ),
                rows="INSERT INTO users VALUES (1, 'x')",
                writes="UPDATE users SET a = 'y'; "
                "INSERT INTO users (id, a) VALUES (2, 'z'); INSERT INTO users (id) VALUES (3)",
                between={},
                finally_={"SELECT optional, usual FROM users ORDER BY id": ["Y|Y", "Z|Z", "NULL|-"]},
                flags=("--allow", "data-loss"),
            ),
        )

    @on_engines(*SERVERS)
    def test_renamed_required_and_filled_beside_a_narrowing(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("a VARCHAR(9)", "k VARCHAR(30) NOT NULL", "CONSTRAINT q UNIQUE (a, k)"),
                after=users(
                    renamed("a", "b VARCHAR(9) NOT NULL") + " varve:backfill 'z'",
                    "k VARCHAR(9) NOT NULL",
                    "CONSTRAINT q UNIQUE (b, k)",
                ),
                rows="INSERT INTO users VALUES (1, 'x', 'k')",
                writes="INSERT INTO users (id, k) VALUES (2, 'k')",
                between={"SELECT a, b FROM users ORDER BY id": ["x|x", "z|z"]},
                finally_={"SELECT b FROM users ORDER BY id": ["x", "z"]},
                flags=("--allow", "data-loss"),
            ),
        )

    @on_engines("mariadb", "mysql")
    def test_what_an_insert_may_leave_out(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users(
                    "a INT NOT NULL", "e ENUM('x', 'y') NOT NULL", "t TEXT", "FULLTEXT KEY words (t)"
                ),
                after=users(
                    renamed("a", "b INT NOT NULL"),
                    renamed("e", "f ENUM('x', 'y') NOT NULL"),
                    "t TEXT",
                    "FULLTEXT KEY words (t)",
                ),
                rows="INSERT INTO users VALUES (1, 1, 'y', '')",
                writes="INSERT INTO users (id, b) SELECT 2, 2",
                refused=["INSERT INTO users (id) VALUES (3)"],
                between={"SELECT a, f FROM users ORDER BY id": ["1|y", "2|x"]},
                finally_={"SELECT b, f FROM users ORDER BY id": ["1|y", "2|x"]},
                hazards=frozenset({"rewrites"}),
            ),
        )

    @on_engines("postgres")
    def test_composite_values_and_domains(self, project: Project) -> None:
        types = "CREATE TYPE pair AS (x int, y int); CREATE DOMAIN five AS int DEFAULT 5;\n"
        self.roll(
            project,
            Rolling(
                before=types + users("a pair", "n five"),
                after=types + users(renamed("a", "b pair"), "n five"),
                rows="INSERT INTO users VALUES (1, '(1,2)')",
                writes="INSERT INTO users (id, b) VALUES (2, '(1,)')",
                between={},
                finally_={"SELECT b FROM users ORDER BY id": ["(1,2)", "(1,)"]},
            ),
        )
        project.write("schema.sql", types + users("b pair", renamed("n", "m five")))
        self.assertIn("its domain", project.refused("cannot-roll", "generate", "--rolling").stderr)


class Types(Releases):
    @on_engines(*SERVERS)
    def test_a_wider_type_is_there_for_the_new_release(self, project: Project) -> None:
        rest = "CREATE INDEX by_n ON users (n); CREATE VIEW twice AS SELECT id, n * 2 AS n FROM users;"
        self.roll(
            project,
            Rolling(
                before=users("n INT NOT NULL DEFAULT 1", "CONSTRAINT one_n UNIQUE (id, n)") + rest,
                after=users("n BIGINT NOT NULL DEFAULT 1", "CONSTRAINT one_n UNIQUE (id, n)") + rest,
                rows="INSERT INTO users VALUES (1, 5)",
                writes="INSERT INTO users VALUES (2, 5000000000); INSERT INTO users (id) VALUES (3)",
                between={"SELECT n FROM twice ORDER BY id": ["10", "10000000000", "2"]},
                finally_={"SELECT n FROM users ORDER BY id": ["5", "5000000000", "1"]},
            ),
        )

    @on_engines(*SERVERS)
    def test_a_narrower_type_waits_for_the_deploy(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("name VARCHAR(20)", "note VARCHAR(10)"),
                after=users("name VARCHAR(5)", "note VARCHAR(20)"),
                rows="INSERT INTO users VALUES (1, 'ada', 'a')",
                writes="INSERT INTO users VALUES (2, 'a long name', 'a longer note'); "
                "UPDATE users SET name = 'bo' WHERE id = 2",
                between={"SELECT name, note FROM users ORDER BY id": ["ada|a", "bo|a longer note"]},
                finally_={"SELECT name, note FROM users ORDER BY id": ["ada|a", "bo|a longer note"]},
                flags=("--allow", "data-loss"),
            ),
        )

    @on_engines(*SERVERS)
    def test_a_value_that_does_not_fit_stops_the_copy(self, project: Project) -> None:
        self.start(project, users("n VARCHAR(9)"))
        project.db.sql("INSERT INTO users VALUES (1, '007')")
        project.write("schema.sql", users("n INT"))
        self.assertIn(
            "warning[retyped-after-deploy]", project.varve("generate", "--rolling", "--force").stderr
        )
        project.refused("values-do-not-fit", "migrate")
        project.db.sql("UPDATE users SET n = '7'")
        project.varve("migrate")
        self.reads(project, {"SELECT id, n + 1 FROM users": ["1|8"]})


class ComingsAndGoings(Releases):
    @on_engines(*SERVERS)
    def test_a_required_column_comes_and_another_goes(self, project: Project) -> None:
        self.roll(
            project,
            Rolling(
                before=users("name VARCHAR(9)", "fax VARCHAR(9) NOT NULL", "code VARCHAR(9)") + TEAMS,
                after=users(
                    "name VARCHAR(9)",
                    "shout VARCHAR(20) NOT NULL -- varve:backfill upper(concat(name, fax))",
                    "code VARCHAR(9) NOT NULL -- varve:backfill 'none'",
                ),
                rows="INSERT INTO users VALUES (1, 'ada', 'a', 'x')",
                writes="""INSERT INTO users (id, name, fax) VALUES (2, 'old', 'b');
                INSERT INTO teams VALUES (1);
                INSERT INTO users (id, name, shout, code) VALUES (3, 'new', 'hey', 'y')""",
                between={
                    "SELECT shout, code, fax FROM users ORDER BY id": [
                        "ADAA|x|a",
                        "OLDB|none|b",
                        "hey|y|NULL",
                    ]
                },
                finally_={"SELECT shout FROM users ORDER BY id": ["ADAA", "OLDB", "hey"]},
                flags=("--allow", "data-loss"),
            ),
        )

    @on_engines(*SERVERS)
    def test_what_cannot_roll_is_refused(self, project: Project) -> None:
        members = ("a INT", "b INT", "c INT GENERATED ALWAYS AS (b + 1) STORED")
        loose = "CREATE TABLE notes (body TEXT);"
        self.start(project, users(*members) + loose)
        files = project.migrations()
        for reason, schema in {
            "primary key to go through": users(*members)
            + f"CREATE TABLE notes ({renamed('body', 'text TEXT')}\n);",
            "part of the primary key": users(*members).replace("id INT", "id BIGINT") + loose,
            "c is computed from it": users(*members).replace("b INT", "b BIGINT") + loose,
            "release of its own": as_people(*members, "d INT") + loose,
        }.items():
            project.write("schema.sql", schema)
            self.assertIn(reason, project.refused("cannot-roll", "generate", "--rolling").stderr)
        self.assertEqual(project.migrations(), files)

    @on_engines("mariadb")
    def test_a_check_that_cannot_follow_is_refused(self, project: Project) -> None:
        self.start(project, users("a INT CHECK (a > 0)"))
        project.write("schema.sql", users("a BIGINT CHECK (a > 0)"))
        self.assertIn("named constraint", project.refused("cannot-roll", "generate", "--rolling").stderr)

    @on_engines("sqlite")
    def test_on_sqlite_the_flag_changes_nothing(self, project: Project) -> None:
        self.start(project, users("name TEXT"))
        project.write("schema.sql", users(renamed("name", "label TEXT")))
        self.assertEqual(
            *(project.varve("generate", "--dry-run", *flags).stdout for flags in ((), ("--rolling",)))
        )
