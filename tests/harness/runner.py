"""Runs the scripts and the system tests whose names contain one of the patterns."""

import argparse
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import settings
from harness.databases import ENGINES
from harness.interpreter import run_script
from harness.script import ScriptError, read_script

TESTS = settings.REPOSITORY / "tests"


@dataclass(frozen=True)
class Test:
    name: str
    run: Callable[[], str | None]  # Gives the report of a failure.


def _script_tests(path: Path) -> Iterator[Test]:
    name = str(path.relative_to(TESTS / "scripts").with_suffix(""))
    try:
        script = read_script(path)
    except ScriptError as error:
        yield Test(name, partial(str, f"{path}: {error}"))
        return
    for engine in script.engines:
        if engine in settings.engines():
            yield Test(f"{name} on {engine}", partial(run_script, script, engine))


def _run_system_test(path: Path) -> str | None:
    command = [sys.executable, "-m", "unittest", f"system.{path.stem}"]
    done = subprocess.run(
        command, cwd=TESTS, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if "\nRan 0 tests" in done.stderr:
        return f"{path} holds no test"
    return done.stdout + done.stderr if done.returncode != 0 else None


def _select(patterns: list[str]) -> list[Test]:
    def matching(pattern: str) -> list[Path]:
        paths = sorted(TESTS.glob(pattern))
        return [p for p in paths if any(part in f"tests/{p.relative_to(TESTS)}" for part in patterns or [""])]

    system = [Test(f"system/{p.stem}", partial(_run_system_test, p)) for p in matching("system/*test*.py")]
    return system + [test for path in matching("scripts/**/*.txt") for test in _script_tests(path)]


def _passes(test: Test, *, verbose: bool) -> bool:
    began = time.monotonic()
    try:
        report = test.run()
    except Exception:  # One broken test must not hide the others' results.
        report = traceback.format_exc()
    if report is not None:
        print(f"FAIL {test.name}\n    " + report.rstrip().replace("\n", "\n    "), flush=True)
    elif verbose:
        print(f"ok   {test.name} ({time.monotonic() - began:.1f} s)", flush=True)
    return report is None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--varve", type=Path, default=settings.binary(), metavar="PATH")
    parser.add_argument("--engines", default=",".join(settings.engines()), help="default: %(default)s")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the tests that pass too")
    flags = parser.parse_args()
    if unknown := set(flags.engines.split(",")) - set(ENGINES):
        parser.error(f"unknown engine: {', '.join(sorted(unknown))}")
    os.environ["VARVE_TEST_BINARY"] = str(flags.varve.absolute())
    os.environ["VARVE_TEST_ENGINES"] = flags.engines

    tests = _select(flags.patterns)
    if not tests:
        parser.error("no test matches")
    with ThreadPoolExecutor(flags.jobs) as pool:
        results = list(pool.map(partial(_passes, verbose=flags.verbose), tests))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1
