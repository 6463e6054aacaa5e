"""Projects for `unittest` methods."""

import unittest
from collections.abc import Callable
from typing import TypeVar

from harness import settings
from harness.project import Project

Case = TypeVar("Case", bound=unittest.TestCase)


def on_engines(*only: str) -> Callable[[Callable[[Case, Project], None]], Callable[[Case], None]]:
    """Runs `test(self, project)` once for each selected engine among `only`, which defaults to all."""

    def decorate(test: Callable[[Case, Project], None]) -> Callable[[Case], None]:
        def run(case: Case) -> None:
            engines = [engine for engine in settings.engines() if not only or engine in only]
            if not engines:
                case.skipTest("none of its engines was selected")
            for engine in engines:
                with case.subTest(engine=engine), Project(engine) as project:
                    test(case, project)

        return run

    return decorate
