"""Random edits, branches, merges, rebases and amends. `scripts/soak --teams N` tries more."""

import unittest

from harness import ENGINES, Project, on_engines
from system.team import try_teamwork


class Teamwork(unittest.TestCase):
    @on_engines(*ENGINES)
    def test_the_database_follows_the_checkout(self, project: Project) -> None:
        counts = try_teamwork(project, seed=ENGINES.index(project.engine))
        self.assertGreater(counts["migrated"], 3)
