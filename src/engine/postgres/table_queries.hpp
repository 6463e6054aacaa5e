#pragma once

// What introspection asks PostgreSQL about tables.

#include <string_view>

namespace varve::postgres {

/// Opens every query of the catalog. It leaves out what extensions own, and the schemas that hold another
/// ledger of varve's. `label` starts a name as `Schema` has it, and `prefix` starts one in SQL.
/// `{}` is a further condition on the tables.
inline constexpr std::string_view kScope = R"(
WITH borrowed AS (SELECT objid FROM pg_depend WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'),
all_spaces AS (
  SELECT n.oid AS space, nspname, home, CASE WHEN home THEN '' ELSE nspname || '.' END AS label,
         CASE WHEN home THEN '' ELSE quote_ident(nspname) || '.' END AS prefix,
         NOT home AND n.oid IN (SELECT relnamespace FROM pg_class WHERE relname = 'varve_checksums') AS has_history
  FROM pg_namespace n, coalesce(nspname = current_schema(), false) AS home
  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
spaces AS (SELECT * FROM all_spaces WHERE NOT has_history),
relations AS NOT MATERIALIZED (
  SELECT *, label || relname AS name, prefix || quote_ident(relname) AS sql_name
  FROM pg_class JOIN spaces ON space = relnamespace WHERE oid NOT IN (TABLE borrowed)),
types AS NOT MATERIALIZED (
  SELECT *, label || typname AS name, prefix || quote_ident(typname) AS sql_name
  FROM pg_type JOIN spaces ON space = typnamespace WHERE oid NOT IN (TABLE borrowed)),
tables AS NOT MATERIALIZED (SELECT * FROM relations WHERE relkind IN ('r', 'p') {})
)";

/// Name, schema, options, partition bound.
inline constexpr std::string_view kTables = R"(
SELECT name, CASE WHEN NOT home THEN nspname END,
       concat_ws(' ', CASE WHEN relkind = 'p' THEN 'PARTITION BY ' || pg_get_partkeydef(oid) END,
         CASE WHEN relam NOT IN (0, 2) THEN (SELECT 'USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam) END,
         'WITH (' || nullif(array_to_string(reloptions || ARRAY(
           SELECT 'toast.' || unnest(c.reloptions) FROM pg_class c WHERE c.oid = t.reltoastrelid), ', '), '') || ')'),
       pg_get_expr(relpartbound, oid)
FROM tables t)";

/// Table, parent, the parent as SQL.
inline constexpr std::string_view kParents = R"(
SELECT t.name, p.name, p.sql_name FROM pg_inherits JOIN tables t ON t.oid = inhrelid JOIN relations p ON p.oid = inhparent
ORDER BY inhseqno)";

/// A partition, one of its indexes, and the index of its parent that this is part of.
inline constexpr std::string_view kAttachedIndexes = R"(
SELECT t.name, i.relname, p.relname FROM tables t JOIN pg_index ON indrelid = t.oid JOIN pg_inherits ON inhrelid = indexrelid
JOIN pg_class i ON i.oid = inhrelid JOIN pg_class p ON p.oid = inhparent WHERE t.relispartition)";

/// Name, value. The value is NULL for a type that has none. Those of other schemas are objects.
inline constexpr std::string_view kEnums = R"(
SELECT t.typname, e.enumlabel FROM types t LEFT JOIN pg_enum e ON e.enumtypid = t.oid
WHERE t.typtype = 'e' AND home ORDER BY t.typname, e.enumsortorder)";

/// Table, name, type, not null, default or generating expression, identity, generated, collation, the
/// sequence of a serial column, whether it is declared here rather than inherited, and whether it has
/// a default in place of its domain's; then the unusual options of an identity.
inline constexpr std::string_view kColumns = R"(
SELECT t.name, a.attname, format_type(a.atttypid, a.atttypmod),
       a.attnotnull AND (t.oid, ARRAY[a.attnum]) NOT IN (
         SELECT conrelid, conkey FROM pg_constraint WHERE contype = 'n' AND (connoinherit OR NOT convalidated)),
       pg_get_expr(d.adbin, d.adrelid), CASE WHEN NOT relispartition THEN a.attidentity END, a.attgenerated,
       CASE WHEN a.attcollation NOT IN (0, 100) THEN
         (SELECT CASE WHEN pg_collation_is_visible(c.oid) THEN c.collname::text ELSE format('"%s".%I', replace((SELECT nspname FROM pg_namespace WHERE oid = collnamespace), '"', '""'), c.collname) END
          FROM pg_collation c, pg_type y WHERE c.oid = a.attcollation AND y.oid = a.atttypid AND y.typcollation <> c.oid) END,
       CASE WHEN d.oid IS NOT NULL AND a.attnotnull AND a.atttypid IN (20, 21, 23) THEN
         (SELECT min(s.relname::text) FROM pg_depend o JOIN pg_class s ON s.oid = o.objid AND s.relkind = 'S'
          WHERE o.refclassid = 'pg_class'::regclass AND o.refobjid = t.oid AND o.refobjsubid = a.attnum
            AND o.classid = 'pg_class'::regclass AND o.deptype = 'a'
            AND pg_get_expr(d.adbin, d.adrelid) = format('nextval(%L::regclass)', s.oid::regclass)) END,
       a.attislocal OR relispartition,
       d.oid IS NOT NULL AND (SELECT typtype = 'd' FROM pg_type WHERE oid = a.atttypid),
       CASE WHEN a.attidentity <> '' THEN (
         SELECT concat_ws(' ', 'INCREMENT BY ' || nullif(seqincrement, 1),
                  'MINVALUE ' || nullif(seqmin, CASE WHEN seqincrement > 0 THEN 1 ELSE -top - 1 END),
                  'MAXVALUE ' || nullif(seqmax, CASE WHEN seqincrement > 0 THEN top ELSE -1 END),
                  'START WITH ' || nullif(seqstart, CASE WHEN seqincrement > 0 THEN seqmin ELSE seqmax END),
                  'CACHE ' || nullif(seqcache, 1), CASE WHEN seqcycle THEN 'CYCLE' END)
         FROM pg_depend o JOIN pg_sequence ON seqrelid = o.objid,
              int8(CASE seqtypid WHEN 21 THEN 32767 WHEN 23 THEN 2147483647 ELSE 9223372036854775807 END) AS top
         WHERE (o.refclassid, o.refobjid, o.refobjsubid) = ('pg_class'::regclass, t.oid, a.attnum) AND o.deptype = 'i') END
FROM tables t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON d.adrelid = t.oid AND d.adnum = a.attnum
ORDER BY t.oid, a.attnum)";

/// Table, name, definition, address, the table as SQL, whether it is a key that leaves the ledger's schema,
/// and whether it is declared here. A partition gets its parent's foreign keys back when it is attached.
inline constexpr std::string_view kConstraints = R"(
SELECT t.name, c.conname, pg_get_constraintdef(c.oid), c.tableoid || '/' || c.oid, t.sql_name,
       c.contype = 'f' AND NOT (home AND t.space = (SELECT relnamespace FROM pg_class WHERE oid = c.confrelid)),
       c.conislocal OR relispartition
FROM tables t JOIN pg_constraint c ON c.conrelid = t.oid
WHERE c.contype IN ('p', 'u', 'c', 'x') OR c.contype = 'f' AND c.conparentid = 0
   OR c.contype = 'n' AND c.conislocal AND (c.connoinherit OR NOT c.convalidated)
ORDER BY t.name, c.conname)";

/// Table, definition, valid.
inline constexpr std::string_view kIndexes = R"(
SELECT t.name, pg_get_indexdef(i.indexrelid), i.indisvalid
FROM tables t JOIN pg_index i ON i.indrelid = t.oid
WHERE i.indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u', 'x')))";

}  // namespace varve::postgres
