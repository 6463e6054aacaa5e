"""A random chain of schemas, migrated from each to the next, and judged by the engine's own dump.

The dump must be that of a twin which the engine's client built from the same statements.
"""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Database, Project, SqlError
from harness.project import require_same
from system.declared import dumps, files, mysql, postgres, rows, sqlite, undeclared
from system.declared.choices import Choices
from system.declared.schema import Schema
from system.faults.trial import Failure, noting

DRAW = {"sqlite": sqlite.draw, "postgres": postgres.draw, "mariadb": mysql.draw, "mysql": mysql.draw}
# A routine, trigger or event keeps the mode of the connection that made it. This is varve's.
SQL_MODE = "SET sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION'"


def draw_chain(engine: str, chance: random.Random) -> list[Schema]:
    chain: list[Schema] = []
    choices = Choices.first(chance)
    for _ in range(chance.choice((2, 2, 3))):
        schema = Schema(engine)
        DRAW[engine](schema, chain[-1] if chain else None, choices)
        chain.append(schema)
        choices = choices.next()
    return chain


def try_chain(project: Project, seed: int) -> Counter[str]:
    chance = random.Random(seed)
    chain = draw_chain(project.engine, chance)
    trial = Trial(project, chance)
    with _reporting(project, seed, chain):
        with noting("building schema 0"):
            trial.start(chain[0])
        for at in range(1, len(chain)):
            with noting(f"from schema {at - 1} to schema {at}"):
                trial.step(chain[at - 1], chain[at])
        with noting("after the last schema"):
            trial.regenerate()
            trial.pull()
    return Counter(chains=1, pairs=len(chain) - 1, statements=sum(len(each.statements) for each in chain))


class Trial:
    def __init__(self, project: Project, chance: random.Random) -> None:
        self.project, self.chance = project, chance
        self.has_undeclared = chance.random() < 0.5
        self.dump: list[str] = []  # What the live database must show now.
        self.twin: Database

    def start(self, schema: Schema) -> None:
        self.dump = self._dump_of_twin(schema)
        files.scatter(self.project, schema, self.chance)
        self.project.varve("generate")
        if self.has_undeclared:
            undeclared.write(self.project, schema)
        self._migrate()

    def step(self, old: Schema, new: Schema) -> None:
        project, old_dump, old_files = self.project, self.dump, len(self.project.migrations())
        self.dump = self._dump_of_twin(new)
        rows.fill(project.db, old, new)
        files.scatter(project, new, self.chance)
        project.varve("generate", "--force", *(["--online"] if self.chance.random() < 0.3 else []))
        self._migrate()
        rows.require_kept(project.db, old, new)
        self._require_settled(new)
        if steps := len(project.migrations()) - old_files:
            keeps_rows = rows.can_return(old, new)
            if not keeps_rows:
                rows.empty(project.db, new)
            project.varve("rollback", "--force", "--steps", str(steps))
            require_same(dumps.of(project.db), old_dump, "not the old schema after the rollback")
            if keeps_rows:
                rows.require_returned(project.db, old, new)
            with noting("going forward again after the rollback"):
                rows.empty(project.db, old)
                self._migrate()

    def regenerate(self) -> None:
        self.project.varve("regenerate", "--force")
        empty = self.project.new_database()
        self.project.varve("migrate", env=empty.environment())
        require_same(dumps.of(empty), self.dump, "the regenerated history builds another schema")

    def pull(self) -> None:
        with Project(self.project.engine) as other:
            other.varve("pull", "--sql", env=self.twin.environment())
            other.varve("generate", "--check")
            other.varve("migrate")
            require_same(dumps.of(other.db), self.dump, "the pulled baseline builds another schema")

    def _dump_of_twin(self, schema: Schema) -> list[str]:
        by_hand = undeclared.statements(schema) if self.has_undeclared else []
        self.twin = self.project.new_database()
        with noting("building the twin, in which varve has no part"):
            mode = [SQL_MODE] if schema.is_mysql else []
            self.twin.native(files.script(schema, mode + schema.statements + by_hand))
        return dumps.of(self.twin)

    def _migrate(self) -> None:
        self.project.varve("migrate")
        require_same(dumps.of(self.project.db), self.dump, "not the schema that the engine's client builds")
        if self.has_undeclared:
            undeclared.require_kept(self.project)

    def _require_settled(self, schema: Schema) -> None:
        history = self.project.migrations()
        self.project.varve("generate", "--check")
        files.scatter(self.project, schema, self.chance)
        with noting("with the same statements in another order"):
            self.project.varve("generate")
            require_same(self.project.migrations(), history, "generate wrote a migration")
        self.project.varve("status")
        self.project.varve("verify")


@contextmanager
def _reporting(project: Project, seed: int, chain: list[Schema]) -> Iterator[None]:
    """Adds the seed, the schemas and the history to a failure."""
    try:
        yield
    except (AssertionError, SqlError) as error:
        where = [f"{project.engine}, seed {seed}", *reversed(getattr(error, "__notes__", []))]
        texts = {f"schema {at}": files.script(each, each.statements) for at, each in enumerate(chain)}
        texts |= {name: (project.history_folder() / name).read_text() for name in project.migrations()}
        parts = (f"-- {name} --\n{text}" for name, text in texts.items())
        raise Failure("\n".join([*where, str(error), "", *parts])) from None
