"""Ways to a server: through a pooler, and over TLS."""

import subprocess
import unittest
from pathlib import Path

from harness import Project, on_engines
from system.sessions import free_port, holding, open_folder, pgbouncer, serving

LOG = "database/migrations/0000000001-log.sql"


def make_certificate(folder: Path, name: str) -> Path:
    """Signed by itself, for the name localhost only. Its key is beside it."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    )
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    key.chmod(0o644)
    return certificate


class Pooler(unittest.TestCase):
    @on_engines("postgres")
    def test_eight_runners_leave_nothing_in_the_pool(self, project: Project) -> None:
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        for n in range(2, 12):
            sql = f"SET work_mem = '77kB'; SELECT pg_sleep(0.02); INSERT INTO log VALUES ({n});"
            project.write(f"database/migrations/{n:010}-row.sql", sql)
        with pgbouncer(project.db) as url:
            runners = [project.start("migrate", "--url", url) for _ in range(8)]
            for outcome in map(project.finish, runners):
                self.assertEqual(outcome.code, 0, outcome)
            self.assertEqual(project.db.sql("SELECT count(*), count(DISTINCT n) FROM log"), ["10|10"])
            here = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            self.assertEqual(
                project.db.sql(f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND {here}"), []
            )
            settings = ["-cSHOW work_mem", "-cSHOW lock_timeout"] * 3
            shown = subprocess.run(
                ["psql", "-XAt", url, *settings], check=True, capture_output=True, text=True
            )
            self.assertEqual(shown.stdout.split(), project.db.sql("SHOW work_mem; SHOW lock_timeout") * 3)

    @on_engines("postgres")
    def test_a_concurrent_build_needs_a_session(self, project: Project) -> None:
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        project.write("database/migrations/0000000002-index.sql", "CREATE INDEX CONCURRENTLY i ON log (n);")
        with pgbouncer(project.db) as url:
            self.assertIn("needs-direct-connection", project.varve("migrate", "--url", url, code=1).stderr)
        self.assertEqual(project.db.tables(), [])
        with pgbouncer(project.db, "pool_mode = session") as url:
            project.varve("migrate", "--url", f"{url}?pooler=session")
        self.assertEqual(project.ledger(), project.migrations())

    @on_engines("postgres")
    def test_stacks_lock_holds_through_a_pooler(self, project: Project) -> None:
        project.write("buddy", "")
        project.write(LOG, "CREATE TABLE log (n INTEGER);")
        with pgbouncer(project.db) as url:
            with holding(project.db, "SELECT pg_advisory_lock(-2012371714, -481306629)"):
                outcome = project.varve("migrate", "--url", url, "--lock-timeout", "20ms", code=1)
            self.assertIn("error[locked]", outcome.stderr)
            project.varve("migrate", "--url", url)
        self.assertLessEqual({"log", "oauth_clients"}, set(project.db.tables()))


class Tls(unittest.TestCase):
    def assert_checks_certificates(self, project: Project, url: str, folder: Path) -> None:
        def connect(address: str, query: str, code: int) -> None:
            outcome = project.varve("migrate", "--dry-run", "--url", f"{address}?{query}", code=code)
            self.assertEqual("error[cannot-connect]" in outcome.stderr, code == 1, outcome)

        by_name = url.replace("127.0.0.1", "localhost")
        ours, stranger = folder / "server.pem", make_certificate(folder, "stranger")
        connect(url, "", 0)
        connect(url, "sslmode=require", 0)
        connect(by_name, f"sslmode=verify-full&sslrootcert={ours}", 0)
        connect(by_name, f"sslmode=verify-full&sslrootcert={stranger}", 1)
        connect(by_name, "sslmode=verify-full", 1)
        connect(url, f"sslmode=verify-full&sslrootcert={ours}", 1)

    @on_engines("postgres")
    def test_postgres(self, project: Project) -> None:
        with pgbouncer(project.db) as url:
            outcome = project.varve("migrate", "--url", f"{url}?sslmode=require", code=1)
            self.assertIn("SSL", outcome.stderr)
        with open_folder() as folder:
            certificate = make_certificate(folder, "server")
            tls = [f"client_tls_cert_file = {certificate}", f"client_tls_key_file = {folder}/server.key"]
            with pgbouncer(project.db, "client_tls_sslmode = require", *tls) as url:
                project.varve("migrate", "--url", f"{url}?sslmode=disable", code=1)
                self.assert_checks_certificates(project, url, folder)

    @on_engines("mariadb")
    def test_mariadb(self, project: Project) -> None:
        with open_folder() as folder:
            (folder / "app").mkdir()
            port = free_port()
            url = f"mysql://root@127.0.0.1:{port}/app"
            server = [
                "/usr/sbin/mariadbd",
                "--no-defaults",
                "--skip-grant-tables",
                "--bind-address=127.0.0.1",
            ]
            server += ["--skip-innodb", "--default-storage-engine=MyISAM", f"--datadir={folder}"]
            server += [f"--socket={folder}/socket", f"--port={port}"]
            with serving(server, port):
                outcome = project.varve("migrate", "--url", f"{url}?sslmode=require", code=1)
                self.assertIn("TLS is required", outcome.stderr)
            server += [f"--ssl-cert={make_certificate(folder, 'server')}", f"--ssl-key={folder}/server.key"]
            with serving(server, port):
                self.assert_checks_certificates(project, url, folder)
