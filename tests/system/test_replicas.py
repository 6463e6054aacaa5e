"""Servers that take no writes, and URLs that list several hosts."""

import unittest
from urllib.parse import urlsplit

from harness import Project, on_engines, settings
from harness.databases import Server
from system.sessions import free_port, own_server

NOTES = "database/migrations/0000000001-notes.sql"
MORE = "database/migrations/0000000002-more.sql"
SERVERS = ("postgres", "mariadb", "mysql")


def with_hosts(database: Server, *ports: object) -> str:
    hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
    url = urlsplit(database.url)
    return url._replace(netloc=f"{url.netloc.rpartition('@')[0]}@{hosts}").geturl()


class Replicas(unittest.TestCase):
    @on_engines(*SERVERS)
    def test_a_host_that_is_down_is_passed_over(self, project: Project) -> None:
        assert isinstance(project.db, Server)
        project.write(NOTES, "CREATE TABLE notes (n INTEGER);\n")
        project.varve("migrate", "--url", with_hosts(project.db, free_port(), project.db.port))
        self.assertEqual(project.db.tables(), ["notes"])

    def test_a_reader_is_named_as_such_and_passed_over(self) -> None:
        if "mysql" not in settings.engines():
            self.skipTest("MySQL was not selected")
        with Project("mysql") as primary, own_server("mysql"), Project("mysql") as project:
            assert isinstance(primary.db, Server) and isinstance(project.db, Server)
            project.write(NOTES, "CREATE TABLE notes (n INTEGER);\n")
            project.varve("migrate")
            project.db.on_server("SET GLOBAL super_read_only = ON")
            try:
                self.assertIn("warning[read-only]", project.varve("migrate").stderr)
                project.varve("status", "--check")
                project.write(MORE, "CREATE TABLE more (n INTEGER);\n")
                project.refused("read-only", "migrate")
                project.refused("read-only", "migrate", "--create-database", env={"DB_DATABASE": "another"})
                primary.db.on_server(f"CREATE DATABASE {project.db.name}")
                project.varve("migrate", "--url", with_hosts(project.db, project.db.port, primary.db.port))
                self.assertEqual(project.db.tables(), ["notes"])
                self.assertEqual(primary.db.sql(f"SELECT count(*) FROM {project.db.name}.migrations"), ["2"])
            finally:
                project.db.on_server("SET GLOBAL read_only = OFF")
                primary.db.on_server(f"DROP DATABASE IF EXISTS {project.db.name}")
