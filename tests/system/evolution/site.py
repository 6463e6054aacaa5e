"""Puts models and their two rows into a project, and checks what became of the rows."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Database, Project, SqlError
from harness.project import require_same
from system.evolution.models import Models, source_of
from system.faults.trial import Failure


def declare(project: Project, models: Models) -> None:
    shutil.rmtree(project.root / "app/Models", ignore_errors=True)
    for model in models.values():
        project.write(f"app/Models/M{model.id}.ts", source_of(model, models))


def build(project: Project, models: Models) -> None:
    declare(project, models)
    project.varve("generate", "--no-rehearse")
    project.varve("migrate")


def insert_rows(database: Database, models: Models) -> None:
    inserts, links = [], []  # Links are made last, since keys may form a cycle.
    for model, row in ((model, row) for model in models.values() for row in (1, 2)):
        values = {"id": f"'{row}'", "part": str(row)}
        for each in model.attributes.values():
            value = "NULL" if row == 2 and each.second_is_null else f"'{each.value(row)}'"
            values[each.name] = "NULL" if each.is_key else value
            if each.is_key:
                links.append(f"UPDATE {model.table} SET {each.name} = {value} WHERE part = {row}")
        inserts.append(
            f"INSERT INTO {model.table} ({', '.join(values)}) VALUES ({', '.join(values.values())})"
        )
    database.sql(";\n".join(inserts + links))


def delete_rows(database: Database, models: Models) -> None:
    keys = ((m.table, each.name) for m in models.values() for each in m.attributes.values() if each.is_key)
    unlinks = [f"UPDATE {table} SET {column} = NULL" for table, column in keys]
    database.sql(";\n".join(unlinks + [f"DELETE FROM {model.table}" for model in models.values()]))


def require_rows_kept(database: Database, models: Models) -> None:
    """Each column that was there has its values, and each new required one has its backfill."""
    queries, expected = [], []
    for model in (model for model in models.values() if model.old_table):
        columns = {"id": ["1", "2"]}
        for each in model.attributes.values():
            if each.old_name:
                is_null = each.second_is_null and not each.required
                columns[each.name] = [each.value(1), "NULL" if is_null else each.value(2)]
            elif each.required:
                columns[each.name] = [each.value(2)] * 2
        for name, values in columns.items():
            queries.append(f"SELECT '{model.table}.{name}', {name} FROM {model.table} ORDER BY part;")
            expected += [f"{model.table}.{name}|{value}" for value in values]
    require_same([_plain(row) for row in database.sql("\n".join(queries))], expected, "the rows differ")


def _plain(row: str) -> str:
    """One spelling for a value, whichever type holds it."""
    name, _, value = row.partition("|")
    value = {"t": "1", "true": "1", "f": "0", "false": "0"}.get(value, value)
    return name + "|" + re.sub(r" 00:00:00.*|(?<=^\d)\.0*$", "", value)


@contextmanager
def reporting(project: Project, seed: int) -> Iterator[None]:
    """Adds the seed and the project's files to a failure."""
    try:
        yield
    except (AssertionError, SqlError) as error:
        texts = project.tree("*.ts") | project.tree("*.sql")
        files = [f"-- {path} --\n{text.decode()}" for path, text in sorted(texts.items())]
        where = [f"{project.engine}, seed {seed}", *getattr(error, "__notes__", [])]
        raise Failure("\n".join([*where, str(error), "", *files])) from None
