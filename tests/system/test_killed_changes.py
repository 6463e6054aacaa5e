"""A killed `migrate` or `rollback` is finished by the next. `scripts/soak --rollbacks N` tries more."""

import random
import unittest

from harness import Project, on_engines
from system.faults import edits
from system.faults.changes import Recipe, draw_change
from system.faults.kills import kill_both_ways


class KilledChanges(unittest.TestCase):
    @on_engines()
    def test_reused_names_and_a_backfill(self, project: Project) -> None:
        recipe = Recipe([edits.reuse_name, edits.reuse_name, edits.add_with_backfill, edits.retype])
        kill_both_ways(project, draw_change(1, recipe), rounds=1, chance=random.Random(1))
