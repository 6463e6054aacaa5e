"""Three nodes that all take writes, as scripts/with-servers starts them."""

import copy
import os
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlsplit

from harness import Project
from harness.databases import Server
from harness.project import require
from system import counted

KINDS = ("galera", "group")
URLS = "VARVE_TEST_CLUSTER_URLS"
PIDS = "VARVE_TEST_CLUSTER_PIDS"
NODES = range(3)
# Each server reads only its own one of these comments.
_CATCH_UP = """/*M!100000 SET wsrep_sync_wait = 1 */ /*!80000 SET group_replication_consistency = 'BEFORE' */;
SELECT count(*) FROM mysql.time_zone"""


def url_of(node: int) -> str:
    return os.environ[URLS].split(",")[node]


def on(node: int) -> dict[str, str]:
    """The variable that points varve at a node."""
    return {"DB_PORT": str(urlsplit(url_of(node)).port)}


def on_node(project: Project, node: int) -> Server:
    """The project's database, for a client of that node."""
    assert isinstance(project.db, Server)
    there = copy.copy(project.db)
    there.port = on(node)["DB_PORT"]
    return there


def start(project: Project, node: int) -> subprocess.Popen[str]:
    return project.start("migrate", env=on(node))


def send(number: signal.Signals, *nodes: int) -> None:
    for node in nodes:
        os.kill(int(os.environ[PIDS].split()[node]), number)


@contextmanager
def frozen(*nodes: int) -> Iterator[None]:
    send(signal.SIGSTOP, *nodes)
    try:
        yield
    finally:
        send(signal.SIGCONT, *nodes)


def catch_up(project: Project) -> None:
    """Waits until the first node, which the project's client asks, has all that was committed."""
    project.db.native(_CATCH_UP)


@contextmanager
def project() -> Iterator[Project]:
    """One whose database every node has."""
    with mock.patch.dict(os.environ, {"VARVE_TEST_MYSQL_URL": url_of(0)}), Project("mysql") as made:
        for node in NODES[1:]:
            while made.run("migrate", "--dry-run", env=on(node)).errors == {"no-database"}:
                time.sleep(0.01)
        yield made


def race_with_kills(project: Project, seconds: float, chance: random.Random) -> int:
    """Runs the counted history from every node, which takes about `seconds`. Gives the number killed."""
    runners = [start(project, node) for node in NODES]
    replaced = []
    for _ in range(2):
        time.sleep(chance.uniform(0, seconds / 2))
        for node in chance.sample(NODES, chance.randint(1, len(NODES))):
            runners[node].kill()
            replaced.append(runners[node])
            runners[node] = start(project, node)
    outcomes = [project.finish(runner) for runner in replaced + runners]
    for outcome in outcomes:
        require(outcome.code in (0, -signal.SIGKILL), f"a runner exited {outcome.code}\n{outcome}")
    catch_up(project)
    counted.require_each_once(project)
    return sum(outcome.code != 0 for outcome in outcomes)
