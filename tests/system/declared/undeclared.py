"""What a hand-written migration makes, beside the declared tables and on one of them."""

from harness import Project
from harness.project import require_same
from system.declared.schema import Schema


def statements(schema: Schema) -> list[str]:
    table = schema.anchor.name
    made = [
        "CREATE TABLE by_hand (id integer NOT NULL, PRIMARY KEY (id))",
        "INSERT INTO by_hand VALUES (42)",
        "CREATE VIEW by_hand_view AS SELECT id FROM by_hand",
        f"CREATE INDEX by_hand_index ON {table} (id)",
    ]
    if schema.engine == "sqlite":
        made.append(f"CREATE TRIGGER by_hand_trigger AFTER DELETE ON {table} BEGIN SELECT 1; END")
    elif schema.is_mysql:
        made.append(f"CREATE TRIGGER by_hand_trigger AFTER DELETE ON {table} FOR EACH ROW DO 1")
    else:
        made.append(f"CREATE POLICY by_hand_policy ON {table} USING (true)")
    return made


def write(project: Project, schema: Schema) -> None:
    number = int(project.migrations()[-1].partition("-")[0]) + 1
    text = "".join(f"{statement};\n" for statement in statements(schema))
    project.write(f"database/migrations/{number:010}-by-hand.sql", text)


def require_kept(project: Project) -> None:
    require_same(project.db.sql("SELECT id FROM by_hand_view"), ["42"], "the undeclared row is gone")
