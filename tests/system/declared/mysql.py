"""Draws a schema for MySQL or MariaDB."""

from system.declared.choices import Choices
from system.declared.schema import Schema
from system.declared.tables import Vocabulary, draw_tables
from system.declared.views import draw_views

OPTIONS = [
    "",
    "",
    " COMMENT 'it''s kept'",
    " ROW_FORMAT=COMPACT",
    " COLLATE utf8mb4_bin",
    " STATS_PERSISTENT=1",
]
RANGES = (
    " PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (2), {}PARTITION p2 VALUES LESS THAN MAXVALUE)"
)
PARTITIONS = [
    " PARTITION BY HASH (id) PARTITIONS 2",
    " PARTITION BY HASH (id) PARTITIONS 3",
    RANGES.format(""),
    RANGES.format("PARTITION p1 VALUES LESS THAN (9), "),
]
VIEWS = ["VIEW {}", "VIEW {}", "SQL SECURITY INVOKER VIEW {}", "ALGORITHM=TEMPTABLE VIEW {}"]


def draw(schema: Schema, old: Schema | None, choose: Choices) -> None:
    words = Vocabulary(
        types={
            "number": ["int", "bigint", "int unsigned", "decimal(12,0)"],
            "text": ["varchar(40)", "varchar(80)", "varchar(40) CHARACTER SET latin1"],
            "label": ["enum('low','high')", "enum('low','mid','high')", "varchar(20)"],
        },
        identities=["int", "int AUTO_INCREMENT", "bigint AUTO_INCREMENT"],
        computed="bigint",
        storages=["STORED", "VIRTUAL"],
        options={"t0": OPTIONS, "t1": OPTIONS, "t2": OPTIONS[1:3] + PARTITIONS},
        column_notes=["", "", "", " COMMENT 'a; note'"],
        partitioned="t2",
    )
    draw_tables(schema, old, choose, words)
    functions = ["abs"]
    if choose.often("bump"):
        functions.append("bump")
        returns, note = (
            choose.pick("bump type", "bigint", "int"),
            choose.pick("bump note", "", " COMMENT 'up'"),
        )
        body = f"RETURN n + {choose.pick('bump step', 1, 2)}"
        schema.add(f"CREATE FUNCTION bump(n bigint) RETURNS {returns} DETERMINISTIC{note} {body}")
    views = draw_views(schema, choose, VIEWS, functions)
    for key, table in schema.tables.items():
        if choose.maybe(f"{key} trigger"):
            event = choose.pick(f"{key} event", "BEFORE INSERT", "BEFORE UPDATE", "AFTER UPDATE")
            call = f"{choose.pick(f'{key} calls', *functions)}(NEW.{table.stored('number')[-1].name})"
            body = f"BEGIN IF {call} < 0 THEN SIGNAL SQLSTATE '45000'; END IF; END"
            schema.add(f"CREATE TRIGGER {key}_guard {event} ON {table.name} FOR EACH ROW {body}")
    if choose.maybe("report"):
        source = choose.pick("report source", schema.anchor.name, *views)
        parameter = choose.pick("report parameter", "", "IN n int", "OUT n bigint")
        schema.add(f"CREATE PROCEDURE report({parameter}) BEGIN SELECT id FROM {source}; SELECT ';'; END")
    if choose.maybe("sweep"):
        every, state = (
            choose.pick("sweep period", "1 DAY", "2 HOUR"),
            choose.pick("sweep state", "", " DISABLE"),
        )
        start = choose.pick("sweep start", "", " STARTS '2037-01-01 00:00:00'")
        body = f"DELETE FROM {schema.anchor.name} WHERE id < 0" if start else "DO 1"
        schema.add(f"CREATE EVENT sweep ON SCHEDULE EVERY {every}{start}{state} DO {body}")
