"""The pieces of work that are timed, for varve and for the tools beside it."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bench import sql_workload, workload
from bench.measure import Command, Trial, require
from bench.setting import Setting, cache_of, migrations_of, remove, remove_sqlite

Pair = tuple[Trial, Trial]
Edit = Callable[[Path], None]
COUNT_TABLES = "SELECT count(*) FROM {} WHERE {} LIKE 'consignments%'"


def _add_model(project: Path) -> None:
    workload.write_model(project, len(list(project.glob("app/Models/*.ts"))))


def _add_column(project: Path) -> None:
    workload.add_attribute(project, 0, f"note{len(migrations_of(project))}")


def _add_sql_column(project: Path) -> None:
    sql_workload.add_sql_column(project, f"note{len(migrations_of(project))}")


def _add_drizzle_column(project: Path) -> None:
    sql_workload.add_drizzle_column(project, f"note{len(migrations_of(project))}")


class Works:
    """The projects of one size. Each is made when a row first needs it."""

    def __init__(self, setting: Setting, models: int) -> None:
        self.setting, self.models = setting, models
        self.folder = Path(tempfile.mkdtemp(prefix=f"{models}-", dir=setting.folder))
        (self.folder / "node_modules").symlink_to(setting.peers.folder / "node_modules")

    def _generated(
        self,
        name: str,
        generate: Callable[[Path], Command],
        write: Callable[[Path, int], None] = workload.write_project,
    ) -> Path:
        project = self.folder / name
        write(project, self.models)
        generate(project).run()
        return project

    def _our_generate(self, project: Path) -> Command:
        return self.setting.varve(project, "generate")

    def _their_generate(self, project: Path) -> Command:
        return Command(self.setting.peers.generate(), project)

    def _drizzle_generate(self, project: Path) -> Command:
        words = ["generate", "--dialect=sqlite", "--schema=schema/*.ts", "--out=database/migrations"]
        return Command([self.setting.peers.drizzle_kit(), *words], project)

    @cached_property
    def ours(self) -> Path:
        return self._generated("varve", self._our_generate)

    @cached_property
    def theirs(self) -> Path:
        return self._generated("builder", self._their_generate)

    @cached_property
    def in_sql(self) -> Path:
        return self._generated("sql", self._our_generate, sql_workload.write_sql)

    @cached_property
    def in_drizzle(self) -> Path:
        project = self._generated("drizzle", self._drizzle_generate, sql_workload.write_drizzle)
        # drizzle-kit exits 0 after some errors.
        created = sum(file.read_text().count("CREATE TABLE") for file in migrations_of(project))
        require(created == self.models, f"drizzle-kit wrote {created} of {self.models} tables")
        return project

    @cached_property
    def script(self) -> Path:
        return self._one_transaction(self.ours)

    def _one_transaction(self, project: Path) -> Path:
        script = project.with_suffix(".sql")
        script.write_text("BEGIN;\n" + "".join(f.read_text() for f in migrations_of(project)) + "COMMIT;\n")
        return script

    @cached_property
    def migrated(self) -> Path:
        database = self.folder / "migrated.sqlite"
        self.setting.varve(self.ours, "migrate", url=f"sqlite:{database}").run()
        return database

    @staticmethod
    def _adds_files(project: Path, count: int) -> Callable[[], None]:
        expected = len(migrations_of(project)) + count
        return lambda: require(
            len(migrations_of(project)) == expected, f"{project} should have {expected} files"
        )

    def _has_all_tables(self, count: Command) -> Callable[[], None]:
        return lambda: require(count.run() == str(self.models), "tables are missing after migrating")

    def first_generate(self) -> Trial:
        project = self.folder / "first"
        workload.write_project(project, self.models)
        return Trial(
            self._our_generate(project),
            prepare=lambda: remove(project / "database", project / "storage", cache_of(project)),
            check=self._adds_files(project, self.models),
        )

    def idle_generate(self) -> Trial:
        return Trial(self._our_generate(self.ours), check=self._adds_files(self.ours, 0))

    def cold_generate(self) -> Trial:
        project = self._copy(self.ours, "cold")
        return Trial(
            self._our_generate(project), lambda: remove(cache_of(project)), self._adds_files(project, 0)
        )

    def their_idle_generate(self) -> Trial:
        return Trial(self._their_generate(self.theirs), check=self._adds_files(self.theirs, 0))

    def _copy(self, project: Path, name: str) -> Path:
        copy = self.folder / f"{project.name}-{name}"
        remove(copy, cache_of(copy))
        shutil.copytree(project, copy)
        return copy

    def _growing(self, original: Path, generate: Callable[[Path], Command], edit: Edit) -> Trial:
        """Each run follows an edit. An untimed one leaves the cache as daily work would."""
        project = self._copy(original, edit.__name__)
        files_before = 0

        def prepare() -> None:
            nonlocal files_before
            files_before = len(migrations_of(project))
            edit(project)

        def check() -> None:
            require(len(migrations_of(project)) > files_before, f"no migration was added to {project}")

        prepare()
        generate(project).run()
        return Trial(generate(project), prepare, check)

    def one_more_model(self) -> Trial:
        return self._growing(self.ours, self._our_generate, _add_model)

    def their_one_more_model(self) -> Trial:
        return self._growing(self.theirs, self._their_generate, _add_model)

    def one_more_column(self) -> Trial:
        return self._growing(self.ours, self._our_generate, _add_column)

    def their_one_more_column(self) -> Trial:
        return self._growing(self.theirs, self._their_generate, _add_column)

    def idle_sql_generate(self) -> Trial:
        return Trial(self._our_generate(self.in_sql), check=self._adds_files(self.in_sql, 0))

    def idle_drizzle_generate(self) -> Trial:
        return Trial(self._drizzle_generate(self.in_drizzle), check=self._adds_files(self.in_drizzle, 0))

    def one_more_sql_column(self) -> Trial:
        return self._growing(self.in_sql, self._our_generate, _add_sql_column)

    def one_more_drizzle_column(self) -> Trial:
        return self._growing(self.in_drizzle, self._drizzle_generate, _add_drizzle_column)

    def idle_migrate(self) -> Trial:
        return Trial(self.setting.varve(self.ours, "migrate", url=f"sqlite:{self.migrated}"))

    def idle_migrate_for_stacks(self) -> Trial:
        project = self._copy(self.ours, "stacks")
        (project / "varve.toml").write_text('profile = "stacks"\n')
        command = self.setting.varve(project, "migrate")
        command.run()
        return Trial(command, check=self._sqlite_is_built(project / "bench.sqlite"))

    def idle_dbmate(self) -> Trial:
        project = self.folder / "dbmate"
        remove(project)
        (project / "db/migrations").mkdir(parents=True)
        for file in migrations_of(self.ours):
            text = f"-- migrate:up\n{file.read_text()}\n-- migrate:down\n"
            (project / "db/migrations" / file.name).write_text(text)
        words = ["--url", "sqlite:bench.sqlite", "--no-dump-schema", "migrate"]
        command = Command([self.setting.peers.dbmate(), *words], project)
        command.run()
        return Trial(command, check=self._sqlite_is_built(project / "bench.sqlite"))

    def _sqlite_is_built(self, database: Path) -> Callable[[], None]:
        query = COUNT_TABLES.format("sqlite_master", "type = 'table' AND name")
        return self._has_all_tables(self.setting.sqlite(database, query))

    def full_migrate(self) -> Trial:
        database = self.folder / "by-varve.sqlite"
        command = self.setting.varve(self.ours, "migrate", url=f"sqlite:{database}")
        return Trial(command, lambda: remove_sqlite(database), self._sqlite_is_built(database))

    def sqlite_on_disk(self) -> Trial:
        database = self.folder / "by-sqlite3.sqlite"
        command = self.setting.sqlite(database, f".read '{self.script}'")
        return Trial(command, lambda: remove_sqlite(database), self._sqlite_is_built(database))

    def _generate_for(self, url: str) -> Callable[[Path], Command]:
        return lambda project: self.setting.varve(project, "generate", url=url)

    @contextmanager
    def _postgres(self) -> Iterator[tuple[Path, str, Trial]]:
        """A project, its database's URL, and psql building that database."""
        setting = self.setting
        with setting.postgres_database() as name:
            url = setting.database_url(name)
            project = self._generated(name, self._generate_for(url))
            count = setting.psql(url, "-c", COUNT_TABLES.format("pg_tables", "tablename"))
            psql = setting.psql(url, "--file", str(self._one_transaction(project)))
            yield project, url, Trial(psql, lambda: setting.recreate(name), self._has_all_tables(count))

    @contextmanager
    def on_postgres(self) -> Iterator[Pair]:
        with self._postgres() as (project, url, psql):
            yield replace(psql, command=self.setting.varve(project, "migrate", url=url)), psql

    @contextmanager
    def one_more_model_on_postgres(self) -> Iterator[Pair]:
        with self._postgres() as (project, url, psql):
            yield self._growing(project, self._generate_for(url), _add_model), psql
