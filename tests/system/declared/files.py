"""Writes statements as a person might: for the engine's client, or in any order over several files."""

import random
import shutil

from harness import Project
from system.declared.schema import Schema

FOLDER = "database/schema"
FILES = ("a.sql", "b.sql", "more/c.sql", "more/deep/d.sql")


def script(schema: Schema, statements: list[str]) -> str:
    def ended(statement: str) -> str:
        if schema.is_mysql and statement.endswith("; END"):
            return f"DELIMITER //\n{statement}//\nDELIMITER ;\n"
        return f"{statement};\n"

    return "".join(map(ended, statements))


def scatter(project: Project, schema: Schema, chance: random.Random) -> None:
    project.write("varve.toml", f'version = 1\nschema = "{FOLDER}"\n')
    shutil.rmtree(project.root / FOLDER, ignore_errors=True)
    shuffled = chance.sample(schema.statements, len(schema.statements))
    paths = chance.sample(FILES, chance.randint(1, len(FILES)))
    for at, path in enumerate(paths):
        remark = f"-- Remark {chance.randrange(1000)}; it's of no account.\n"
        project.write(f"{FOLDER}/{path}", remark + script(schema, shuffled[at :: len(paths)]))
