"""What two releases of an application notice while a large table goes through a rolling change."""

import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from bench import workload
from bench.clients import Client, Release, database_on, session
from bench.measure import milliseconds, print_heading, print_row, require
from bench.setting import Setting, migrations_of

SERVERS = {"postgres": "PostgreSQL", "mariadb": "MariaDB", "mysql": "MySQL"}
OVERLAP = 1.0
DEPOT = "export default defineModel({ name: 'Depot', attributes: { city: { type: 'string' } } })\n"
SCAN = Template("""\
export default defineModel({
  name: 'Scan',
  $table
  indexes: [{ name: 'by_count', columns: ['$counter'] }, $index],
  attributes: {
    code: { validation: { rule: schema.string().max(40)$code } },
    depot_id: { validation: { rule: schema.bigint() }, foreignKey: $depot },
    $counter: { validation: { rule: schema.$type().required() }, $hint },
    $more
  },
})
""")
NOTE = "note: { validation: { rule: schema.string().max(20).required() } },"
TAG = "tag: { validation: { rule: schema.string().max(40).required() }, backfill: 'upper(code)' },"
AT_FIRST = dict.fromkeys(("table", "index", "code", "hint"), "") | {
    "depot": "false",
    "counter": "pieces",
    "type": "number",
    "more": NOTE,
}


@dataclass(frozen=True)
class Change:
    edits: dict[str, str] = field(default_factory=dict)
    old: Release = field(default_factory=Release)
    new: Release = field(default_factory=Release)
    drops_a_copy: bool = False


CHANGES = {
    "Rename an indexed column": Change(
        {"counter": "parcels", "hint": "renamedFrom: 'pieces'"}, new=Release(counter="parcels")
    ),
    "Widen it to bigint": Change({"type": "bigint"}),
    "Add a required column": Change({"more": NOTE + TAG}, new=Release(required=("note", "tag"))),
    "Drop a required column": Change({"more": ""}, new=Release(required=())),
    "Rename the table": Change(
        {"table": "table: 'sights', renamedFrom: 'scans',"}, new=Release(table="sights")
    ),
    "Drop a table": Change(old=Release(table="copies"), drops_a_copy=True),
    "Add an index": Change({"index": "{ name: 'by_code', columns: ['code'] }"}),
    "Make a column required": Change({"code": ".required()"}),
    "Add a foreign key": Change({"depot": "{ table: 'depots' }"}),
    "Add a check": Change({"table": "checks: [{ name: 'some', expression: 'pieces > 0' }],"}),
}


def _prepare(setting: Setting, project: Path, url: str, change: Change, rows: int) -> None:
    """Leaves full tables, and the change pending."""
    models = project / "app/Models"
    workload.start_project(project)
    (models / "Depot.ts").write_text(DEPOT)
    (models / "Scan.ts").write_text(SCAN.substitute(AT_FIRST))
    if change.drops_a_copy:
        (models / "Copy.ts").write_text(SCAN.substitute(AT_FIRST).replace("'Scan'", "'Copy'"))
    setting.varve(project, "migrate", "--generate", url=url).run()
    with session(url) as database:
        database.ask("INSERT INTO depots (city) VALUES ('Bergen')")
        database.ask("CREATE TABLE numbers (n INT)")
        database.ask("INSERT INTO numbers VALUES " + ", ".join(f"({n})" for n in range(1000)))
        for table in sorted({"scans", change.old.table}):
            database.ask(
                f"INSERT INTO {table} (code, depot_id, pieces, note) "
                f"SELECT concat('code ', a.n, ' ', b.n), 1, 1 + a.n, 'x' "
                f"FROM numbers a, numbers b LIMIT {rows}"
            )
        database.ask("VACUUM ANALYZE" if url.startswith("postgres") else "ANALYZE TABLE scans")
    files = len(migrations_of(project))
    (models / "Copy.ts").unlink(missing_ok=True)
    (models / "Scan.ts").write_text(SCAN.substitute(AT_FIRST | change.edits))
    setting.varve(project, "generate", "--rolling", "--force", url=url).run()
    require(len(migrations_of(project)) > files, "the change is none")


def _total(url: str, release: Release) -> int:
    with session(url) as database:
        return int(database.ask(f"SELECT sum({release.counter}) FROM {release.table}"))


def _deploy(setting: Setting, project: Path, url: str, change: Change, rows: int) -> str:
    before = _total(url, Release())
    start = time.perf_counter()
    old = Client(url, change.old, rows)
    setting.varve(project, "migrate", "--before-deploy", url=url).run()
    new = Client(url, change.new, rows)
    time.sleep(OVERLAP)
    old.stop()
    setting.varve(project, "migrate", url=url).run()
    new.stop()
    seconds = time.perf_counter() - start - OVERLAP
    lost = before + new.writes + (0 if change.drops_a_copy else old.writes) - _total(url, change.new)
    failures = old.failures + new.failures
    for failure in failures[:3]:
        print(failure, file=sys.stderr)
    return f"{milliseconds(max(old.longest, new.longest))} / {len(failures)} / {lost} ({seconds:.0f} s)"


def stall(setting: Setting, rows: int) -> None:
    require(rows <= 1_000_000, "the busy table can have a million rows at most")
    servers = {
        name: url
        for engine, name in SERVERS.items()
        if (url := os.environ.get(f"VARVE_TEST_{engine.upper()}_URL"))
    }
    title = f"On {rows:,} rows, as longest statement in ms / failed statements / lost writes (both halves):"
    print_heading(title, "Change", *servers)
    for number, (name, change) in enumerate(CHANGES.items()):
        cells = []
        for server, server_url in servers.items():
            project = setting.folder / f"stall-{number}-{server}"
            with database_on(server_url) as url:
                _prepare(setting, project, url, change, rows)
                cells.append(_deploy(setting, project, url, change, rows))
        print_row(name, *cells)
