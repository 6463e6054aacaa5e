import argparse
import dataclasses
import os
import sys
import tempfile
from pathlib import Path

from bench import fleets, growth, sql_order, stall, tables
from bench.measure import BenchError
from bench.peers import PACKAGES, QUERY_BUILDER, Peers
from bench.setting import Setting
from bench.works import Works

ROWS = {
    **{name: f"{row.work}, beside {row.peer}" for name, row in tables.COMPARISONS.items()},
    "scale": "growth from the last size to ten times as many models (slow)",
    "sql-order": "growth of a schema in SQL in its worst order, from a quarter of the last size",
    "stream": "one huge data migration",
    "indexes": "a table with as many indexes as it may have, and with ten times as many",
    "fleet": "many tenants at once, beside dbmate and psql",
    "stall": "what two busy releases notice of each rolling change, on each server (slow)",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def sizes(text: str) -> list[int]:
    return [positive(each) for each in text.split(",")]


def metered(varve: Path) -> Path:
    return varve.resolve().with_name("varve-metered")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Runs varve and its peers side by side, and prints the results as Markdown.",
        epilog="rows:\n" + "\n".join(f"  {name:14}{meaning}" for name, meaning in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="what to measure (all rows)")
    add("--varve", type=Path, default=Path(__file__).parent.parent / "build/varve", help="(build/varve)")
    add("--models", type=sizes, default=[100, 1000], metavar="N,N", help="project sizes (100,1000)")
    add("--runs", type=positive, default=20, metavar="N", help="timed runs of each command (20)")
    add("--megabytes", type=positive, default=200, metavar="N", help="size of the streamed file (200)")
    add(
        "--table-rows", type=positive, default=1_000_000, metavar="N", help="size of the busy table (1000000)"
    )
    add("--peers", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for row in arguments.rows:
        if row not in ROWS:
            parser.error(f"there is no row `{row}`: choose from {', '.join(ROWS)}")
    arguments.rows = arguments.rows or list(ROWS)
    for program in (arguments.varve, *([metered(arguments.varve)] if "scale" in arguments.rows else [])):
        if not program.is_file():
            parser.error(f"there is no {program}: run scripts/build, or give --varve")
    return arguments


def describe(setting: Setting) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    processor = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), "CPU")
    server = setting.database_url("postgres")
    return (
        f"{os.cpu_count()} cores of {processor}, load {os.getloadavg()[0]:.1f}; "
        f"means of {setting.runs} runs.\n"
        f"{setting.varve(setting.folder, '--version').run()}, {QUERY_BUILDER}, {', '.join(PACKAGES)}, "
        f"SQLite {setting.sqlite(':memory:', 'SELECT sqlite_version()').run()}, "
        f"PostgreSQL {setting.ask(server, 'SHOW server_version').split()[0]} "
        f"with fsync {setting.ask(server, 'SHOW fsync')}."
    )


def run(arguments: argparse.Namespace, setting: Setting) -> None:
    rows = arguments.rows
    print(describe(setting))
    if compared := [row for row in tables.COMPARISONS if row in rows]:
        setting.peers.install()
        tables.compare(compared, [Works(setting, models) for models in arguments.models], setting.runs)
    if "sql-order" in rows:
        sql_order.worst_order(setting, arguments.models[-1])
    if "stream" in rows:
        tables.stream(setting, arguments.megabytes)
    if "indexes" in rows:
        tables.indexes(setting)
    if "fleet" in rows:
        setting.peers.install()
        fleets.fleets(setting)
    if "stall" in rows:
        stall.stall(setting, arguments.table_rows)
    if "scale" in rows:
        folder = setting.folder / "metered"
        folder.mkdir()
        meter = dataclasses.replace(setting, binary=metered(setting.binary), folder=folder)
        models = arguments.models[-1]
        growth.growth(Works(meter, models), Works(meter, models * 10), setting.runs)


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="varve-bench-") as folder:
        url = os.environ["VARVE_TEST_POSTGRES_URL"]
        setting = Setting(
            arguments.varve.resolve(), Peers(arguments.peers), Path(folder), url, arguments.runs
        )
        try:
            run(arguments, setting)
        except BenchError as error:
            sys.exit(f"error: {error}")


main()
