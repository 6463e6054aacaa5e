"""Migrating between random models gives what building afresh does. `scripts/soak --pairs N` tries more."""

import unittest

from harness import ENGINES, Project, settings
from system.evolution.convergence import try_convergence

PAIRS = 15


class Evolution(unittest.TestCase):
    def test_leads_from_one_schema_to_the_other(self) -> None:
        for engine in settings.engines():
            # Each engine has seeds of its own, so that a run sees more pairs.
            first = ENGINES.index(engine) * PAIRS
            for seed in range(first, first + PAIRS):
                with self.subTest(engine=engine, seed=seed), Project(engine) as project:
                    try_convergence(project, seed)
