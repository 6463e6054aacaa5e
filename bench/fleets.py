"""What one run of varve costs for many tenants, beside a loop around another tool."""

import shutil
from pathlib import Path

from bench import workload
from bench.measure import Command, Cost, Trial, measure, print_heading, print_row, require, target
from bench.setting import Setting
from bench.works import Works

JOBS = 4
MOST_RUNS = 5
FIRST = "CREATE TABLE notes (id INTEGER PRIMARY KEY);\n"
EACH_FILE = ("migrate", "--each-database", "tenants/*.sqlite", f"--jobs={JOBS}")


def _multiply(database: Path, project: Path, tenants: int) -> None:
    (project / "tenants").mkdir(exist_ok=True)
    for n in range(tenants):
        shutil.copy(database, project / f"tenants/{n}.sqlite")


def _add_file(project: Path, sql: str) -> int:
    """Gives its ordinal."""
    folder = project / "database/migrations"
    folder.mkdir(parents=True, exist_ok=True)
    number = len(list(folder.glob("*.sql"))) + 1
    (folder / f"{number:010}-step.sql").write_text(sql.format(number))
    return number


def _idle(setting: Setting, runs: int) -> list[Cost]:
    works = Works(setting, 100)
    _multiply(works.migrated, works.ours, 100)
    dbmate = works.idle_dbmate().command.folder
    _multiply(dbmate / "bench.sqlite", dbmate, 100)
    loop = 'for file in tenants/*.sqlite; do "$0" --url "sqlite:$file" --no-dump-schema migrate || exit; done'
    ours = setting.varve(works.ours, *EACH_FILE)
    require(ours.run().startswith("100 up-to-date"), "the tenants had something to do")
    return measure([Trial(ours), Trial(Command(["sh", "-c", loop, setting.peers.dbmate()], dbmate))], runs)


def _schemas(setting: Setting, runs: int) -> list[Cost]:
    """psql gets one session for each tenant, and records the file in the tenant's ledger."""
    project, tenants, change = setting.folder / "schemas", 1000, "ALTER TABLE notes ADD c{0} INTEGER;\n"
    workload.start_project(project)
    _add_file(project, FIRST)
    with setting.postgres_database() as name:
        url = setting.database_url(name)
        for prefix in ("ours", "theirs"):
            (project / f"{prefix}.txt").write_text("".join(f"{prefix}{n}\n" for n in range(tenants)))
            setting.ask(url, "".join(f"CREATE SCHEMA {prefix}{n};" for n in range(tenants)))
            setting.varve(project, "migrate", f"--each-schema={prefix}*", url=url).run()
        setting.ask(url, "ANALYZE")
        ordinals = {"ours": 1, "theirs": 1}

        def add_file() -> None:
            ordinals["ours"] = _add_file(project, change)

        def write_script() -> None:
            ordinals["theirs"] += 1
            script = change + "INSERT INTO migrations (migration) VALUES ('{0}');\n"
            (project / "next.sql").write_text(script.format(ordinals["theirs"]))

        def check(prefix: str) -> None:
            count = f"""SELECT count(*) FROM pg_attribute JOIN pg_class ON oid = attrelid
                WHERE attname = 'c{ordinals[prefix]}'
                AND relnamespace::regnamespace::text LIKE '{prefix}%'"""
            require(setting.ask(url, count) == str(tenants), f"some schemas of {prefix} lack the column")

        ours = setting.varve(project, "migrate", "--each-schema=ours*", f"--jobs={JOBS}", url=url)
        psql = setting.psql(url, "--single-transaction", "--command=SET search_path = {}", "--file=next.sql")
        # Debian's `psql` is a Perl script that costs more than the work does.
        program = max(Path("/usr/lib/postgresql").glob("*/bin/psql"), default="psql")
        words = ["xargs", "--arg-file=theirs.txt", f"--max-procs={JOBS}", "-I{}", program, *psql.words[1:]]
        theirs = Command(words, project)
        return measure(
            [
                Trial(ours, add_file, lambda: check("ours")),
                Trial(theirs, write_script, lambda: check("theirs")),
            ],
            runs,
        )


def _one_file(setting: Setting, tenants: int) -> Trial:
    project = setting.folder / f"files-{tenants}"
    workload.start_project(project)
    _add_file(project, FIRST)
    setting.varve(project, "migrate").run()
    _add_file(project, "ALTER TABLE notes ADD c{0} INTEGER;\n")
    last = setting.sqlite(project / f"tenants/{tenants - 1}.sqlite", "SELECT count(c2) FROM notes")
    return Trial(
        setting.varve(project, *EACH_FILE),
        lambda: _multiply(project / "bench.sqlite", project, tenants),
        last.run,
    )


def fleets(setting: Setting) -> None:
    runs = min(setting.runs, MOST_RUNS)
    print_heading(
        f"Fleets, with {JOBS} jobs; means of {runs} runs", "Work", "varve", "Beside", "Ratio", "Target"
    )
    ours, theirs = _idle(setting, runs)
    ratio = ours.cpu / theirs.cpu
    work = "Nothing to do, 100 SQLite tenants of 100 models"
    print_row(work, ours, f"dbmate: {theirs}", f"{ratio:.2f} (CPU)", target("0.1", ratio <= 0.1))
    ours, theirs = _schemas(setting, runs)
    ratio = ours.wall / theirs.wall
    work = "One file, 1,000 PostgreSQL schemas"
    print_row(work, ours, f"psql: {theirs}", f"{ratio:.2f} (wall)", target("1.2", ratio <= 1.2))
    few, many = measure([_one_file(setting, 1000), _one_file(setting, 10_000)], runs)
    ratio = many.wall / few.wall
    work = "One file, 10,000 SQLite tenants"
    print_row(work, many, f"1,000: {few}", f"{ratio:.1f} (wall)", target("12", ratio <= 12))
