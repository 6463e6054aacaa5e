"""Random changes of random models, alone and among what no model declares. `scripts/soak` tries more."""

import unittest
from collections import Counter
from collections.abc import Callable

from harness import ENGINES, Project, settings
from system.evolution.convergence import try_convergence
from system.evolution.survival import try_survival

PAIRS = 10


class Evolution(unittest.TestCase):
    def over_seeds(self, trial: Callable[[Project, int], Counter[str]]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for engine in settings.engines():
            # Each engine has seeds of its own, so that a run sees more pairs.
            first = ENGINES.index(engine) * PAIRS
            for seed in range(first, first + PAIRS):
                with self.subTest(engine=engine, seed=seed), Project(engine) as project:
                    counts += trial(project, seed)
        return counts

    def test_leads_from_one_schema_to_the_other(self) -> None:
        self.over_seeds(try_convergence)

    def test_what_no_model_declares_survives_or_stops_the_run(self) -> None:
        self.assertGreater(self.over_seeds(try_survival)["survivors"], 0, "every run was refused")
