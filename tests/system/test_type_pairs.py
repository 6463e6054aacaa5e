"""Every column type becomes every type that a model can have, and goes back, with boundary values in rows.

Each value must be the same afterwards, or the change refused with the rows untouched. The engine's own client
reads them. VARVE_TEST_PAIRS is the seed of a small sample, or `all`, or `all:PATTERN` for some source types.
This runs every pair and prints the counts:

    cd tests && VARVE_TEST_PAIRS=all python3 -m unittest system.test_type_pairs
"""

import json
import os
import random
import re
import struct
import sys
import unittest
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal

from harness import Project, on_engines

MODE = os.environ.get("VARVE_TEST_PAIRS", "1")

TARGETS = {
    "short": "validation: { rule: schema.string().max(3) }",
    "string": "validation: { rule: schema.string().max(90) }",
    "text": "type: 'text'",
    "boolean": "type: 'boolean'",
    "integer": "type: 'integer'",
    "bigint": "type: 'bigint'",
    "float": "type: 'float'",
    "double": "type: 'double'",
    "decimal": "type: 'decimal', precision: 10, scale: 2",
    "date": "type: 'date'",
    "datetime": "type: 'datetime'",
    "timestamptz": "type: 'timestamptz'",
    "json": "type: 'json'",
    "enum": "validation: { rule: schema.enum(['2', '1', 'a', 'true', '2020-01-02']) }",
}


def texts(*values: str) -> list[str]:
    return [f"'{value}'" for value in values]


# A row that only the engine's own error stops is found by deleting rows from the end, so those come last.
NUMERALS = texts(
    "1", "0", "-5", "1.5", "1.50", "1.005", "0.1", "007", " 1", "1 ", "1\n", "+1", "-0", "1e3", "1.", ".5",
    "", "16777217", "2147483648", "9007199254740993", "9223372036854775808", "0.1234567890123456789", "0x10",
)  # fmt: skip
WORDS = texts("true", "a", "A", "a ", "á", "abc   ", "abcd", "yes", "t", "NaN", "😀", "null")
TIMES = texts(
    "2020-01-02", "2020-01-02 03:04:05", "2020-01-02T03:04", "2020-01-02 03:04:05Z", "2020-01-02 03:04:05+02",
    "2020-01-02 03:04:05.5", "2020-01-02 03:04:05.1234567", "2020-01-02 24:00:00", "2016-12-31 23:59:60",
    "01/02/03", "today", "20200102", "2020-01-02\n", "2020-02-30",
)  # fmt: skip
DOCUMENTS = texts(
    "1", "true", '"a"', '{"b": 1.50, "a": [1, -2, 0.1, 100, null, false]}',
    '{"a:": "x\\":\\\\", "e": {"e": 1}}', '{"a": 1, "a": 2}', '[{"k": {"a": 1, "\\u0061": 1}}]',
    "[12345678901234567890123]", "[0.1234567890123456789]", "[18446744073709551615]",
    "[0.30000000000000004]", "[1e2]", "[1e-400]", "1.5",
)  # fmt: skip
SMALL = ["0", "1", "2", "-1", "127"]
INTEGERS = [*SMALL, "1000", "16777217", "20200102", "2147483647", "-2147483648"]
BIGINTS = [*INTEGERS, "2147483648", "9007199254740993", "9223372036854775807"]
DECIMALS = [*SMALL, "1.49", "1.005", "0.1", "99999999.99", "100000000", "123456789012345.6789"]
SINGLES = [*SMALL, "0.1", "1.5", "1.2345678", "16777216", "1e20", "1e-20"]
DOUBLES = [
    *SINGLES,
    "0.30000000000000004",
    "1.005",
    "9007199254740992",
    "9223372036854775808",
    "1e-40",
    "1e300",
]
DATES = texts("2020-01-02", "1000-01-01", "9999-12-31")
MOMENTS = texts(
    "2020-01-02 00:00:00", "2020-01-02 03:04:05", "2020-10-25 01:30:00", "2020-01-02 23:59:59.999"
)
STRINGS = [
    (kind, values) for kind in ("varchar(60)", "text") for values in (NUMERALS, WORDS, TIMES, DOCUMENTS)
]
LABELS = ("1", "2", "a", "A b", "10")

SOURCES = {
    "sqlite": [
        *STRINGS,
        ("INTEGER", [*BIGINTS, "1.5", "'abc'", "x'31'"]),
        ("REAL", [*DOUBLES, "9e999", "'abc'"]),
        ("NUMERIC", [*BIGINTS, *DOUBLES, *TIMES]),
        ("uuid", [*DOUBLES, *WORDS]),
        ("BLOB", [*NUMERALS, *DOUBLES, "x'31'", "x'ff00'"]),
    ],
    "postgres": [
        *STRINGS,
        ("char(6)", texts("1", "a", "abcd", " 1")),
        ("varchar", NUMERALS),
        ("boolean", ["true", "false"]),
        ("smallint", SMALL),
        ("integer", INTEGERS),
        ("bigint", BIGINTS),
        ("numeric(20,4)", [*DECIMALS, "'NaN'"]),
        ("numeric", [*DECIMALS, "0.1234567890123456789", "'Infinity'"]),
        ("real", [*SINGLES, "'-0'", "'NaN'"]),
        ("double precision", [*DOUBLES[:-2], "'NaN'", "'-Infinity'", *DOUBLES[-2:]]),
        ("date", [*DATES, "'infinity'", "'0044-03-15 BC'"]),
        ("timestamp", [*MOMENTS, "'infinity'"]),
        ("timestamp(3)", MOMENTS),
        ("timestamptz", [*MOMENTS, "'-infinity'"]),
        ("timestamptz(0)", MOMENTS),
        ("time", texts("03:04:05", "24:00:00")),
        ("interval", texts("-1 day +02:00", "1 mon")),
        ("json", DOCUMENTS),
        ("jsonb", DOCUMENTS[:-2]),
        ("uuid", texts("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")),
        ("bytea", texts("1", "abcd", "\\xff00")),
        ("timestamptz[]", texts('{"2020-01-02 03:04:05+00"}')),
        ("labels", texts(*LABELS)),
    ],
    "mysql": [
        *STRINGS,
        ("char(6)", texts("1", "a", "abcd", " 1")),
        ("varchar(20) CHARACTER SET latin1", texts("1", "é", "a")),
        ("longtext", [*DOCUMENTS, "concat('a', repeat(' ', 70000))"]),
        ("tinyint(1)", SMALL),
        ("smallint", SMALL),
        ("int", INTEGERS),
        ("bigint", BIGINTS),
        ("bigint unsigned", ["0", "1", "9223372036854775808", "18446744073709551615"]),
        ("decimal(20,4)", DECIMALS),
        ("float", SINGLES),
        ("double", DOUBLES),
        ("double(8,3)", ["1", "1.005", "0.1"]),
        ("bit(8)", ["0", "1", "49"]),
        ("year", ["1970", "2155"]),
        ("date", DATES),
        ("datetime", MOMENTS[:-1]),
        ("datetime(6)", MOMENTS),
        ("timestamp(3) NULL", MOMENTS),
        ("time", texts("03:04:05", "-838:59:59")),
        ("json", DOCUMENTS[:-2]),
        ("varbinary(8)", ["x'31'", "x'c3a9'", "x'61626364'", "x'ff00'"]),
        ("blob", ["x'31'", "x'c3a9'", "x'ff00'"]),
        (f"enum{LABELS}", texts(*LABELS)),
        ("set('2','1','a')", texts("1", "2,1", "a", "")),
    ],
}

STANDARD_SESSION = {
    "sqlite": "",
    "postgres": "SET TimeZone = UTC; SET DateStyle = ISO; SET IntervalStyle = postgres;"
    "SET extra_float_digits = 3;",
    "mysql": "SET time_zone = '+00:00';",
}
ODD_SETTINGS = ("TimeZone = 'Asia/Tokyo'", "DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard",
                "extra_float_digits = -3")  # fmt: skip

NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+]\d\d)?)?")
TRUTHS = {"true": "1", "t": "1", "false": "0", "f": "0"}


def meaning(text: str) -> object:
    """What any reader would take the text for. Where readers could differ, as with `007`, only the text."""
    text = TRUTHS.get(text, text)
    if NUMBER.fullmatch(text):
        # Engines spell one large double with 16 digits or 17.
        return Decimal(repr(float(text)) if "e" in text else text)
    try:
        if MOMENT.fullmatch(text):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        if text.startswith(("[", "{")):
            return json.loads(
                text, parse_float=Decimal, object_pairs_hook=lambda pairs: sorted(pairs, key=str)
            )
    except ValueError:
        pass
    return re.sub(r" 00:00:00(\+00)? BC$", " BC", text)


def as_single(text: str) -> str:
    """The fewest digits that tell this single-precision number from its neighbours."""
    bits = struct.pack("f", float(text))
    spellings = (f"{float(text):.{digits}g}" for digits in range(1, 10))
    return next(each for each in spellings if struct.pack("f", float(each)) == bits)


class Trial:
    """A table for each target, whose column starts out with the source's type and values."""

    def __init__(self, project: Project, source: str, values: list[str], targets: list[str]) -> None:
        self.project, self.source, self.values = project, source, values
        self.dialect = project.db.dialect
        self.tables = [f"to_{target}" for target in targets]
        self.counts: Counter[str] = Counter(pairs=len(targets), values=len(targets) * len(values))
        self.faults: list[str] = []
        for target in targets:
            model = f"name: 'To{target}', table: 'to_{target}', attributes: {{ v: {{ {TARGETS[target]} }} }}"
            project.write(f"app/Models/To{target}.ts", f"export default defineModel({{ {model} }})\n")

    def sql(self, statements: str) -> list[str]:
        return self.project.db.sql(STANDARD_SESSION[self.dialect] + statements)

    def prepare(self) -> None:
        key = {
            "sqlite": "INTEGER PRIMARY KEY AUTOINCREMENT",
            "postgres": "bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
            "mysql": "bigint AUTO_INCREMENT PRIMARY KEY",
        }[self.dialect]
        ddl = [f"CREATE TYPE labels AS ENUM {LABELS};"] if self.source == "labels" else []
        options = " DEFAULT CHARSET=utf8mb4" if self.dialect == "mysql" else ""
        ddl += [f"CREATE TABLE {table} (id {key}, v {self.source}){options};" for table in self.tables]
        if self.source == "labels":
            ddl.append("CREATE TABLE keeps_the_type (v labels);")
        self.project.write("database/migrations/0000000001-tables.sql", "\n".join(ddl) + "\n")
        self.project.varve("migrate")
        rows = ", ".join(f"({number}, {value})" for number, value in enumerate(self.values, 1))
        self.sql("".join(f"INSERT INTO {table} VALUES {rows};" for table in self.tables))
        if self.dialect == "postgres":
            name = self.project.env["DB_DATABASE"]
            self.sql("".join(f"ALTER DATABASE {name} SET {setting};" for setting in ODD_SETTINGS))
        self.project.varve("generate", "--catch-up", "--force")

    def read(self) -> dict[tuple[str, int], str]:
        """Each value's text, by table and row."""
        types = {}
        if self.dialect != "sqlite":
            here = "database()" if self.dialect == "mysql" else "current_schema()"
            columns = f"information_schema.columns WHERE column_name = 'v' AND table_schema = {here}"
            types = dict(row.split("|") for row in self.sql(f"SELECT table_name, data_type FROM {columns}"))
        readers = {
            "sqlite": {"": "hex(CASE typeof(v) WHEN 'real' THEN quote(v) ELSE v END)"},
            "postgres": {"": "encode(convert_to(v::text, 'UTF8'), 'hex')", "bytea": "encode(v, 'hex')"},
            "mysql": {
                "": "hex(CONVERT(v USING utf8mb4))",
                "blob": "hex(v)",
                "varbinary": "hex(v)",
                "bit": "hex(concat(v + 0))",
                "float": "hex(concat(CAST(v AS DOUBLE)))",
            },
        }[self.dialect]
        queries = []
        for table in self.tables:
            kind = f"'{types[table]}'" if types else "typeof(v)"
            reader = readers.get(types.get(table, ""), readers[""])
            queries.append(f"SELECT '{table}', id, {kind}, {reader} FROM {table};")
        values = {}
        for table, number, kind, digits in (row.split("|") for row in self.sql("".join(queries))):
            text = "<NULL>" if digits == "NULL" else bytes.fromhex(digits).decode(errors="backslashreplace")
            if self.dialect == "sqlite" and kind == "real":
                text = repr(float(text))
            values[table, int(number)] = as_single(text) if kind == "float" else text
        return values

    def judge(self, expected: dict[tuple[str, int], str], moment: str) -> None:
        actual = self.read()
        for row, before in expected.items():
            after = actual.get(row, "<no row>")
            respaced = row[0] == "to_json" and before.strip() == after
            if meaning(before) != meaning(after) and not respaced:
                self.faults.append(f"{self.source} {row[0]}, {moment}: {before[:60]!r} became {after[:60]!r}")
                expected[row] = after

    def insist(self, expected: dict[tuple[str, int], str], arguments: Callable[[], list[str]]) -> None:
        """Runs the command, and deletes the rows that it refuses until it succeeds."""
        while (outcome := self.project.run(*(command := arguments()))).code != 0:
            self.judge(expected, f"refused by {command[0]}")
            refused = set()
            finds = re.findall(
                r"This finds them: SELECT \* (FROM \W(to_\w+).*?)(?=\n\S|\n\Z)", outcome.stderr, re.S
            )
            if finds:
                found = self.project.db.native("".join(f"SELECT '{t}', id {rest};" for rest, t in finds))
                refused = {(table, int(number)) for table, number in (row.split("|") for row in found)}
            if not refused:
                named = re.search(r"(to_[a-z]+)-\S+.sql\S* error", outcome.stderr)
                left = [row for row in expected if named and row[0] == named[1]]
                assert left, f"{self.source}: {command[0]} fails with no row to blame\n{outcome}"
                refused = {max(left)}
            self.sql("".join(f"DELETE FROM {table} WHERE id = {number};" for table, number in refused))
            for row in refused:
                del expected[row]
            self.counts[f"refused by {command[0]}"] += len(refused)
        self.judge(expected, f"after {command[0]}")
        self.counts[f"kept by {command[0]}"] += len(expected)

    def run(self) -> None:
        self.prepare()
        expected = self.read()
        self.insist(expected, lambda: ["migrate"])
        if len(self.project.ledger()) > 1:
            self.insist(
                expected, lambda: ["rollback", "--force", "--steps", str(len(self.project.ledger()) - 1)]
            )


class TypePairs(unittest.TestCase):
    @on_engines()
    def test_no_value_changes(self, project: Project) -> None:
        sources, targets = SOURCES[project.db.dialect], list(TARGETS)
        plan = [(source, targets) for source in sources if re.search(MODE.partition(":")[2], source[0])]
        if not MODE.startswith("all"):
            draw = random.Random(f"{MODE} {project.engine}")
            plan = [(source, draw.sample(targets, 3)) for source in draw.sample(sources, 3)]
        counts: Counter[str] = Counter()
        faults = []
        for (source, values), chosen in plan:
            with self.subTest(source=source), Project(project.engine) as fresh:
                trial = Trial(fresh, source, values, chosen)
                try:
                    trial.run()
                finally:
                    counts += trial.counts
                    faults += trial.faults
        if MODE.startswith("all"):
            print(f"{project.engine}: {dict(counts)}", file=sys.stderr)
        self.assertFalse(faults, "\n".join(["", *faults]))
