"""Draws a whole change: where it starts, the files that it takes, and the rows that it must leave."""

import contextlib
import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass

from system.faults import edits
from system.faults.application import Application, Column, Table
from system.faults.seeds import draw_application


@dataclass(frozen=True)
class Generated:
    """One run of `generate`."""

    application: Application
    online: bool


@dataclass(frozen=True)
class Handwritten:
    statements: list[str]


@dataclass(frozen=True)
class Change:
    name: str  # Enough to draw it again.
    before: Application
    steps: list[Generated | Handwritten]  # The last is generated, and can be rolled back.
    after: Application
    undone: Application  # After that rollback.


@dataclass(frozen=True)
class Recipe:
    """The kinds of edit. Where they apply is left to chance."""

    reversible: Sequence[edits.Edit]
    one_way: Sequence[edits.Edit] = ()
    handwritten: bool = False
    online: bool = False
    tables: int = 2

    @staticmethod
    def draw(chance: random.Random) -> "Recipe":
        one_way = [chance.choice(edits.ONE_WAY), *chance.choices(edits.REVERSIBLE, k=chance.randint(0, 2))]
        return Recipe(
            reversible=chance.choices(edits.REVERSIBLE, k=chance.randint(2, 4)),
            one_way=one_way if chance.random() < 0.4 else (),
            handwritten=chance.random() < 0.3,
            online=chance.random() < 0.3,
            tables=chance.randint(2, 3),
        )


def draw_change(seed: int, recipe: Recipe | None = None) -> Change:
    """The same on every engine."""
    chance = random.Random(seed)
    recipe = recipe or Recipe.draw(chance)
    before = now = draw_application(chance, recipe.tables)
    steps: list[Generated | Handwritten] = []
    if recipe.one_way:
        now = _edit(now, recipe.one_way, chance).after
        steps.append(Generated(now, recipe.online))
    if recipe.handwritten:
        now = copy.deepcopy(now)
        steps.append(_write_by_hand(now, chance))
    draft = _edit(now, recipe.reversible, chance)
    steps.append(Generated(draft.after, recipe.online))
    kinds = ", ".join(edit.__name__ for edit in [*recipe.one_way, *recipe.reversible])
    return Change(f"seed {seed} ({kinds})", before, steps, draft.after, draft.undone)


def _edit(before: Application, wanted: Sequence[edits.Edit], chance: random.Random) -> edits.Draft:
    draft = edits.Draft(before, chance)
    for edit in wanted:
        with contextlib.suppress(edits.NoPlace):
            edit(draft)
    return draft


def _write_by_hand(application: Application, chance: random.Random) -> Handwritten:
    """Changes the application as the file will. No statement can run twice, or not at all, unnoticed."""
    table = chance.choice(application.tables)
    tally = table.column("tally")
    old = [int(str(value)) for value in tally.values]
    # Each update moves the values clear of the old ones, since they may be in a key.
    tally.values = [(value + 10) * 10 for value in old]
    sums = Column("amount", "integer", [sum(old) + 10 * len(old), sum(old) * 10 + 100 * len(old)])
    application.tables.append(Table(None, "audits", [sums, Column("stage", "integer", [1, 2])]))
    return Handwritten(
        [
            f"UPDATE {table.name} SET tally = tally + 10",
            "CREATE TABLE audits (amount INTEGER)",
            f"INSERT INTO audits SELECT sum(tally) FROM {table.name}",
            "ALTER TABLE audits ADD COLUMN stage INTEGER DEFAULT 1",
            f"UPDATE {table.name} SET tally = tally * 10",
            f"INSERT INTO audits SELECT sum(tally), 2 FROM {table.name}",
        ]
    )
