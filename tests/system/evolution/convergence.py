"""For random models A and B, migrating from A to B gives the catalog that building B from nothing gives.

It keeps the values, and leaves nothing to generate. Rolling back gives A's catalog again.
"""

from collections import Counter

from harness import Project
from harness.project import require_same
from system.evolution import site
from system.evolution.models import Dice, draw_models, draw_successor


def try_convergence(project: Project, seed: int) -> Counter[str]:
    dice = Dice(seed)
    before = draw_models(dice)
    after = draw_successor(before, dice)
    online, rolls_back = dice.one_in(4), dice.one_in(4)
    with site.reporting(project, seed):
        site.build(project, before)
        first_catalog, first_files = project.db.catalog() if rolls_back else [], len(project.migrations())
        site.insert_rows(project.db, before)
        site.declare(project, after)
        project.varve("generate", "--force", *(["--online"] if online else []))
        project.varve("migrate")

        with Project(project.engine) as twin:
            site.build(twin, after)
            require_same(project.db.catalog(), twin.db.catalog(), "not the schema of the models alone")
        site.require_rows_kept(project.db, after)
        project.varve("generate", "--check")

        files = len(project.migrations()) - first_files
        if rolls_back and files:
            site.delete_rows(project.db, after)
            project.varve("rollback", "--force", "--steps", str(files))
            require_same(project.db.catalog(), first_catalog, "not the first schema after the rollback")
    return Counter(pairs=1, files=files, rollbacks=int(rolls_back and files > 0))
