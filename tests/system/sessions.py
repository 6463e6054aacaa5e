"""Other parties to a database: a client that holds a transaction open, and PgBouncer."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from unittest import mock

from harness import Database, settings
from harness.databases import Server
from harness.project import require

PATIENCE_SECONDS = 60


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting until {what}")
        time.sleep(0.05)


def sessions_running(database: Database, text: str) -> list[str]:
    """The ids of the server's sessions that are busy with a statement that starts with `text`."""
    if database.dialect == "postgres":
        busy = "pid FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query"
    else:
        busy = "id FROM information_schema.processlist WHERE db = database() AND info"
    own = "pid <> pg_backend_pid()" if database.dialect == "postgres" else "id <> connection_id()"
    return database.sql(f"SELECT {busy} LIKE '{text}%' AND {own}")


def await_statement(database: Database, text: str) -> str:
    wait_until(lambda: sessions_running(database, text), f"the server runs {text}")
    return sessions_running(database, text)[0]


@contextmanager
def holding(database: Database, statements: str) -> Iterator[None]:
    """Keeps a session open that has run the statements."""
    command = database.client() + (["--unbuffered"] if database.dialect == "mysql" else [])
    password = database.password if isinstance(database, Server) else ""
    environment = os.environ | {"PGPASSWORD": password, "MYSQL_PWD": password}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as client:
        assert client.stdin and client.stdout
        client.stdin.write(f"{statements};\nSELECT 'held';\n")
        client.stdin.flush()
        require("held\n" in client.stdout, f"the client failed on {statements}")
        yield


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def open_folder() -> Iterator[Path]:
    """A temporary folder that a server can use without being root."""
    with tempfile.TemporaryDirectory(prefix="varve-") as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@contextmanager
def serving(command: list[str], port: int) -> Iterator[None]:
    def listens() -> bool:
        require(server.poll() is None, f"{command[0]} did not start")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    user = ["--user=nobody"] if os.geteuid() == 0 else []
    with subprocess.Popen(command + user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(listens, f"{command[0]} listens")
            yield
        finally:
            server.kill()


@contextmanager
def pgbouncer(database: Database, *options: str, entry: str = "", more: str = "") -> Iterator[str]:
    """Gives the database's URL through a pooler in transaction mode, where it may have another entry."""
    assert isinstance(database, Server)
    port = free_port()
    login = f"dbname={database.name} user={database.user}" + (
        f" password={database.password}" if database.password else ""
    )
    lines = [
        f"[databases]\n{entry or database.name} = host={database.host} port={database.port} {login} {more}",
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any",
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1",
        *options,
    ]
    with open_folder() as folder:
        (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        with serving(["/usr/sbin/pgbouncer", str(folder / "pgbouncer.ini")], port):
            yield f"postgres://{database.user}@127.0.0.1:{port}/{database.name}"


@contextmanager
def own_servers(engine: str, variables: list[str], flags: str = "") -> Iterator[None]:
    """Starts what scripts/with-servers calls `engine`, and takes the variables that it sets."""
    # The servers last until `cat` finds its input closed.
    report = "; ".join(f'echo "set {name}=${name}"' for name in variables)
    command = [str(settings.REPOSITORY / "scripts/with-servers"), "sh", "-c", f"{report}; cat"]
    environment = os.environ | dict.fromkeys(variables, "")
    environment |= {"VARVE_TEST_ENGINES": engine, "VARVE_TEST_SERVER_FLAGS": flags}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as script:
        assert script.stdout
        lines = (line[4:].strip() for line in script.stdout if line.startswith("set "))
        values = dict(line.split("=", 1) for line in islice(lines, len(variables)))
        require(values and all(values.values()), f"no {engine} server started")
        with mock.patch.dict(os.environ, values):
            yield


def own_server(engine: str, flags: str = "") -> AbstractContextManager[None]:
    """Projects that start inside it get a new server, whose global settings no other test can notice."""
    return own_servers(engine, [f"VARVE_TEST_{engine.upper()}_URL"], flags)
