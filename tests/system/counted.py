"""A history in which every statement leaves a trace, and the kills and races that try to disturb it."""

import random
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

from harness import Project
from harness.project import require, require_same

FILES = 6
RUNNERS = 8
MOST_KILLS = 500


def _statements(dialect: str, n: int) -> list[str]:
    """None of these can run twice, or be left out, without an error or a wrong row."""
    statements = [
        f"CREATE TABLE t{n} (a INTEGER PRIMARY KEY)",
        f"INSERT INTO t{n} VALUES (1)",
        f"ALTER TABLE t{n} ADD COLUMN b INTEGER DEFAULT 10",
        f"UPDATE t{n} SET a = a + b",
        f"ALTER TABLE t{n} RENAME COLUMN b TO c",
        f"UPDATE t{n} SET c = c + a",
    ]
    index = f"i{n} ON t{n} (a)"
    if n % 3 == 0:
        return ["BEGIN", *statements[:2], "COMMIT", *statements[2:], f"CREATE INDEX {index}"]
    if n % 3 == 1:
        return [*statements, f"CREATE INDEX {index}"]
    if dialect == "mysql":
        remembered = [f"SELECT a INTO @before FROM t{n}", *statements[2:5]]
        return [
            *statements[:2],
            *remembered,
            f"CREATE INDEX {index}",
            f"UPDATE t{n} SET c = c + 10 + @before",
        ]
    if dialect == "postgres":
        return [*statements[:4], f"CREATE INDEX CONCURRENTLY {index}", *statements[4:]]
    return ["PRAGMA foreign_keys = OFF", *statements[:4], "VACUUM", f"CREATE INDEX {index}", *statements[4:]]


def write_history(project: Project) -> int:
    """Gives the number of statements."""
    files = [_statements(project.db.dialect, n) for n in range(1, FILES + 1)]
    for n, statements in enumerate(files, 1):
        project.write(f"database/migrations/{n:010}-t{n}.sql", "".join(f"{sql};\n" for sql in statements))
    return sum(map(len, files))


_INDEXES = {
    "sqlite": "SELECT count(*) FROM sqlite_master WHERE type = 'index' AND name GLOB 'i[0-9]'",
    "postgres": "SELECT count(*) FROM pg_index WHERE indisvalid AND indexrelid::regclass::text ~ '^i[0-9]$'",
    "mysql": "SELECT count(*) FROM information_schema.statistics "
    "WHERE table_schema = database() AND index_name REGEXP '^i[0-9]$'",
}


def require_each_once(project: Project) -> None:
    queries = [f"SELECT a, c FROM t{n}" for n in range(1, FILES + 1)]
    queries += ["SELECT migration FROM migrations ORDER BY id", "SELECT count(*) FROM varve_progress"]
    queries += [_INDEXES[project.db.dialect]]
    expected = [*["11|21"] * FILES, *project.migrations(), "0", str(FILES)]
    require_same(
        project.db.sql(";\n".join(queries)), expected, "a statement did not take effect exactly once"
    )


def race(project: Project) -> None:
    runners = [project.start("migrate") for _ in range(RUNNERS)]
    for outcome in [project.finish(runner) for runner in runners]:
        require(outcome.code == 0, f"a runner exited {outcome.code}\n{outcome}")
    require_each_once(project)


@dataclass(frozen=True)
class Timing:
    """Seconds that an undisturbed run takes."""

    idle: float
    whole: float

    @staticmethod
    def of(project: Project) -> "Timing":
        elsewhere = project.new_database().environment()
        seconds = []
        for _ in range(4):
            began = time.monotonic()
            project.finish(project.start("migrate", env=elsewhere))
            seconds.append(time.monotonic() - began)
        return Timing(idle=min(seconds[1:]), whole=seconds[0])


def kill_runs(
    project: Project, command: Callable[[], list[str] | None], timing: Timing, chance: random.Random
) -> int:
    """Kills one run after another at random, until one ends by itself or `command` has nothing left to run.

    Gives the number killed.
    """
    for kills in range(MOST_KILLS):
        arguments = command()
        if arguments is None:
            return kills
        runner = project.start(*arguments)
        # The window widens, so that a machine that has become slower still gets to the end.
        window = timing.whole * (0.3 + kills / 20)
        time.sleep(timing.idle * 0.7 + chance.uniform(0, window))
        runner.kill()
        outcome = project.finish(runner)
        if outcome.code != -signal.SIGKILL:
            require(outcome.code == 0, f"after {kills} kills {arguments[0]} exited {outcome.code}\n{outcome}")
            return kills
    raise AssertionError(f"none of {MOST_KILLS} runs came to an end")


def kill_until_done(project: Project, timing: Timing, chance: random.Random) -> int:
    """Kills `migrate` over the counted history. Gives the number killed."""
    kills = kill_runs(project, lambda: ["migrate"], timing, chance)
    require_each_once(project)
    return kills
