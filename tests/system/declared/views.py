"""Draws views on tables and on each other. Each has the columns `id` and `amount`."""

from collections.abc import Sequence

from system.declared.choices import Choices
from system.declared.schema import Schema


def draw_views(
    schema: Schema, choose: Choices, heads: Sequence[str] = ("VIEW {}",), functions: Sequence[str] = ("abs",)
) -> dict[str, str]:
    """Gives what follows CREATE in each view's statement, by the view's name."""
    views: dict[str, str] = {}
    # Their names sort against the order in which they can be made.
    for name in ("v2", "v1", "v0"):
        if not choose.often(name):
            continue
        source = choose.pick(f"{name} source", *views, *views, *schema.tables)
        amount, more = "amount", ""
        if table := schema.tables.get(source):
            source, amount = table.name, table.stored("number")[0].name
            if choose.maybe(f"{name} more"):
                more = f", s.{table.columns[choose.pick(f'{name} column', *table.columns)].name} AS more"
        function = choose.pick(f"{name} function", "", *functions)
        join = f" JOIN {schema.anchor.name} j ON j.id = s.id" if choose.rarely(f"{name} join") else ""
        where = choose.pick(f"{name} filter", "", " WHERE s.id > 0")
        views[name] = choose.pick(f"{name} head", *heads).format(name)
        query = f"SELECT s.id AS id, {function}(s.{amount}) AS amount{more} FROM {source} s{join}{where}"
        schema.add(f"CREATE {views[name]} AS {query}")
    return views
