"""How the first `generate` grows for a schema in SQL whose tables come in the worst order."""

from bench import sql_workload
from bench.measure import Trial, measure, print_heading, print_row, require
from bench.setting import Setting, cache_of, migrations_of, remove
from bench.tables import UNITS

MOST_RUNS = 3


def _first_generate(setting: Setting, engine: str, url: str, tables: int) -> Trial:
    project = setting.folder / f"order-{engine}-{tables}"
    remove(project)
    sql_workload.write_sql_in_worst_order(project, tables)

    def check() -> None:
        created = sum(file.read_text().count("CREATE TABLE") for file in migrations_of(project))
        require(created == tables, f"{project} creates {created} of {tables} tables")

    command = setting.varve(project, "generate", url=url)
    return Trial(command, lambda: remove(project / "database", cache_of(project)), check)


def worst_order(setting: Setting, tables: int) -> None:
    sizes = (max(tables // 4, 1), tables)
    print_heading(
        f"The first `generate` from SQL in the worst order, as {UNITS}:",
        *("Engine", *(f"{size:,} tables" for size in sizes), "CPU / wall time grew"),
    )
    with setting.postgres_database() as name:
        for engine, url in (("SQLite", "sqlite:bench.sqlite"), ("PostgreSQL", setting.database_url(name))):
            trials = [_first_generate(setting, engine, url, size) for size in sizes]
            few, many = measure(trials, min(setting.runs, MOST_RUNS))
            print_row(engine, few, many, f"{many.cpu / few.cpu:.1f}x / {many.wall / few.wall:.1f}x")
