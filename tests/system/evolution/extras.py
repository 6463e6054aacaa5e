"""Things in a database that no model declares. Each is put on one column of a model's table."""

from collections.abc import Callable
from dataclasses import dataclass

from system.evolution.models import Attribute, Dice, Model, Models


@dataclass(frozen=True)
class Extra:
    """In `facts` and `probe`, `{table}` and `{column}` stand for whatever those are called at the time."""

    statements: list[str]
    facts: str  # A pattern that finds it in the catalog. What it matches must stay the same.
    probe: str = ""  # SQL that uses it, and must give the same rows.
    goes_with: str = "table"  # Dropping this may take it along: `column`, `table` or `nothing`.


@dataclass(frozen=True)
class Place:
    dialect: str
    models: Models
    model: Model
    attribute: Attribute
    name: str  # For the new object. No other name starts with it.
    dice: Dice

    @property
    def table(self) -> str:
        return self.model.table

    @property
    def column(self) -> str:
        return self.attribute.name

    @property
    def named(self) -> str:
        """The pattern for every fact that holds the name."""
        return f".*{self.name}.*"


def view(at: Place) -> Extra:
    """Perhaps with a second view over it, and on PostgreSQL in another schema or with grants and comments."""
    statements, name, options = [], at.name, ""
    if at.dialect == "postgres":
        options = at.dice.choice(["", " WITH (security_barrier)"])
        if at.dice.one_in(3):
            statements.append(f"CREATE SCHEMA {at.name}_schema")
            name = f"{at.name}_schema.{at.name}"
    kind = "MATERIALIZED VIEW" if at.dialect == "postgres" and not options and at.dice.one_in(3) else "VIEW"
    statements.append(f"CREATE {kind} {name}{options} AS SELECT part, {at.column} AS v FROM {at.table}")
    if at.dialect == "postgres":
        adornments = [
            f"GRANT SELECT ON {name} TO pg_monitor WITH GRANT OPTION",
            f"GRANT SELECT (v) ON {name} TO PUBLIC",
            f"COMMENT ON {kind} {name} IS 'it''s noted'",
            f"COMMENT ON COLUMN {name}.v IS 'noted'",
            f"CREATE INDEX {at.name}_index ON {name} (part)"
            if kind != "VIEW"
            else f"ALTER VIEW {name} ALTER part SET DEFAULT 3",
        ]
        statements += at.dice.sample(adornments, at.dice.randint(0, 3))
    if at.dice.one_in(2):
        statements.append(f"CREATE VIEW {at.name}_over AS SELECT part, v FROM {name}")
        name = f"{at.name}_over"
    return Extra(statements, at.named, f"SELECT part FROM {name} ORDER BY part", goes_with="nothing")


def trigger(at: Place) -> Extra:
    """Its head or its body names the column."""
    in_body = at.dice.one_in(2)
    value = f"new.{at.column}" if in_body or at.dialect == "mysql" else "1"
    head = f"CREATE TRIGGER {at.name} AFTER UPDATE" + (
        "" if in_body or at.dialect == "mysql" else f" OF {at.column}"
    )
    head += f" ON {at.table} FOR EACH ROW"
    if at.dialect == "sqlite":
        statements = [f"{head} BEGIN SELECT {value}; END"]
    elif at.dialect == "mysql":
        statements = [f"{head} SET @seen = {value}"]
    else:
        body = f"BEGIN PERFORM {value}; RETURN NULL; END"
        state = at.dice.choice(["ENABLE", "DISABLE", "ENABLE ALWAYS", "ENABLE REPLICA"])
        statements = [
            f"CREATE FUNCTION {at.name}() RETURNS trigger LANGUAGE plpgsql AS '{body}'",
            f"{head} EXECUTE FUNCTION {at.name}()",
            f"ALTER TABLE {at.table} {state} TRIGGER {at.name}",
        ]
    return Extra(statements, at.named, "UPDATE {table} SET part = part")


def function(at: Place) -> Extra | None:
    if at.dialect == "sqlite":
        return None
    query = f"SELECT count(*) FROM {at.table} WHERE {at.column} IS NULL OR part > 0"
    bodies = [f"READS SQL DATA RETURN ({query})"]
    if at.dialect == "postgres":
        bodies = [f"LANGUAGE sql AS '{query}'", f"LANGUAGE sql RETURN ({query})"]
    statement = f"CREATE FUNCTION {at.name}() RETURNS bigint {at.dice.choice(bodies)}"
    return Extra([statement], at.named, f"SELECT {at.name}()", goes_with="nothing")


def policy(at: Place) -> Extra | None:
    if at.dialect != "postgres":
        return None
    statements = [
        f"ALTER TABLE {at.table} ENABLE ROW LEVEL SECURITY",
        f"CREATE POLICY {at.name} ON {at.table} AS RESTRICTIVE TO pg_monitor USING ({at.column} IS NOT NULL)",
    ]
    return Extra(statements, at.named + r"|^row security\|{table}\|.*")


def grant(at: Place) -> Extra | None:
    if at.dialect != "postgres":
        return None
    if at.dice.one_in(2):
        return Extra(
            [f"GRANT DELETE ON {at.table} TO pg_monitor"], r"GRANT DELETE ON TABLE public\.{table} .*"
        )
    statement = f"GRANT UPDATE ({at.column}) ON {at.table} TO pg_monitor"
    return Extra([statement], r"GRANT UPDATE\({column}\) ON TABLE public\.{table} .*", goes_with="column")


def comment(at: Place) -> Extra | None:
    if at.dialect == "postgres":
        statement = f"COMMENT ON COLUMN {at.table}.{at.column} IS '{at.name}'"
        return Extra([statement], at.named, goes_with="column")
    return Extra([f"ALTER TABLE {at.table} COMMENT '{at.name}'"], at.named) if at.dialect == "mysql" else None


def generated_column(at: Place) -> Extra | None:
    if at.dialect == "mysql" and at.attribute.is_key:
        return None  # The server limits the actions of such a column's key.
    storage = {"postgres": "STORED", "mysql": "VIRTUAL", "sqlite": ""}[at.dialect]
    value = f"CASE WHEN {at.column} IS NULL THEN part ELSE part + 0 END"
    statement = f"ALTER TABLE {at.table} ADD COLUMN {at.name} INTEGER GENERATED ALWAYS AS ({value}) {storage}"
    return Extra([statement], at.named, f"SELECT {at.name} FROM {{table}} ORDER BY part")


def partitions(at: Place) -> Extra | None:
    """The model's own table becomes partitioned, which the servers allow only with few keys."""
    links = [each.parent for model in at.models.values() for each in model.attributes.values()]
    keyed = any(each.unique or each.parent is not None for each in at.model.attributes.values())
    if at.dialect == "sqlite" or keyed or at.model.rules or at.model.id in links:
        return None
    if at.dialect == "mysql":
        return Extra([f"ALTER TABLE {at.table} PARTITION BY KEY (id) PARTITIONS 2"], r"PARTITION BY KEY.*")
    statements = [
        f"CREATE TEMPORARY TABLE old (LIKE {at.table} INCLUDING ALL)",
        f"INSERT INTO old SELECT * FROM {at.table}",
        f"DROP TABLE {at.table}",
        f"CREATE TABLE {at.table} (LIKE old INCLUDING ALL) PARTITION BY HASH (id)",
        f"CREATE TABLE {at.name} PARTITION OF {at.table} FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
        f"INSERT INTO {at.table} SELECT * FROM old",
        "DROP TABLE old",
    ]
    return Extra(statements, rf"^table attach\|{at.name}\|.*", f"SELECT count(*) FROM {at.name}")


def child_table(at: Place) -> Extra | None:
    """Its key cascades, and is deferrable where the engine has that."""
    if at.model.composite or at.model.key_type == "string":
        return None
    deferral = "" if at.dialect == "mysql" else " DEFERRABLE INITIALLY DEFERRED"
    key = f"FOREIGN KEY (owner) REFERENCES {at.table} (id) ON DELETE CASCADE{deferral}"
    statements = [
        f"CREATE TABLE {at.name} (owner {at.model.key_type}, CONSTRAINT {at.name}_key {key})",
        f"INSERT INTO {at.name} VALUES (1), (2)",
    ]
    probe = f"SELECT owner FROM {at.name} ORDER BY 1"
    return Extra(statements, rf"^constraint\|{at.name}.*", probe, goes_with="nothing")


def deferrable_unique(at: Place) -> Extra | None:
    if at.dialect != "postgres" or at.attribute.type == "json":
        return None
    rule = f"UNIQUE (id, part, {at.column}) DEFERRABLE INITIALLY DEFERRED"
    return Extra([f"ALTER TABLE {at.table} ADD CONSTRAINT {at.name} {rule}"], rf"CONSTRAINT {at.name} .*")


def index(at: Place) -> Extra | None:
    if at.attribute.type == "json" or (at.dialect == "mysql" and at.attribute.type == "text"):
        return None
    where = "" if at.dialect == "mysql" else at.dice.choice(["", f" WHERE {at.column} IS NOT NULL"])
    return Extra([f"CREATE INDEX {at.name} ON {at.table} (part DESC, {at.column}){where}"], at.named)


def check(at: Place) -> Extra | None:
    if at.dialect == "mysql" and at.attribute.is_key:
        return None  # The server limits the actions of such a column's key.
    rule = f"CONSTRAINT {at.name} CHECK ({at.column} IS NULL OR part > 0)"
    # SQLite adds a check only together with a column.
    carrier = f"COLUMN {at.name}_carrier INTEGER " if at.dialect == "sqlite" else ""
    return Extra([f"ALTER TABLE {at.table} ADD {carrier}{rule}"], f"(?i)constraint `?{at.name}\\b.*")


def column(at: Place) -> Extra:
    statements = [
        f"ALTER TABLE {at.table} ADD COLUMN {at.name} VARCHAR(9)",
        f"UPDATE {at.table} SET {at.name} = 'kept'",
    ]
    return Extra(statements, rf"^column\|{{table}}\|.*{at.name}.*", f"SELECT {at.name} FROM {{table}}")


def _redefine_part_on_sqlite(at: Place, definition: str, facts: str) -> Extra:
    """SQLite cannot alter a column, so people edit the text of its table."""
    edit = f"""replace(sql, '"part" INTEGER', '"part" {definition}')"""
    update = f"UPDATE sqlite_master SET sql = {edit} WHERE name = '{at.table}'"
    return Extra(["PRAGMA writable_schema = ON", update], rf"^column\|{{table}}\|part {facts}")


def wider_type(at: Place) -> Extra | None:
    if at.dialect == "sqlite":
        return _redefine_part_on_sqlite(at, "NUMERIC", "numeric")
    wider = {"string": "varchar(750)", "decimal": "decimal(29,9)", "integer": "decimal(29,9)"}.get(
        at.attribute.type
    )
    if not wider or (at.dialect == "mysql" and (at.attribute.unique or at.model.rules)):
        return None
    action = f"ALTER {at.column} TYPE {wider}"
    if at.dialect == "mysql":
        action = f"MODIFY {at.column} {wider}" + " NOT NULL" * at.attribute.required
        action += " DEFAULT 1" * at.attribute.has_default
    facts = r"^column\|{table}\|`?{column}`? [a-z ]+\((?:750|29,9)\)"
    return Extra([f"ALTER TABLE {at.table} {action}"], facts, goes_with="column")


def other_default(at: Place) -> Extra | None:
    if at.dialect == "sqlite":
        return _redefine_part_on_sqlite(at, "INTEGER DEFAULT 77", ".*default 77")
    if at.attribute.type not in ("string", "integer", "bigint", "decimal", "double"):
        return None
    statement = f"ALTER TABLE {at.table} ALTER {at.column} SET DEFAULT '77'"
    return Extra([statement], r"^column\|{table}\|`?{column}`? (?=.*DEFAULT '?77)", goes_with="column")


Maker = Callable[[Place], Extra | None]  # Gives nothing where the engine or the column does not allow it.

# One that is listed again is drawn more often.
IN_A_MIGRATION: list[Maker] = [
    *[view, view, view, trigger, trigger, function, policy, grant, comment, generated_column],
    *[partitions, partitions, child_table, deferrable_unique, index, check],
]
BY_HAND: list[Maker] = [wider_type, wider_type, other_default, column, index, check, view, trigger, grant]
