"""Queries that describe a schema, one fact a row: its kind, its table, then the rest.

They leave out what may differ between equal schemas: column order, and index and constraint names.
"""

import re
from collections.abc import Iterator

_SQLITE_TABLES = "FROM sqlite_master t, {} WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%';"
SQLITE = f"""
SELECT 'column', t.name, c.name, upper(c.type), c."notnull", c.dflt_value, c.pk
  {_SQLITE_TABLES.format("pragma_table_xinfo(t.name) c")}
SELECT 'index', t.name, i."unique",
    (SELECT group_concat(coalesce(name, 'expression')) FROM pragma_index_info(i.name)),
    (SELECT lower(replace(replace(substr(sql, instr(upper(sql), 'WHERE')), '"', ''), char(10), ' '))
       FROM sqlite_master WHERE name = i.name AND i.partial)
  {_SQLITE_TABLES.format("pragma_index_list(t.name) i")}
SELECT 'key', t.name, k."from", k."table", k."to", k.on_delete, k.on_update
  {_SQLITE_TABLES.format("pragma_foreign_key_list(t.name) k")}
SELECT 'definition', name, hex(sql) FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%';
"""

POSTGRES = r"""
SELECT 'column', c.relname, a.attname, a.attnotnull, a.attidentity,
    coalesce((SELECT string_agg(enumlabel, ',' ORDER BY enumlabel) FROM pg_enum WHERE enumtypid = a.atttypid),
             format_type(a.atttypid, a.atttypmod)),
    regexp_replace(pg_get_expr(d.adbin, d.adrelid), '(?<=^nextval).*|::[\w" ]+', '', 'g')
  FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
  LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
  WHERE c.relnamespace = 'public'::regnamespace AND c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped;
SELECT 'index', c.relname, i.indisunique, i.indisprimary, i.indisvalid,
    regexp_replace(pg_get_indexdef(i.indexrelid), '^.*? USING |::[\w"]+', '', 'g')
  FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid WHERE c.relnamespace = 'public'::regnamespace;
SELECT CASE k.contype WHEN 'f' THEN 'key' ELSE 'check' END, c.relname,
    regexp_replace(pg_get_constraintdef(k.oid), '::[\w"]+|[()]', '', 'g')
  FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
  WHERE k.contype IN ('f', 'c') AND c.relnamespace = 'public'::regnamespace;
"""

# The engine itself adds and removes a plain index on a foreign key's column, so those are left out.
_MYSQL_FAMILY = """
SELECT 'column', table_name, column_name, column_type, is_nullable, column_default, extra,
    generation_expression
  FROM information_schema.columns WHERE table_schema = database();
SELECT 'index', s.table_name, min(s.non_unique), group_concat(s.column_name ORDER BY s.seq_in_index)
  FROM information_schema.statistics s WHERE s.table_schema = database() GROUP BY s.table_name, s.index_name
  HAVING min(s.non_unique) = 0 OR count(*) > 1 OR (s.table_name, min(s.column_name)) NOT IN (
    SELECT table_name, column_name FROM information_schema.key_column_usage
    WHERE table_schema = database() AND referenced_table_name IS NOT NULL);
SELECT 'key', k.table_name, k.column_name, k.referenced_table_name, k.referenced_column_name,
    replace(r.delete_rule, 'NO ACTION', 'RESTRICT'), replace(r.update_rule, 'NO ACTION', 'RESTRICT')
  FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r
    ON r.table_name = k.table_name AND r.constraint_name = k.constraint_name
  WHERE k.table_schema = database() AND r.constraint_schema = database()
    AND k.referenced_table_name IS NOT NULL;
"""
MARIADB = f"""{_MYSQL_FAMILY}
SELECT 'check', table_name, check_clause
  FROM information_schema.check_constraints WHERE constraint_schema = database();
"""
MYSQL = f"""{_MYSQL_FAMILY}
SELECT 'check', t.table_name, c.check_clause
  FROM information_schema.check_constraints c JOIN information_schema.table_constraints t
    ON t.constraint_schema = c.constraint_schema AND t.constraint_name = c.constraint_name
  WHERE c.constraint_schema = database() AND t.constraint_type = 'CHECK';
"""

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|--[^\n]*|\w+|\S""")


def sqlite_checks(definition: str) -> Iterator[str]:
    """The checks of a CREATE TABLE statement, which no pragma of SQLite's lists."""
    tokens = iter(_TOKEN.findall(definition))
    for token in tokens:
        if token.upper() != "CHECK":
            continue
        depth, words = 0, []
        for word in tokens:
            depth += {"(": 1, ")": -1}.get(word, 0)
            words.append(word if word.startswith("'") else word.strip('"').lower())
            if depth == 0:
                break
        yield " ".join(words)
