"""Whatever no model declares survives a random change of the models, or stops the run."""

import re
from collections import Counter
from dataclasses import dataclass

from harness import Database, Outcome, Project
from harness.project import require, require_same
from system.evolution import extras, site
from system.evolution.extras import Extra, Place
from system.evolution.models import Dice, Models, draw_models, draw_successor
from system.faults.trial import noting


@dataclass(frozen=True)
class Placed:
    extra: Extra
    at: Place
    by_hand: bool  # Whether only the live database has it.

    def names_in(self, models: Models) -> dict[str, str] | None:
        """What its table and column are called there, or nothing if it may have gone with them."""
        model = models.get(self.at.model.id)
        attribute = model.attributes.get(self.at.attribute.id) if model else None
        if (
            self.extra.goes_with != "nothing"
            and not model
            or self.extra.goes_with == "column"
            and not attribute
        ):
            return None
        return {
            "table": model.table if model else self.at.table,
            "column": attribute.name if attribute else self.at.column,
        }

    def observe(self, database: Database, catalog: list[str], names: dict[str, str]) -> list[str]:
        pattern = re.compile(self.extra.facts.format(**names))
        facts = [found[0] for fact in catalog if (found := pattern.search(fact))]
        return facts + (database.sql(self.extra.probe.format(**names)) if facts and self.extra.probe else [])

    def renamed(self, lines: list[str], names: dict[str, str]) -> list[str]:
        new = {self.at.table: names["table"], self.at.column: names["column"]}
        return [re.sub(r"\w+", lambda word: new.get(word[0], word[0]), line) for line in lines]


def _draw_extras(dialect: str, before: Models, after: Models, dice: Dice) -> list[Placed]:
    """In the order in which they are made."""
    columns = [(model, each) for model in before.values() for each in model.attributes.values()]
    changing = [
        (model, each)
        for model, each in columns
        if model.id in after
        and (later := after[model.id].attributes.get(each.id))
        and vars(later) != vars(each) | {"old_name": each.name}
    ]
    placed: dict[extras.Maker, Placed] = {}
    wanted = dice.randint(1, 3)
    while len(placed) < wanted:
        by_hand = dice.one_in(2)
        maker = dice.choice(extras.BY_HAND if by_hand else extras.IN_A_MIGRATION)
        model, attribute = dice.choice(changing if changing and not dice.one_in(4) else columns)
        at = Place(dialect, before, model, attribute, f"x{len(placed)}_{maker.__name__}", dice)
        if maker not in placed and (extra := maker(at)):
            placed[maker] = Placed(extra, at, by_hand)
            # These need a column that nothing else uses, and the second would undo the first.
            if maker in (extras.partitions, extras.wider_type):
                return [placed[maker]]
    return sorted(placed.values(), key=lambda each: each.by_hand)


def _install(project: Project, placed: list[Placed]) -> None:
    def script(by_hand: bool) -> str:
        return "".join(
            f"{sql};\n" for each in placed if each.by_hand == by_hand for sql in each.extra.statements
        )

    if written := script(by_hand=False):
        project.write(f"database/migrations/{len(project.migrations()) + 1:010}-extras.sql", written)
        project.varve("migrate")
    project.write("by-hand.sql", script(by_hand=True))  # For the report of a failure.
    project.db.native(script(by_hand=True))


def _contents(database: Database) -> list[str]:
    tables = [*database.tables(), "migrations"]
    return sorted(database.sql("".join(f"SELECT '{table}', {table}.* FROM {table};" for table in tables)))


class _Trial:
    def __init__(self, project: Project, placed: list[Placed], before: Models) -> None:
        self.project, self.placed = project, placed
        self.catalog = project.db.catalog()
        self.first = [each.observe(project.db, self.catalog, each.names_in(before) or {}) for each in placed]
        require(all(self.first), "the catalog does not show an extra that was just made")

    def run(self, *arguments: str) -> Outcome:
        """A run that fails must have refused, with a code, before it changed anything."""
        files, contents = self.project.tree(), _contents(self.project.db)
        outcome = self.project.run(*arguments)
        catalog = self.project.db.catalog()
        if outcome.code != 0:
            with noting(f"{arguments[0]} failed:\n{outcome}"):
                require(outcome.code == 1 and outcome.errors - {"internal"}, "that is no refusal")
                require(self.project.tree() == files, "the project's files changed")
                require_same(catalog, self.catalog, "the schema changed")
                require_same(_contents(self.project.db), contents, "the rows changed")
        self.catalog = catalog
        return outcome

    def require_survivors(self, after: Models, now: Models) -> int:
        """Those that `after` leaves a place for are as they were, under the names that `now` gives."""
        count = 0
        for each, first in zip(self.placed, self.first, strict=True):
            if each.names_in(after) and (names := each.names_in(now)):
                with noting(f"looking at {each.at.name} after {'migrate' if now is after else 'rollback'}"):
                    seen = each.observe(self.project.db, self.catalog, names)
                    require_same(sorted(seen), sorted(each.renamed(first, names)), "it is not as it was")
                count += 1
        return count


def try_survival(project: Project, seed: int) -> Counter[str]:
    dice = Dice(f"survival {seed}")
    before = draw_models(dice)
    after = draw_successor(before, dice)
    online, rolls_back = dice.one_in(4), dice.one_in(3)
    placed = _draw_extras(project.db.dialect, before, after, dice)
    with site.reporting(project, seed):
        site.build(project, before)
        site.insert_rows(project.db, before)
        _install(project, placed)
        trial, first_files = _Trial(project, placed, before), len(project.migrations())
        site.declare(project, after)
        for command in (["generate", "--force", *(["--online"] if online else [])], ["migrate"]):
            if errors := trial.run(*command).errors:
                return Counter({f"refused by {command[0]} as {'+'.join(sorted(errors))}": 1})
        site.require_rows_kept(project.db, after)
        counts = Counter(migrated=1, survivors=trial.require_survivors(after, now=after))

        files = len(project.migrations()) - first_files
        if rolls_back and files and trial.run("rollback", "--force", "--steps", str(files)).code == 0:
            counts.update(rollbacks=1, survivors=trial.require_survivors(after, now=before))
    return counts
