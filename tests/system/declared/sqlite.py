"""Draws a schema for SQLite."""

from system.declared.choices import Choices
from system.declared.schema import Schema
from system.declared.tables import Vocabulary, draw_tables
from system.declared.views import draw_views

OPTIONS = ["", "", " STRICT", " WITHOUT ROWID", " STRICT, WITHOUT ROWID"]


def draw(schema: Schema, old: Schema | None, choose: Choices) -> None:
    words = Vocabulary(
        types={
            "number": ["integer", "int"],
            "text": ["text", "text COLLATE NOCASE"],
            "label": ["text", "any"],
        },
        identities=["integer", "int"],
        computed="integer",
        storages=["STORED", "VIRTUAL"],
        options=dict.fromkeys(("t0", "t1", "t2"), OPTIONS),
    )
    draw_tables(schema, old, choose, words)
    views = draw_views(schema, choose)
    has_search = choose.maybe("search")
    if has_search:
        more = choose.pick("search shape", "", "", ", title", ", tokenize = 'porter'")
        schema.add(f"CREATE VIRTUAL TABLE search USING fts5(body{more})")
    for key, table in schema.tables.items():
        if choose.maybe(f"{key} trigger"):
            number = table.stored("number")[-1].name
            event = choose.pick(f"{key} event", "AFTER INSERT", "BEFORE UPDATE", f"AFTER UPDATE OF {number}")
            body = f"SELECT RAISE(ABORT, 'too; low') WHERE new.{number} < 0;"
            if views and choose.maybe(f"{key} reads"):
                body += f" SELECT amount FROM {choose.pick(f'{key} view', *views)};"
            if has_search and choose.maybe(f"{key} writes"):
                body += f" INSERT INTO search (body) VALUES (new.{number});"
            schema.add(f"CREATE TRIGGER {key}_guard {event} ON {table.name} BEGIN {body} END")
    for view in views:
        if choose.rarely(f"{view} trigger"):
            body = f"DELETE FROM {schema.anchor.name} WHERE id = old.id;"
            schema.add(f"CREATE TRIGGER {view}_delete INSTEAD OF DELETE ON {view} BEGIN {body} END")
