"""Random chains of schemas in SQL. `scripts/soak --declared N` tries more."""

import unittest

from harness import Project, settings
from system.declared.chain import try_chain

SEEDS = {"sqlite": (1, 2, 3, 20), "postgres": (22, 300), "mariadb": (29, 32), "mysql": (23,)}


class Declared(unittest.TestCase):
    def test_leads_from_each_schema_to_the_next_and_back(self) -> None:
        for engine in settings.engines():
            for seed in SEEDS[engine]:
                with self.subTest(engine=engine, seed=seed), Project(engine) as project:
                    try_chain(project, seed)
