"""TLS options, against servers with and without a certificate."""

import shutil
import subprocess
import unittest
from pathlib import Path

from harness import Project, on_engines
from system.sessions import free_port, open_folder, pgbouncer, serving


def make_certificate(folder: Path, name: str) -> Path:
    """Signed by itself, for the name localhost only. Its key is beside it."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    )
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    key.chmod(0o644)
    return certificate


class Tls(unittest.TestCase):
    def connect(self, project: Project, url: str, succeeds: bool, **variables: object) -> str:
        usual = project.env
        project.env = usual | {name: str(value) for name, value in variables.items()}
        command = ("migrate", "--dry-run", "--url", url)
        outcome = project.varve(*command) if succeeds else project.refused("cannot-connect", *command)
        project.env = usual
        self.assertEqual("error[cannot-connect]" in outcome.stderr, not succeeds, outcome)
        return outcome.stderr

    def assert_insists_on_tls(self, project: Project, url: str, folder: Path) -> None:
        """The server has no TLS."""
        ours = folder / "server.pem"
        self.connect(project, f"{url}?sslmode=prefer", True)
        self.connect(project, f"{url}?sslmode=disable", True, DB_SSL_CA=ours)
        self.connect(project, f"{url}?sslmode=prefer", False, DB_SSL="true")
        for query in ("sslmode=require", "sslrootcert=system", f"sslrootcert={ours}", f"ssl-ca={ours}"):
            self.assertIn("SSL", self.connect(project, f"{url}?{query}", False))

    def assert_checks_certificates(self, project: Project, url: str, folder: Path) -> None:
        by_name = url.replace("127.0.0.1", "localhost")
        ours, stranger = folder / "server.pem", make_certificate(folder, "stranger")
        self.connect(project, url, True)
        self.connect(project, f"{url}?sslmode=require", True)
        self.connect(project, f"{by_name}?sslmode=verify-full&sslrootcert={ours}", True)
        self.connect(project, f"{url}?sslmode=verify-full&sslrootcert={ours}", False)
        for mode in ("", "sslmode=require", "sslmode=verify-ca"):
            self.connect(project, f"{url}?{mode}&sslrootcert={ours}", True)
        for mode in ("", "sslmode=require", "sslmode=verify-ca", "sslmode=verify-full"):
            self.connect(project, f"{by_name}?{mode}&sslrootcert={stranger}", False)
            self.connect(project, f"{by_name}?{mode}&sslrootcert={folder}/missing.pem", False)
            self.connect(project, f"{by_name}?{mode}", True, DB_SSL_CA=ours)
            self.connect(project, f"{by_name}?{mode}", False, DB_SSL_CA=stranger)
        for query in ("sslrootcert=system", "sslmode=verify-ca", "sslmode=verify-full"):
            self.connect(project, f"{by_name}?{query}", False)
            self.connect(project, f"{by_name}?{query}", True, SSL_CERT_FILE=ours)
            self.connect(project, f"{url}?{query}", False, SSL_CERT_FILE=ours)

    def assert_follows_libpq(self, project: Project, url: str, folder: Path) -> None:
        by_name = url.replace("127.0.0.1", "localhost")
        ours, stranger = folder / "server.pem", folder / "stranger.pem"
        self.connect(project, f"{by_name}?sslmode=verify-full", True, PGSSLROOTCERT=ours)
        self.connect(project, f"{by_name}?sslmode=require", False, PGSSLROOTCERT=stranger)
        self.connect(project, by_name, False, PGSSLROOTCERT="system")
        self.connect(project, url, False, PGSSLROOTCERT=ours, PGSSLMODE="verify-full", DB_SSL="true")
        (folder / ".postgresql").mkdir()
        shutil.copy(ours, folder / ".postgresql/root.crt")
        self.connect(project, f"{url}?sslmode=verify-ca", True, HOME=folder)
        shutil.copy(stranger, folder / ".postgresql/root.crt")
        self.connect(project, f"{by_name}?sslmode=verify-full", False, HOME=folder, SSL_CERT_FILE=ours)

    @on_engines("postgres")
    def test_postgres(self, project: Project) -> None:
        with open_folder() as folder:
            certificate = make_certificate(folder, "server")
            with pgbouncer(project.db) as url:
                self.assert_insists_on_tls(project, url, folder)
            tls = [f"client_tls_cert_file = {certificate}", f"client_tls_key_file = {folder}/server.key"]
            with pgbouncer(project.db, "client_tls_sslmode = require", *tls) as url:
                self.connect(project, f"{url}?sslmode=disable", False)
                self.assert_checks_certificates(project, url, folder)
                self.assert_follows_libpq(project, url, folder)

    @on_engines("postgres")
    def test_the_scratch_database_is_secured_too(self, project: Project) -> None:
        project.write("database/migrations/0000000001-log.sql", "CREATE TABLE log (n INTEGER);")
        project.env["DB_SSL"] = "true"
        with pgbouncer(project.new_database()) as url:
            self.assertIn("SSL", project.refused("no-scratch", "verify", "--scratch-url", url).stderr)

    @on_engines("mariadb")
    def test_mariadb(self, project: Project) -> None:
        with open_folder() as folder:
            (folder / "app").mkdir()
            certificate = make_certificate(folder, "server")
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
            with serving([*server, "--general-log", f"--general-log-file={folder}/log"], port):
                self.assert_insists_on_tls(project, url, folder)
                self.connect(project, url.replace("root", "careless"), True)
                self.connect(project, url.replace("root", "careful") + "?sslmode=require", False)
            logins = (folder / "log").read_text()
            self.assertIn("careless", logins)
            self.assertNotIn("careful", logins)
            with serving([*server, f"--ssl-cert={certificate}", f"--ssl-key={folder}/server.key"], port):
                self.assert_checks_certificates(project, url, folder)
