"""What `lint` finds in each statement, by the engine's own account."""

import json
import unittest

from harness import Project, on_engines

BASE = """
CREATE TABLE teams (id INTEGER PRIMARY KEY);
CREATE TABLE users (id INTEGER PRIMARY KEY, team_id INTEGER, name VARCHAR(40), age INTEGER);
CREATE TABLE seats (user_id INTEGER NOT NULL, n INTEGER NOT NULL, price DECIMAL(8, 2));
CREATE UNIQUE INDEX one_seat ON seats (user_id);
CREATE VIEW team_ids AS SELECT id FROM teams;
"""
POSTGRES_BASE = """
ALTER TABLE users ADD CONSTRAINT adult CHECK (age > 17) NOT VALID;
ALTER TABLE seats ADD CONSTRAINT priced CHECK (price IS NOT NULL);
CREATE TYPE mood AS ENUM ('ok');
ALTER TABLE teams ADD mood mood;
"""
MYSQL_BASE = """
CREATE TABLE events (n INTEGER)
PARTITION BY RANGE (n) (PARTITION old VALUES LESS THAN (9), PARTITION new VALUES LESS THAN MAXVALUE);
"""
COPY = "CREATE TABLE next (id INTEGER PRIMARY KEY, team_id INTEGER, name VARCHAR(40){}); "
SWAP = "DROP TABLE users; ALTER TABLE next RENAME TO users;"

EVERYWHERE = {
    "ALTER TABLE users ADD bio TEXT; ALTER TABLE users DROP COLUMN bio;": "",
    "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1); DELETE FROM t; DROP TABLE t;": "",
    "DELETE FROM users WHERE age < 0; UPDATE users SET age = 1 WHERE id = 1;": "",
    "-- varve:batch 10\nUPDATE users SET age = 1;": "",
    "DELETE FROM users WHERE 1 = 1;": "data-loss",
    "ALTER TABLE users DROP COLUMN name;": "breaks-clients data-loss",
    "-- varve:after-deploy\nALTER TABLE users DROP COLUMN name;": "data-loss",
    "-- varve:allow data-loss,breaks-clients unused\nALTER TABLE users DROP COLUMN name;": "",
    "-- varve:allow data-loss unused\nDELETE FROM seats;\nDELETE FROM users;": "data-loss",
    "DROP VIEW team_ids;": "breaks-clients",
    "alter table users rename column NAME to label;": "breaks-clients",
    "ALTER TABLE users RENAME TO people; DROP TABLE people;": "breaks-clients data-loss",
}
SQLITE = {
    "CREATE INDEX i ON users (name); UPDATE users SET age = 1;": "",
    "CREATE UNIQUE INDEX i ON seats (user_id, n);": "",
    "ALTER TABLE users ADD code TEXT; CREATE UNIQUE INDEX i ON users (code);": "",
    "ALTER TABLE users ADD code TEXT; UPDATE users SET code = name;"
    " CREATE UNIQUE INDEX i ON users (code);": "may-fail",
    COPY.format(", age INTEGER") + "INSERT INTO next SELECT * FROM users; " + SWAP: "rewrites",
    COPY.format(", age INTEGER CHECK (age > 0)")
    + "INSERT INTO next SELECT * FROM users; "
    + SWAP: "may-fail rewrites",
    COPY.format("")
    + "INSERT INTO next SELECT id, team_id, name FROM users; "
    + SWAP: "breaks-clients data-loss rewrites",
    COPY.format(", age INTEGER")
    + "INSERT INTO next (id) SELECT id FROM users; "
    + SWAP: "data-loss rewrites",
    "WITH x AS (SELECT 1) DELETE FROM users;": "data-loss",
    COPY.format(", age INTEGER") + SWAP: "data-loss",
}
POSTGRES = {
    "ALTER TABLE users ADD CONSTRAINT c CHECK (age < 200) NOT VALID;": "",
    "ALTER TABLE users VALIDATE CONSTRAINT adult;": "",
    "ALTER TABLE seats ALTER price SET NOT NULL;": "",
    "ALTER TABLE seats ALTER price TYPE DECIMAL(9, 2), ADD UNIQUE USING INDEX one_seat;": "locks",
    "ALTER TABLE seats ADD UNIQUE USING INDEX one_seat;": "",
    "ALTER TABLE users ADD boss INTEGER REFERENCES users;": "",
    "ALTER TABLE users ADD bio text; UPDATE users SET bio = '' WHERE id = 1;": "",
    "ALTER TABLE users RENAME TO people; CREATE VIEW users AS TABLE people;": "",
    "CREATE TABLE t (u INTEGER); ALTER TABLE t ADD FOREIGN KEY (u) REFERENCES users;": "",
    "-- varve:no-transaction\n"
    "ALTER TABLE users ADD bio text; ALTER TABLE users VALIDATE CONSTRAINT adult;": "",
    "ALTER TABLE users ADD bio text; ALTER TABLE users VALIDATE CONSTRAINT adult;": "locks",
    "ALTER TABLE teams ADD bio text; SELECT count(*) FROM users WHERE age > 1;": "locks",
    "ALTER TABLE users ALTER name SET NOT NULL;": "locks may-fail",
    "ALTER TABLE users ADD code text NOT NULL;": "breaks-clients locks may-fail",
    "ALTER TABLE users ADD n serial;": "rewrites",
    "CREATE UNIQUE INDEX CONCURRENTLY i ON users (name);": "may-fail",
    "ALTER TABLE users DROP name, ADD name text;": "data-loss",
    "WITH d AS (DELETE FROM users RETURNING id) SELECT count(*) FROM d;": "data-loss",
    "CREATE PROCEDURE p() LANGUAGE sql AS 'DELETE FROM users'; CALL p();": "data-loss",
    "DO $$ BEGIN RAISE NOTICE 'TRUNCATE users'; END $$;": "",
    "CREATE SCHEMA app; SET search_path = app, public; CREATE TABLE t (a int);": "",
    "CREATE SCHEMA app; ALTER TABLE seats SET SCHEMA app;": "breaks-clients",
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; COPY teams (id) FROM stdin;\n1\n\\.\n": "",
    "ALTER TABLE users ADD bio text; "
    "UPDATE users u SET bio = '' FROM teams t WHERE t.id = u.team_id;": "locks",
    "ALTER VIEW team_ids RENAME COLUMN id TO team;": "breaks-clients",
    "ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';": "breaks-clients",
    "REINDEX TABLE users;": "locks",
    "REINDEX TABLE CONCURRENTLY users;": "",
    "VACUUM FULL users;": "rewrites",
    "TRUNCATE seats, users;": "data-loss",
    "UPDATE users SET age = 1;": "locks",
    "DO $$ BEGIN IF true THEN DELETE FROM users; END IF; END $$;": "data-loss",
    "DO $$ BEGIN ALTER TABLE users RENAME name TO label; END $$;": "breaks-clients",
}
MYSQL = {
    "ALTER TABLE users ADD bio TEXT, ALGORITHM=INSTANT;": "",
    "ALTER TABLE users ADD INDEX i (name), LOCK=NONE;": "",
    "ALTER TABLE users MODIFY name VARCHAR(100);": "rewrites",
    "ALTER TABLE users MODIFY age INTEGER NOT NULL;": "may-fail",
    "ALTER TABLE users ADD INDEX i (name), ALGORITHM=COPY;": "rewrites",
    "CREATE INDEX i ON users (name) LOCK=SHARED;": "locks",
    "CREATE FULLTEXT INDEX i ON users (name);": "rewrites",
    "ALTER TABLE users PARTITION BY HASH (id) PARTITIONS 2;": "rewrites",
    "LOCK TABLES users WRITE; CREATE INDEX i ON users (name); UNLOCK TABLES;": "locks",
    "PREPARE s FROM 'ALTER TABLE users MODIFY age BIGINT'; EXECUTE s;": "rewrites",
    "ALTER TABLE users MODIFY age BIGINT, ALGORITHM=DEFAULT, LOCK=DEFAULT;": "rewrites",
    "ALTER TABLE seats ENGINE=MyISAM;": "rewrites",
    "SET sql_mode = 'ANSI_QUOTES'; ALTER TABLE \"users\" ADD bio TEXT;": "",
    "DELETE u FROM users u;": "data-loss",
    "ALTER TABLE events DROP PARTITION old;": "data-loss",
    "TRUNCATE TABLE users;": "data-loss",
}
MARIADB = {
    "ALTER TABLE users WAIT 5 MODIFY age BIGINT;": "rewrites",
    "SET STATEMENT lock_wait_timeout = 5 FOR ALTER TABLE users MODIFY age BIGINT;": "rewrites",
    "CREATE OR REPLACE TABLE teams (id INTEGER PRIMARY KEY);": "breaks-clients data-loss",
}


class Findings(unittest.TestCase):
    @on_engines()
    def test_statements(self, project: Project) -> None:
        own = {"sqlite": SQLITE, "postgres": POSTGRES, "mariadb": MYSQL | MARIADB, "mysql": MYSQL}[
            project.engine
        ]
        project.write(
            "database/migrations/1-base.sql",
            BASE + {"postgres": POSTGRES_BASE, "mysql": MYSQL_BASE}.get(project.db.dialect, ""),
        )
        project.varve("seal")
        for sql, expected in (EVERYWHERE | own).items():
            project.write("database/migrations/2-change.sql", sql)
            outcome = project.run("lint", "--json")
            with self.subTest(sql=sql, outcome=outcome.stdout):
                found = {finding["hazard"] for finding in json.loads(outcome.stdout)["findings"]}
                self.assertEqual((outcome.code, sorted(found)), (int(bool(expected)), expected.split()))
