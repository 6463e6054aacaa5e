"""The longest wait of a steady writer while a large PostgreSQL table is migrated."""

import shutil
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

from bench import workload
from bench.measure import milliseconds, print_heading, print_row, require
from bench.setting import PSQL, Setting, migrations_of

PAUSE = 0.005
WRITE = "INSERT INTO scans (code, depot_id, pieces) VALUES (md5(random()::text), 1, 1);\n"
DEPOT = "export default defineModel({ name: 'Depot', attributes: { city: { type: 'string' } } })\n"
SCAN = Template("""\
export default defineModel({
  name: 'Scan',
  $keys
  attributes: {
    code: { validation: { rule: schema.string()$code } },
    depot_id: { validation: { rule: schema.bigint() }, foreignKey: $depot },
    pieces: { validation: { rule: schema.number() } },
  },
})
""")
AT_FIRST = {"keys": "", "code": "", "depot": "false"}
CHANGES = {
    "an index": {"keys": "indexes: [{ name: 'scans_code', columns: ['code'] }],"},
    "a foreign key": {"depot": "{ table: 'depots' }"},
    "a check": {"keys": "checks: [{ name: 'scans_pieces', expression: 'pieces > 0' }],"},
    "NOT NULL": {"code": ".required()"},
}


def _write_scan(project: Path, change: dict[str, str]) -> None:
    (project / "app/Models/Scan.ts").write_text(SCAN.substitute(AT_FIRST | change))


def _longest_write(url: str, work: Callable[[], object]) -> tuple[float, float]:
    """Writes for as long as the work lasts. Returns the slowest write's time, and the work's."""
    pipe = subprocess.PIPE
    with subprocess.Popen([*PSQL, url], stdin=pipe, stdout=pipe, text=True, bufsize=1) as session:

        def write() -> float:
            assert session.stdin and session.stdout
            start = time.perf_counter()
            session.stdin.write(WRITE)
            require(session.stdout.readline().startswith("INSERT"), "a write failed")
            return time.perf_counter() - start

        write()  # This one includes connecting.
        longest, start = 0.0, time.perf_counter()
        with ThreadPoolExecutor() as pool:
            working = pool.submit(work)
            while not working.done():
                longest = max(longest, write())
                time.sleep(PAUSE)
            working.result()
        return longest, time.perf_counter() - start


def _fill(setting: Setting, project: Path, url: str, rows: int) -> None:
    workload.start_project(project)
    (project / "app/Models/Depot.ts").write_text(DEPOT)
    _write_scan(project, {})
    setting.varve(project, "migrate", "--generate", url=url).run()
    setting.ask(url, "INSERT INTO depots (city) SELECT n::text FROM generate_series(1, 1000) n")
    values = f"SELECT md5(n::text), 1 + n % 1000, 1 + n % 40 FROM generate_series(1, {rows}) n"
    setting.ask(url, f"INSERT INTO scans (code, depot_id, pieces) {values}")
    setting.ask(url, "VACUUM ANALYZE")


def stall(setting: Setting, rows: int) -> None:
    original = setting.folder / "stall"
    with setting.postgres_database() as filled, setting.postgres_database() as live:
        _fill(setting, original, setting.database_url(filled), rows)
        url = setting.database_url(live)

        def migrating(project: Path) -> str:
            results = []
            for _ in range(min(setting.runs, 3)):
                setting.recreate(live, template=filled)
                results.append(_longest_write(url, setting.varve(project, "migrate", url=url).run))
            return " / ".join(map(milliseconds, sorted(results)[len(results) // 2]))

        title = (
            f"On {rows:,} rows, with a write every {PAUSE * 1000:.0f} ms, as longest write ms / migration ms:"
        )
        print_heading(title, "Adding", "`generate`", "`generate --online`")
        print_row("nothing", migrating(original), "")
        for number, (name, change) in enumerate(CHANGES.items()):
            cells = []
            for flags in ((), ("--online",)):
                project = shutil.copytree(original, setting.folder / f"stall-{number}{''.join(flags)}")
                _write_scan(project, change)
                setting.varve(project, "generate", "--force", *flags, url=url).run()
                require(len(migrations_of(project)) > len(migrations_of(original)), f"{name} changed nothing")
                cells.append(migrating(project))
            print_row(name, *cells)
