#pragma once

// What introspection asks PostgreSQL. Each query is about the current schema, without what extensions own.

#include <string_view>

namespace varve::postgres {

/// Opens each of the queries below. `{}` is a further condition on the tables.
inline constexpr std::string_view kScope = R"(
WITH here AS (SELECT oid, nspname FROM pg_namespace WHERE nspname = current_schema()),
borrowed AS (SELECT objid FROM pg_depend WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'),
relations AS NOT MATERIALIZED (
  SELECT * FROM pg_class WHERE relnamespace = (SELECT oid FROM here) AND oid NOT IN (SELECT * FROM borrowed)),
types AS NOT MATERIALIZED (
  SELECT * FROM pg_type WHERE typnamespace = (SELECT oid FROM here) AND oid NOT IN (SELECT * FROM borrowed)),
tables AS NOT MATERIALIZED (SELECT * FROM relations WHERE relkind IN ('r', 'p') {})
)";

/// Name, options.
inline constexpr std::string_view kTables = R"(
SELECT relname, concat_ws(' ', CASE WHEN relkind = 'p' THEN 'PARTITION BY ' || pg_get_partkeydef(oid) END,
                          'WITH (' || array_to_string(reloptions, ', ') || ')')
FROM tables)";

/// Name, value. The value is NULL for a type that has none.
inline constexpr std::string_view kEnums = R"(
SELECT t.typname, e.enumlabel FROM types t LEFT JOIN pg_enum e ON e.enumtypid = t.oid
WHERE t.typtype = 'e' ORDER BY t.typname, e.enumsortorder)";

/// Table, name, type, not null, default or generating expression, identity, generated, collation, and
/// the sequence of a serial column.
inline constexpr std::string_view kColumns = R"(
SELECT t.relname, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull,
       pg_get_expr(d.adbin, d.adrelid), a.attidentity, a.attgenerated,
       CASE WHEN a.attcollation NOT IN (0, 100) THEN
         (SELECT c.collname FROM pg_collation c, pg_type y
          WHERE c.oid = a.attcollation AND y.oid = a.atttypid AND y.typcollation <> c.oid) END,
       CASE WHEN d.oid IS NOT NULL THEN
         (SELECT min(s.relname::text) FROM pg_depend o JOIN pg_class s ON s.oid = o.objid AND s.relkind = 'S'
          WHERE o.refclassid = 'pg_class'::regclass AND o.refobjid = t.oid AND o.refobjsubid = a.attnum
            AND o.classid = 'pg_class'::regclass AND o.deptype = 'a'
            AND pg_get_expr(d.adbin, d.adrelid) = format('nextval(%L::regclass)', s.oid::regclass)) END
FROM tables t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON d.adrelid = t.oid AND d.adnum = a.attnum
ORDER BY t.oid, a.attnum)";

/// Table, name, definition. What a partition has from its parent comes back when it is attached.
inline constexpr std::string_view kConstraints = R"(
SELECT t.relname, c.conname, pg_get_constraintdef(c.oid)
FROM tables t JOIN pg_constraint c ON c.conrelid = t.oid
WHERE c.contype IN ('p', 'u', 'f', 'c', 'x') AND c.conparentid = 0
ORDER BY t.relname, c.conname)";

/// Table, definition, valid.
inline constexpr std::string_view kIndexes = R"(
SELECT t.relname, pg_get_indexdef(i.indexrelid), i.indisvalid
FROM tables t JOIN pg_index i ON i.indrelid = t.oid
WHERE i.indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u', 'x'))
  AND i.indexrelid NOT IN (SELECT inhrelid FROM pg_inherits))";

/// Oid, kind, name, table, definition. Older objects of a kind come first, since a function's body may
/// need another without the catalog knowing.
inline constexpr std::string_view kObjects = R"(,
sequences AS (
  SELECT s.*, r.relname, o.deptype, o.refobjid::regclass AS owner, p.relname AS owner_name, a.attname,
         format('INCREMENT BY %s MINVALUE %s MAXVALUE %s START WITH %s CACHE %s %s', seqincrement, seqmin, seqmax,
                seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END) AS options,
         (seqincrement, seqmin, seqstart, seqcache, seqcycle) = (1, 1, 1, 1, false)
           AND seqmax IN (32767, 2147483647, 9223372036854775807) AS ordinary,
         coalesce(pg_get_expr(d.adbin, d.adrelid) = format('nextval(%L::regclass)', r.oid::regclass), false) AS serial
  FROM pg_sequence s JOIN relations r ON r.oid = s.seqrelid
  LEFT JOIN pg_depend o ON o.classid = 'pg_class'::regclass AND o.objid = r.oid AND o.deptype IN ('a', 'i')
  LEFT JOIN pg_class p ON p.oid = o.refobjid
  LEFT JOIN pg_attribute a ON a.attrelid = o.refobjid AND a.attnum = o.refobjsubid
  LEFT JOIN pg_attrdef d ON d.adrelid = o.refobjid AND d.adnum = o.refobjsubid),
routines AS (
  SELECT *, CASE WHEN count(*) OVER (PARTITION BY proname) > 1 THEN oid::regprocedure::text
                 ELSE proname::text END AS name
  FROM pg_proc p WHERE pronamespace = (SELECT oid FROM here) AND oid NOT IN (SELECT * FROM borrowed)
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'i')),
objects (rank, oid, kind, name, owner, definition) AS (
  SELECT 1, oid, 'extension', extname::text, ''::text, format('CREATE EXTENSION %I', extname)
  FROM pg_extension WHERE extname <> 'plpgsql'
UNION ALL
  SELECT 2, oid, 'collation', collname, '', format('CREATE COLLATION %I (provider = %s, locale = %L, deterministic = %s)',
         collname, CASE collprovider WHEN 'i' THEN 'icu' ELSE 'libc' END,
         coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', collcollate), collisdeterministic::text)
  FROM pg_collation c WHERE collnamespace = (SELECT oid FROM here) AND oid NOT IN (SELECT * FROM borrowed)
UNION ALL
  SELECT 3, oid, 'domain', typname, '', concat_ws(' ',
         format('CREATE DOMAIN %I AS %s', typname, format_type(typbasetype, typtypmod)),
         'COLLATE ' || nullif(nullif(typcollation, 0), 100)::regcollation::text,
         'DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN 'NOT NULL' END,
         (SELECT string_agg(format('CONSTRAINT %I %s', conname, pg_get_constraintdef(c.oid)), ' ' ORDER BY conname)
          FROM pg_constraint c WHERE contypid = t.oid AND contype = 'c'))
  FROM types t WHERE typtype = 'd'
UNION ALL
  SELECT 3, reltype, 'type', relname, '', format('CREATE TYPE %I AS (%s)', relname,
         (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
          FROM pg_attribute WHERE attrelid = r.oid AND NOT attisdropped))
  FROM relations r WHERE relkind = 'c'
UNION ALL
  SELECT 3, t.oid, 'type', typname, '', format('CREATE TYPE %I AS RANGE (%s)', typname, concat_ws(', ',
         'subtype = ' || rngsubtype::regtype::text, 'subtype_diff = ' || nullif(rngsubdiff::text, '-')))
  FROM types t JOIN pg_range ON rngtypid = t.oid
UNION ALL
  SELECT 4, seqrelid, 'sequence', relname, '', format('CREATE SEQUENCE %I AS %s %s', relname, seqtypid::regtype, options)
  FROM sequences WHERE NOT serial AND deptype IS DISTINCT FROM 'i'
UNION ALL
  SELECT 5, oid, CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, name, '',
         overlay(text PLACING '' FROM strpos(text, prefix) + 1 FOR length(prefix) - 1)
  FROM routines, pg_get_functiondef(oid) AS text, format(' %I.', current_schema()) AS prefix WHERE prokind <> 'a'
UNION ALL
  SELECT 5, oid, 'aggregate', name, '', format('CREATE AGGREGATE %I (%s) (%s)', proname,
         coalesce(nullif(pg_get_function_arguments(oid), ''), '*'), concat_ws(', ',
         'sfunc = ' || aggtransfn::text, 'stype = ' || aggtranstype::regtype::text,
         'finalfunc = ' || nullif(aggfinalfn::text, '-'), 'combinefunc = ' || nullif(aggcombinefn::text, '-'),
         'initcond = ' || quote_literal(agginitval)))
  FROM routines JOIN pg_aggregate ON aggfnoid = oid
UNION ALL
  SELECT 6, 0, 'setting', relname, owner_name, CASE
         WHEN deptype = 'i' THEN format('ALTER TABLE %s ALTER %I SET INCREMENT BY %s SET MINVALUE %s SET MAXVALUE %s '
           'SET START WITH %s SET CACHE %s SET %s RESTART', owner, attname, seqincrement, seqmin, seqmax, seqstart,
           seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END)
         WHEN serial THEN format('ALTER SEQUENCE %I %s RESTART', relname, options)
         ELSE format('ALTER SEQUENCE %I OWNED BY %s.%I', relname, owner, attname) END
  FROM sequences WHERE deptype IS NOT NULL AND NOT (ordinary AND (serial OR deptype = 'i'))
UNION ALL
  SELECT 6, 0, 'setting', setting, relname, format('ALTER TABLE %I %s', relname, setting)
  FROM relations, unnest(ARRAY[CASE WHEN relpersistence = 'u' THEN 'SET UNLOGGED' END,
                               CASE WHEN relrowsecurity THEN 'ENABLE ROW LEVEL SECURITY' END,
                               CASE WHEN relforcerowsecurity THEN 'FORCE ROW LEVEL SECURITY' END,
                               CASE WHEN relreplident = 'f' THEN 'REPLICA IDENTITY FULL' END]) AS setting
  WHERE relkind IN ('r', 'p') AND setting IS NOT NULL
UNION ALL
  SELECT 6, 0, 'setting', 'part of ' || inhparent::regclass::text, relname, CASE WHEN relispartition
         THEN format('ALTER TABLE %s ATTACH PARTITION %I %s', inhparent::regclass, relname, pg_get_expr(relpartbound, oid))
         ELSE format('ALTER TABLE %I INHERIT %s', relname, inhparent::regclass) END
  FROM pg_inherits JOIN relations ON oid = inhrelid WHERE relkind IN ('r', 'p')
UNION ALL
  SELECT 7, oid, kind, relname, '', concat_ws(' ', 'CREATE', upper(kind), quote_ident(relname),
         'WITH (' || array_to_string(reloptions, ', ') || ')', 'AS', ltrim(pg_get_viewdef(oid, true)))
  FROM relations, concat(CASE relkind WHEN 'm' THEN 'materialized ' END, 'view') AS kind WHERE relkind IN ('v', 'm')
UNION ALL
  SELECT 8, indexrelid, 'index', i.relname, r.relname, pg_get_indexdef(indexrelid, 0, true)
  FROM relations r JOIN pg_index ON indrelid = r.oid JOIN pg_class i ON i.oid = indexrelid WHERE r.relkind = 'm'
UNION ALL
  SELECT 9, t.oid, 'trigger', tgname, relname, pg_get_triggerdef(t.oid, true)
  FROM pg_trigger t JOIN relations r ON r.oid = tgrelid WHERE NOT tgisinternal AND tgparentid = 0
UNION ALL
  SELECT 10, w.oid, 'rule', rulename, relname, pg_get_ruledef(w.oid, true)
  FROM pg_rewrite w JOIN relations r ON r.oid = ev_class WHERE rulename <> '_RETURN'
UNION ALL
  SELECT 10, 0, 'policy', policyname, tablename, concat_ws(' ',
         format('CREATE POLICY %I ON %I AS %s FOR %s TO %s', policyname, tablename, permissive, cmd,
                (SELECT string_agg(quote_ident(role), ', ') FROM unnest(roles) AS role)),
         'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')')
  FROM pg_policies WHERE schemaname = current_schema()
UNION ALL
  SELECT 11, 0, 'comment', subject, owner, format('COMMENT ON %s IS %L', subject, description)
  FROM (SELECT * FROM pg_description WHERE objoid >= 16384 AND objoid NOT IN (SELECT * FROM borrowed)) d
  JOIN LATERAL (
    SELECT CASE WHEN objsubid > 0
             THEN format('COLUMN %I.%I', relname, (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (objoid, objsubid)))
             ELSE format('%s %I', upper((pg_identify_object(classoid, objoid, 0)).type), relname) END,
           CASE WHEN relkind IN ('r', 'p', 'v', 'm') THEN relname::text ELSE '' END
    FROM relations WHERE classoid = 'pg_class'::regclass AND oid = objoid
  UNION ALL
    SELECT format('ROUTINE %s', oid::regprocedure), '' FROM routines WHERE classoid = 'pg_proc'::regclass AND oid = objoid
  UNION ALL
    SELECT format('TYPE %I', typname), '' FROM types WHERE classoid = 'pg_type'::regclass AND oid = objoid
  UNION ALL
    SELECT format('CONSTRAINT %I ON %I', conname, relname), relname FROM pg_constraint c JOIN relations r ON r.oid = conrelid
    WHERE classoid = 'pg_constraint'::regclass AND c.oid = objoid
  UNION ALL
    SELECT format('TRIGGER %I ON %I', tgname, relname), relname FROM pg_trigger t JOIN relations r ON r.oid = tgrelid
    WHERE classoid = 'pg_trigger'::regclass AND t.oid = objoid) AS commented (subject, owner) ON true)
SELECT oid, kind, name, owner, definition FROM objects ORDER BY rank, oid, owner COLLATE "C", name COLLATE "C")";

/// The oid of an object, and that of one which it needs.
inline constexpr std::string_view kNeeds = R"(
SELECT DISTINCT coalesce(w.ev_class, nullif(c.contypid, 0), nullif(own.reltype, 0), d.objid),
       CASE WHEN r.relkind IN ('v', 'm') THEN r.oid ELSE coalesce(t.oid, d.refobjid) END
FROM pg_depend d
LEFT JOIN pg_rewrite w ON d.classid = 'pg_rewrite'::regclass AND w.oid = d.objid AND w.rulename = '_RETURN'
LEFT JOIN pg_constraint c ON d.classid = 'pg_constraint'::regclass AND c.oid = d.objid
LEFT JOIN pg_class own ON d.classid = 'pg_class'::regclass AND own.oid = d.objid
LEFT JOIN pg_type named ON d.refclassid = 'pg_type'::regclass AND named.oid = d.refobjid
LEFT JOIN pg_type t ON t.oid = coalesce(nullif(named.typelem, 0), named.oid)
LEFT JOIN pg_class r ON r.oid = t.typrelid
WHERE d.deptype = 'n' AND d.objid >= 16384 AND d.refobjid >= 16384
  AND (d.classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass, 'pg_type'::regclass)
       OR c.contypid <> 0 OR own.relkind = 'c')
ORDER BY 1, 2)";

}  // namespace varve::postgres
