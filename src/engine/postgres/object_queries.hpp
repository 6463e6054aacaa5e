#pragma once

// What introspection asks PostgreSQL about everything but the tables themselves. The first three constants
// are parts of one query, which follows `kScope`. An address is `catalog/oid`.

#include <string_view>

namespace varve::postgres {

/// `things` are all that can be created, commented on or granted. `target` follows the kind in DROP.
/// Tables and their parts have no definition here. `privileges` is `acldefault`'s letter for the kind.
inline constexpr std::string_view kThings = R"(,
own_roles AS (
  SELECT oid AS role FROM pg_roles WHERE rolname = current_user
  UNION SELECT datdba FROM pg_database WHERE datname = current_database()
  UNION SELECT relowner FROM relations WHERE home AND relname = 'migrations'),
commented AS (SELECT * FROM pg_description WHERE objoid >= 16384 OR (classoid, objoid) = ('pg_namespace'::regclass, 2200)
                                                                    AND description <> 'standard public schema'),
sequences AS (
  SELECT r.*, o.deptype, p.name AS holder, p.sql_name AS holder_sql, p.relname AS holder_relname, a.attname, seqtypid,
         format('INCREMENT BY %s|MINVALUE %s|MAXVALUE %s|START WITH %s|CACHE %s|%s', seqincrement, seqmin, seqmax,
                seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END) AS options,
         (seqincrement, seqmin, seqstart, seqcache, seqcycle, seqtypid) = (1, 1, 1, 1, false, a.atttypid)
           AND seqmax IN (32767, 2147483647, 9223372036854775807) AS ordinary,
         coalesce(o.deptype = 'i' OR a.attnotnull AND a.atttypid IN (20, 21, 23)
           AND pg_get_expr(d.adbin, d.adrelid) = format('nextval(%L::regclass)', r.oid::regclass), false) AS of_column
  FROM pg_sequence JOIN relations r ON r.oid = seqrelid
  LEFT JOIN pg_depend o ON o.classid = 'pg_class'::regclass AND o.objid = r.oid AND o.deptype IN ('a', 'i')
  LEFT JOIN relations p ON p.oid = o.refobjid
  LEFT JOIN pg_attribute a ON a.attrelid = o.refobjid AND a.attnum = o.refobjsubid
  LEFT JOIN pg_attrdef d ON d.adrelid = o.refobjid AND d.adnum = o.refobjsubid),
routines AS (
  SELECT *, format('%s%s(%s)', label, proname, oidvectortypes(proargtypes)) AS name, prefix || quote_ident(proname) AS sql_name,
         format('%s%I(%s)', prefix, proname, CASE WHEN prokind = 'a' AND pronargs = 0 THEN '*'
                                                  ELSE pg_get_function_identity_arguments(oid) END) AS target
  FROM pg_proc p JOIN spaces ON space = pronamespace WHERE oid NOT IN (TABLE borrowed)
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'i')),
things (catalog, oid, part, kind, name, holder, target, definition, body, owner, acl, privileges) AS (
  SELECT n.tableoid, oid, 0, 'schema', n.nspname::text, ''::text, quote_ident(n.nspname),
         CASE WHEN NOT home AND n.nspname <> 'public' THEN format('CREATE SCHEMA %I', n.nspname) END, ''::text,
         nspowner, nspacl, 'n'
  FROM pg_namespace n JOIN spaces ON space = oid WHERE oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT tableoid, oid, 0, 'extension', extname, '', quote_ident(extname), concat(format('CREATE EXTENSION %I', extname),
         ' SCHEMA ' || nullif(extnamespace::regnamespace::text, quote_ident(current_schema()))), '', NULL, NULL, ''
  FROM pg_extension WHERE extname <> 'plpgsql'
UNION ALL
  SELECT c.tableoid, oid, 0, 'collation', label || collname, '', sql_name,
         format('CREATE COLLATION %s (%s)', sql_name, concat_ws(', ',
           'provider = ' || CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
           CASE WHEN collprovider = 'c' THEN format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
             ELSE format('locale = %L', coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate)) END,
           'rules = ' || quote_literal(j ->> 'collicurules'), 'deterministic = ' || collisdeterministic)), '', collowner, NULL, ''
  FROM pg_collation c JOIN spaces ON space = collnamespace, to_jsonb(c) AS j, concat(prefix, quote_ident(collname)) AS sql_name
  WHERE oid >= 16384 AND oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT d.tableoid, oid, 0, 'text search dictionary', label || dictname, '', sql_name,
         format('CREATE TEXT SEARCH DICTIONARY %s (%s)', sql_name, concat_ws(', ', 'TEMPLATE = ' || (
           SELECT format('%s.%I', tmplnamespace::regnamespace, tmplname) FROM pg_ts_template WHERE oid = dicttemplate),
           dictinitoption)), '', dictowner, NULL, ''
  FROM pg_ts_dict d JOIN spaces ON space = dictnamespace, concat(prefix, quote_ident(dictname)) AS sql_name
  WHERE oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT c.tableoid, oid, 0, 'text search configuration', label || cfgname, '', sql_name,
         format('CREATE TEXT SEARCH CONFIGURATION %s (PARSER = %s)', sql_name,
           (SELECT format('%s.%I', prsnamespace::regnamespace, prsname) FROM pg_ts_parser WHERE oid = cfgparser)), '', cfgowner, NULL, ''
  FROM pg_ts_config c JOIN spaces ON space = cfgnamespace, concat(prefix, quote_ident(cfgname)) AS sql_name
  WHERE oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT 'pg_type'::regclass, oid, 0, CASE typtype WHEN 'd' THEN 'domain' ELSE 'type' END, name, '', sql_name, CASE
         WHEN typtype = 'd' THEN concat_ws(' ', format('CREATE DOMAIN %s AS %s', sql_name, format_type(typbasetype, typtypmod)),
           'COLLATE ' || nullif(nullif(typcollation, 0), 100)::regcollation::text,
           'DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN 'NOT NULL' END,
           (SELECT string_agg(format('CONSTRAINT %I %s', conname, pg_get_constraintdef(c.oid)), ' ' ORDER BY conname)
            FROM pg_constraint c WHERE contypid = t.oid AND contype = 'c' AND convalidated))
         WHEN typtype = 'c' THEN format('CREATE TYPE %s AS (%s)', sql_name,
           (SELECT string_agg(concat(format('%I %s', attname, format_type(atttypid, atttypmod)),
                     ' COLLATE ' || nullif(nullif(attcollation, 0), 100)::regcollation::text), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped))
         WHEN typtype = 'r' THEN (SELECT format('CREATE TYPE %s AS RANGE (%s)', sql_name, concat_ws(', ',
             'subtype = ' || rngsubtype::regtype::text, 'subtype_diff = ' || nullif(rngsubdiff::text, '-'),
             'collation = ' || nullif(nullif(rngcollation, 0), 100)::regcollation::text,
             (SELECT format('subtype_opclass = %s.%I', opcnamespace::regnamespace, opcname) FROM pg_opclass
              WHERE oid = rngsubopc AND NOT opcdefault),
             (SELECT 'multirange_type_name = ' || m.sql_name FROM types m WHERE m.oid = (to_jsonb(r) ->> 'rngmultitypid')::oid)))
           FROM pg_range r WHERE rngtypid = t.oid)
         WHEN NOT home THEN format('CREATE TYPE %s AS ENUM (%s)', sql_name,
           (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
         END, '', typowner, typacl, 'T'
  FROM types t WHERE typtype IN ('d', 'e', 'r') OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c')
UNION ALL
  SELECT 'pg_class'::regclass, oid, 0, 'sequence', name, CASE WHEN of_column THEN holder ELSE '' END, sql_name,
         CASE WHEN NOT of_column THEN format('CREATE %sSEQUENCE %s AS %s %s', CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END,
                                             sql_name, seqtypid::regtype, replace(options, '|', ' ')) END,
         '', relowner, relacl, 's'
  FROM sequences
UNION ALL
  SELECT 'pg_proc'::regclass, oid, 0, CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, name, '', target,
         CASE WHEN home THEN overlay(text PLACING ' ' FROM strpos(text, qualifier) FOR length(qualifier)) ELSE text END,
         CASE WHEN prolang > 13 THEN prosrc END, proowner, proacl, 'f'
  FROM routines, pg_get_functiondef(oid) AS text, format(' %I.', nspname) AS qualifier WHERE prokind <> 'a'
UNION ALL
  SELECT 'pg_proc'::regclass, oid, 0, 'aggregate', name, '', target, format('CREATE AGGREGATE %s (%s) (%s)', sql_name,
         coalesce(nullif(pg_get_function_arguments(oid), ''), '*'), concat_ws(', ',
         'sfunc = ' || aggtransfn::text, 'stype = ' || aggtranstype::regtype::text, 'sspace = ' || nullif(aggtransspace, 0),
         'finalfunc = ' || nullif(aggfinalfn::text, '-'), CASE WHEN aggfinalextra THEN 'finalfunc_extra' END,
         'finalfunc_modify = ' || CASE aggfinalmodify WHEN 's' THEN 'shareable' WHEN 'w' THEN 'read_write'
                                  ELSE CASE WHEN aggkind <> 'n' THEN 'read_only' END END,
         'combinefunc = ' || nullif(aggcombinefn::text, '-'), 'serialfunc = ' || nullif(aggserialfn::text, '-'),
         'deserialfunc = ' || nullif(aggdeserialfn::text, '-'), 'initcond = ' || quote_literal(agginitval),
         'msfunc = ' || nullif(aggmtransfn::text, '-'), 'minvfunc = ' || nullif(aggminvtransfn::text, '-'),
         'mstype = ' || nullif(aggmtranstype, 0)::regtype::text, 'msspace = ' || nullif(aggmtransspace, 0),
         'mfinalfunc = ' || nullif(aggmfinalfn::text, '-'), CASE WHEN aggmfinalextra THEN 'mfinalfunc_extra' END,
         'minitcond = ' || quote_literal(aggminitval),
         (SELECT format('sortop = OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) FROM pg_operator WHERE oid = aggsortop),
         'parallel = ' || CASE proparallel WHEN 's' THEN 'safe' WHEN 'r' THEN 'restricted' END,
         CASE aggkind WHEN 'h' THEN 'hypothetical' END)), '', proowner, proacl, 'f'
  FROM routines JOIN pg_aggregate ON aggfnoid = oid
UNION ALL
  SELECT o.tableoid, oid, 0, 'operator', label || signature, '', prefix || signature,
         format('CREATE OPERATOR %s%s (%s)', prefix, oprname, concat_ws(', ', 'function = ' || oprcode::text,
           'leftarg = ' || nullif(oprleft, 0)::regtype::text, 'rightarg = ' || oprright::regtype::text,
           (SELECT string_agg(format('%s = OPERATOR(%s.%s)', role, x.oprnamespace::regnamespace, x.oprname), ', ' ORDER BY role)
            FROM (VALUES ('commutator', o.oprcom), ('negator', o.oprnegate)) AS v (role, oid) JOIN pg_operator x USING (oid)),
           'restrict = ' || nullif(oprrest::text, '-'), 'join = ' || nullif(oprjoin::text, '-'),
           CASE WHEN oprcanhash THEN 'hashes' END, CASE WHEN oprcanmerge THEN 'merges' END)), '', oprowner, NULL, ''
  FROM pg_operator o JOIN spaces ON space = oprnamespace,
       format('%s(%s, %s)', oprname, coalesce(nullif(oprleft, 0)::regtype::text, 'NONE'), oprright::regtype) AS signature
  WHERE oid >= 16384 AND oprcode::oid <> 0 AND oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT tableoid, oid, 0, 'cast', types, '', types, concat_ws(' ', 'CREATE CAST', types,
         CASE castmethod WHEN 'b' THEN 'WITHOUT FUNCTION' WHEN 'i' THEN 'WITH INOUT' ELSE 'WITH FUNCTION ' || castfunc::regprocedure END,
         CASE castcontext WHEN 'a' THEN 'AS ASSIGNMENT' WHEN 'i' THEN 'AS IMPLICIT' END), '', NULL, NULL, ''
  FROM pg_cast c, format('(%s AS %s)', castsource::regtype, casttarget::regtype) AS types
  WHERE oid >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (c.tableoid, c.oid) AND deptype IN ('i', 'e'))
UNION ALL
  SELECT 'pg_class'::regclass, oid, 0, kind, name, '', sql_name, CASE WHEN kind <> 'table' THEN concat_ws(' ', 'CREATE', upper(kind),
         sql_name, 'WITH (' || array_to_string(reloptions, ', ') || ')', 'AS', ltrim(pg_get_viewdef(oid, true))) END,
         '', relowner, relacl, 'r'
  FROM relations, concat(CASE relkind WHEN 'm' THEN 'materialized view' WHEN 'v' THEN 'view' ELSE 'table' END) AS kind
  WHERE relkind IN ('r', 'p', 'v', 'm')
UNION ALL
  SELECT 'pg_class'::regclass, r.oid, attnum, 'column', attname, name, format('%s.%I', sql_name, attname), NULL, '', relowner, attacl, 'c'
  FROM relations r JOIN pg_attribute ON attrelid = r.oid AND NOT attisdropped
  WHERE relkind IN ('r', 'p', 'v', 'm', 'c') AND (attacl IS NOT NULL OR (attrelid, attnum) IN (SELECT objoid, objsubid FROM commented))
UNION ALL
  SELECT i.tableoid, i.oid, 0, 'index', i.relname, r.name, prefix || quote_ident(i.relname),
         CASE r.relkind WHEN 'm' THEN pg_get_indexdef(i.oid, 0, true) END, '', NULL, NULL, ''
  FROM relations r JOIN pg_index ON indrelid = r.oid JOIN pg_class i ON i.oid = indexrelid
  WHERE r.relkind = 'm' OR i.oid IN (SELECT objoid FROM commented)
UNION ALL
  SELECT c.tableoid, c.oid, 0, 'constraint', conname, coalesce(r.name, t.name),
         format('%I ON %s', conname, coalesce(r.sql_name, 'DOMAIN ' || t.sql_name)), NULL, '', NULL, NULL, ''
  FROM pg_constraint c LEFT JOIN relations r ON r.oid = conrelid LEFT JOIN types t ON t.oid = contypid
  WHERE c.oid IN (SELECT objoid FROM commented) AND coalesce(r.oid, t.oid) IS NOT NULL
UNION ALL
  SELECT s.tableoid, s.oid, 0, 'statistics', stxname, r.name, sql_name, overlay(text PLACING 'CREATE STATISTICS ' || s.sql_name
         FROM 1 FOR length(format('CREATE STATISTICS %I.%I', s.nspname, stxname))), '', stxowner, NULL, ''
  FROM (SELECT x.tableoid, x.*, nspname, prefix || quote_ident(stxname) AS sql_name
        FROM pg_statistic_ext x JOIN spaces ON space = stxnamespace) s
  JOIN (SELECT oid, name FROM relations) r ON r.oid = stxrelid, pg_get_statisticsobjdef(s.oid) AS text
UNION ALL
  SELECT t.tableoid, t.oid, 0, 'trigger', tgname, name, format('%I ON %s', tgname, sql_name), pg_get_triggerdef(t.oid, true),
         concat_ws(E'\n', substring(pg_get_triggerdef(t.oid, true) FROM ' EXECUTE FUNCTION [^(]*(.*)'),
                   (SELECT prosrc FROM pg_proc WHERE oid = tgfoid AND prolang > 13)), NULL, NULL, ''
  FROM pg_trigger t JOIN relations r ON r.oid = tgrelid WHERE NOT tgisinternal AND tgparentid = 0
UNION ALL
  SELECT w.tableoid, w.oid, 0, 'rule', rulename, name, format('%I ON %s', rulename, sql_name), pg_get_ruledef(w.oid, true), '', NULL, NULL, ''
  FROM pg_rewrite w JOIN relations r ON r.oid = ev_class WHERE rulename <> '_RETURN'
UNION ALL
  SELECT p.tableoid, p.oid, 0, 'policy', polname, name, format('%I ON %s', polname, sql_name), concat_ws(' ',
         format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, sql_name, CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
           CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
           (SELECT string_agg(role, ', ' ORDER BY role COLLATE "C") FROM unnest(polroles) AS id,
                   coalesce(nullif(id, 0)::regrole::text, 'public') AS role)),
         'USING (' || pg_get_expr(polqual, polrelid) || ')', 'WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')'), '', NULL, NULL, ''
  FROM pg_policy p JOIN relations r ON r.oid = polrelid
UNION ALL
  SELECT tableoid, oid, 0, 'publication', pubname, '', quote_ident(pubname),
         format('CREATE PUBLICATION %I%s WITH (publish = %L, publish_via_partition_root = %s)', pubname,
           CASE WHEN puballtables THEN ' FOR ALL TABLES' END, concat_ws(', ', CASE WHEN pubinsert THEN 'insert' END,
             CASE WHEN pubupdate THEN 'update' END, CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END),
           pubviaroot::text), '', pubowner, NULL, ''
  FROM pg_publication
UNION ALL
  SELECT m.tableoid, m.oid, 0, 'published table', pubname, name, '', concat(format('ALTER PUBLICATION %I ADD TABLE ONLY %s', pubname, sql_name),
         (SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')' FROM pg_attribute
          WHERE attrelid = prrelid AND to_jsonb(m) -> 'prattrs' @> to_jsonb(attnum)),
         ' WHERE (' || (SELECT to_jsonb(v) ->> 'rowfilter' FROM pg_publication_tables v
                        WHERE (v.pubname, schemaname, tablename) = (p.pubname, nspname, relname)) || ')'), '', NULL, NULL, ''
  FROM pg_publication_rel m JOIN pg_publication p ON p.oid = prpubid JOIN relations r ON r.oid = prrelid
UNION ALL
  SELECT tableoid, oid, 0, 'event trigger', evtname, '', quote_ident(evtname), concat(format('CREATE EVENT TRIGGER %I ON %I', evtname, evtevent),
         (SELECT ' WHEN TAG IN (' || string_agg(quote_literal(tag), ', ') || ')' FROM unnest(evttags) AS tag),
         ' EXECUTE FUNCTION ', evtfoid::regprocedure), '', NULL, NULL, ''
  FROM pg_event_trigger WHERE oid NOT IN (TABLE borrowed)))";

/// `properties` are what is said about a thing, with its kind, name and holder first.
inline constexpr std::string_view kProperties = R"(,
privileges AS (
  SELECT oid, part, kind, name, holder, target, verb, is_grantable, string_agg(privilege_type || CASE WHEN part > 0 THEN format(' (%I)', name) ELSE '' END,
                                             ', ' ORDER BY privilege_type) AS list,
         CASE WHEN grantee = 0 THEN 'PUBLIC' WHEN grantee <> owner THEN pg_get_userbyid(grantee)::text END AS role,
         CASE WHEN grantee = 0 THEN 'PUBLIC' WHEN grantee = owner AND owner IN (TABLE own_roles) THEN 'CURRENT_USER'
              ELSE grantee::regrole::text END AS role_sql
  FROM (SELECT catalog, oid, part, kind, name, holder, target, owner, acl, coalesce(
          (SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid) = (catalog, oid) AND oid < 16384),
          acldefault(privileges::"char", owner)) AS usual FROM things WHERE acl IS NOT NULL) t,
  LATERAL (
    (SELECT 'GRANT', grantee, privilege_type, is_grantable FROM aclexplode(nullif(acl, '{}'))
     EXCEPT SELECT 'GRANT', grantee, privilege_type, is_grantable FROM aclexplode(nullif(usual, '{}')))
    UNION ALL
    (SELECT 'REVOKE', grantee, privilege_type, false FROM aclexplode(nullif(usual, '{}'))
     EXCEPT SELECT 'REVOKE', grantee, privilege_type, false FROM aclexplode(nullif(acl, '{}')))
  ) AS changed (verb, grantee, privilege_type, is_grantable)
  GROUP BY oid, part, kind, name, holder, target, owner, verb, is_grantable, grantee),
columns AS NOT MATERIALIZED (
  SELECT a.*, r.name, r.relkind, format('ALTER TABLE ONLY %s ALTER COLUMN %I ', sql_name, attname) AS altering
  FROM relations r JOIN pg_attribute a ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped WHERE relkind IN ('r', 'p', 'v', 'm')),
properties (of_kind, of_name, of_holder, kind, name, definition, role) AS (
  SELECT kind, name, holder, 'comment', 'on', format('COMMENT ON %s %s IS %L', upper(kind), target, description), ''
  FROM things JOIN commented ON (classoid, objoid, objsubid) = (catalog, oid, part) WHERE kind <> 'extension'
UNION ALL
  SELECT kind, name, holder, 'owner', 'of', format('ALTER %s %s OWNER TO %s', upper(kind), target, owner::regrole), pg_get_userbyid(owner)::text
  FROM things WHERE owner NOT IN (TABLE own_roles) AND (definition IS NOT NULL OR kind IN ('table', 'type'))
    AND oid NOT IN (SELECT oid FROM sequences WHERE deptype IS NOT NULL)
UNION ALL
  SELECT 'schema', 'public', '', 'owner', 'of', 'ALTER SCHEMA public OWNER TO CURRENT_USER', ''
  FROM pg_namespace WHERE (oid, nspname) = (2200, 'public') AND nspowner IN (TABLE own_roles)
    AND current_setting('server_version_num')::integer >= 150000
UNION ALL
  SELECT kind, name, holder, 'grant', concat(CASE verb WHEN 'GRANT' THEN 'to ' ELSE 'withheld from ' END, coalesce(role, 'the owner'),
           CASE WHEN is_grantable THEN ' with grant option' END, ' on'),
         concat_ws(' ', verb, list, 'ON', CASE WHEN part > 0 THEN left(target, -length(quote_ident(name)) - 1)
           WHEN kind LIKE '%view' THEN target WHEN kind = 'aggregate' THEN 'FUNCTION ' || oid::regprocedure ELSE upper(kind) || ' ' || target END,
           CASE verb WHEN 'GRANT' THEN 'TO' ELSE 'FROM' END, role_sql, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), role
  FROM privileges
UNION ALL
  SELECT 'column', attname, holder, 'sequence name', 'of', format('ALTER SEQUENCE %s%I RENAME TO %I', prefix, usual, relname), ''
  FROM sequences, concat(holder_relname, '_', attname, '_seq') AS usual
  WHERE deptype = 'i' AND relname <> usual AND octet_length(usual) < 64
UNION ALL
  SELECT 'column', attname, holder, 'setting', 'sequence of',
         format('ALTER SEQUENCE %s AS %s %s RESTART', sql_name, seqtypid::regtype, replace(options, '|', ' ')), ''
  FROM sequences WHERE of_column AND deptype = 'a' AND NOT ordinary
UNION ALL
  SELECT 'sequence', name, '', 'setting', 'OWNED BY of', format('ALTER SEQUENCE %s OWNED BY %s.%I', sql_name, holder_sql, attname), ''
  FROM sequences WHERE deptype = 'a' AND NOT of_column
UNION ALL
  SELECT 'table', name, '', 'setting', setting || ' of', format('ALTER TABLE %s %s', sql_name, setting), ''
  FROM relations, unnest(ARRAY[CASE WHEN relpersistence = 'u' THEN 'SET UNLOGGED' END, 'OF ' || nullif(reloftype, 0)::regtype::text,
         CASE WHEN relrowsecurity THEN 'ENABLE ROW LEVEL SECURITY' END, CASE WHEN relforcerowsecurity THEN 'FORCE ROW LEVEL SECURITY' END,
         CASE relreplident WHEN 'f' THEN 'REPLICA IDENTITY FULL' WHEN 'n' THEN 'REPLICA IDENTITY NOTHING' END]) AS setting
  WHERE relkind IN ('r', 'p') AND setting IS NOT NULL
UNION ALL
  SELECT 'index', i.relname, name, 'setting', setting.name_of || ' of', setting.sql, ''
  FROM relations r JOIN pg_index ON indrelid = r.oid JOIN pg_class i ON i.oid = indexrelid, LATERAL (VALUES
    ('CLUSTER', CASE WHEN indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', sql_name, i.relname) END),
    ('REPLICA IDENTITY', CASE WHEN indisreplident THEN format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', sql_name, i.relname) END),
    ('options', CASE WHEN i.reloptions IS NOT NULL AND i.oid IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u'))
                THEN format('ALTER INDEX %s%I SET (%s)', prefix, i.relname, array_to_string(i.reloptions, ', ')) END)) AS setting (name_of, sql)
  WHERE (indisclustered OR indisreplident OR i.reloptions IS NOT NULL) AND setting.sql IS NOT NULL
UNION ALL
  SELECT 'index', i.relname, name, 'setting', format('STATISTICS %s of', attnum),
         format('ALTER INDEX %s%I ALTER COLUMN %s SET STATISTICS %s', prefix, i.relname, attnum, attstattarget), ''
  FROM relations r JOIN pg_index ON indrelid = r.oid JOIN pg_class i ON i.oid = indexrelid
  JOIN pg_attribute ON attrelid = indexrelid WHERE indexprs IS NOT NULL AND attstattarget >= 0
UNION ALL
  SELECT kind, name, holder, 'setting', 'STATISTICS of', format('ALTER STATISTICS %s SET STATISTICS %s', target, stxstattarget), ''
  FROM things JOIN pg_statistic_ext x ON (x.tableoid, x.oid) = (catalog, things.oid) WHERE stxstattarget >= 0
UNION ALL
  SELECT 'column', attname, holder, 'setting', 'UNLOGGED sequence of', format('ALTER SEQUENCE %s SET UNLOGGED', sql_name), ''
  FROM sequences WHERE of_column AND relpersistence = 'u' AND holder_sql::regclass IN (SELECT oid FROM pg_class WHERE relpersistence = 'p')
UNION ALL
  SELECT 'column', attname, name, 'setting', split_part(setting, ' ', 2) || ' of', altering || setting, ''
  FROM columns c JOIN pg_type t ON t.oid = atttypid, unnest(ARRAY[
         'SET STORAGE ' || CASE nullif(attstorage, typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
         'SET COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
         'SET STATISTICS ' || nullif(attstattarget, -1), 'SET (' || array_to_string(attoptions, ', ') || ')',
         (SELECT 'SET DEFAULT ' || pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE (adrelid, adnum, relkind) = (attrelid, attnum, 'v'))]) AS setting
  WHERE (attstorage <> typstorage OR attcompression <> '' OR attstattarget >= 0 OR attoptions IS NOT NULL OR atthasdef AND relkind = 'v')
    AND setting IS NOT NULL
UNION ALL
  SELECT lower(kind), thing, name, 'setting', 'state of', format('ALTER TABLE ONLY %s %s %s %I', sql_name,
         CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, kind, thing), ''
  FROM (SELECT 'TRIGGER', tgname, tgrelid, tgenabled FROM pg_trigger WHERE NOT tgisinternal
        UNION ALL SELECT 'RULE', rulename, ev_class, ev_enabled FROM pg_rewrite) AS switched (kind, thing, relation, state)
  JOIN relations ON oid = relation WHERE state <> 'O'
UNION ALL
  SELECT 'event trigger', evtname, '', 'setting', 'state of', format('ALTER EVENT TRIGGER %I %s', evtname,
         CASE evtenabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END), ''
  FROM pg_event_trigger WHERE evtenabled <> 'O' AND oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT 'domain', name, '', 'setting', format('constraint %s of', conname),
         format('ALTER DOMAIN %s ADD CONSTRAINT %I %s', sql_name, conname, pg_get_constraintdef(c.oid)), ''
  FROM pg_constraint c JOIN types t ON t.oid = contypid WHERE NOT convalidated
UNION ALL
  SELECT kind, name, '', 'setting', format('mapping %s of', token.alias), format('ALTER TEXT SEARCH CONFIGURATION %s ADD MAPPING FOR %s WITH %s',
         target, token.alias, string_agg(mapdict::regdictionary::text, ', ' ORDER BY mapseqno)), ''
  FROM things JOIN pg_ts_config c ON (c.tableoid, c.oid) = (catalog, things.oid) JOIN pg_ts_config_map ON mapcfg = c.oid
  JOIN ts_token_type(cfgparser) AS token ON tokid = maptokentype GROUP BY kind, name, target, token.alias))";

/// Address, kind, name, table, identity, definition, body, role; and of a property, the kind, name and holder
/// of its subject. What has no definition only gives its address a name. `own` and `history` rows are for
/// `Schema::own_roles` and `other_histories`.
inline constexpr std::string_view kObjects = R"(
SELECT * FROM (
  SELECT catalog || '/' || oid AS address, kind, name, holder, upper(kind) || ' ' || target, definition, body, '', '', '', ''
  FROM things WHERE part = 0
UNION ALL
  SELECT '', kind, concat_ws(' ', name, of_kind, concat(nullif(of_holder, '') || '.', of_name)),
         CASE WHEN of_kind IN ('table', 'view', 'materialized view') THEN of_name ELSE of_holder END, '', definition, '', role,
         of_kind, of_name, of_holder
  FROM properties
UNION ALL
  SELECT a.tableoid || '/' || a.oid, 'default privileges', concat_ws(' ', CASE verb WHEN 'GRANT' THEN 'to' ELSE 'withheld from' END, role,
           'on', lower(kinds), 'in ' || nspname, 'made by ' || maker, CASE WHEN is_grantable THEN 'with grant option' END), '', '',
         concat_ws(' ', 'ALTER DEFAULT PRIVILEGES', 'FOR ROLE ' || maker, 'IN SCHEMA ' || quote_ident(nspname), verb,
           string_agg(privilege_type, ', ' ORDER BY privilege_type), 'ON', kinds, CASE verb WHEN 'GRANT' THEN 'TO' ELSE 'FROM' END, role,
           CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), '', role, '', '', ''
  FROM pg_default_acl a LEFT JOIN spaces ON space = defaclnamespace, LATERAL (SELECT
      CASE WHEN defaclrole NOT IN (TABLE own_roles) THEN defaclrole::regrole::text END AS maker,
      CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS' WHEN 'T' THEN 'TYPES'
                         WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END AS kinds,
      CASE defaclnamespace WHEN 0 THEN acldefault(translate(defaclobjtype::text, 'S', 's')::"char", defaclrole) END AS usual) AS each_one,
  LATERAL (
    (SELECT 'GRANT', grantee, privilege_type, is_grantable FROM aclexplode(nullif(defaclacl, '{}'))
     EXCEPT SELECT 'GRANT', grantee, privilege_type, is_grantable FROM aclexplode(usual))
    UNION ALL
    (SELECT 'REVOKE', grantee, privilege_type, false FROM aclexplode(usual)
     EXCEPT SELECT 'REVOKE', grantee, privilege_type, false FROM aclexplode(nullif(defaclacl, '{}')))
  ) AS changed (verb, grantee, privilege_type, is_grantable), coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS role
  WHERE defaclnamespace = 0 OR space IS NOT NULL GROUP BY a.tableoid, a.oid, verb, role, kinds, nspname, maker, is_grantable
UNION ALL
  SELECT catalog || '/' || oid, 'unsupported', pg_describe_object(catalog, oid, 0), '', '', '', '', '', '', '', '' FROM (
    SELECT 'pg_class'::regclass::oid, oid FROM relations WHERE relkind = 'f'
    UNION ALL SELECT 'pg_type'::regclass, oid FROM types WHERE typtype IN ('b', 'p') AND typelem = 0
    UNION SELECT classid, objid FROM pg_depend d WHERE objid >= 16384 AND classid::regclass::text IN ('pg_opfamily', 'pg_opclass',
      'pg_conversion', 'pg_language', 'pg_transform', 'pg_am', 'pg_ts_parser', 'pg_ts_template', 'pg_foreign_server',
      'pg_foreign_data_wrapper', 'pg_publication_namespace')
    UNION SELECT tableoid, oid FROM pg_foreign_data_wrapper) AS rare (catalog, oid)
  WHERE oid NOT IN (TABLE borrowed)
UNION ALL
  SELECT '', 'unsupported', 'security label on ' || pg_describe_object(classoid, objoid, objsubid), '', '', '', '', '', '', '', ''
  FROM pg_seclabel WHERE objoid NOT IN (TABLE borrowed)
UNION ALL
  SELECT '', 'own', pg_get_userbyid(role), '', '', NULL, '', '', '', '', '' FROM own_roles
UNION ALL
  SELECT '', 'history', nspname, '', '', NULL, '', '', '', '', '' FROM all_spaces WHERE has_history
) AS objects ORDER BY holder COLLATE "C", name COLLATE "C")";

/// An address, and one item of that object's `shape`.
inline constexpr std::string_view kShapes = R"(
SELECT CASE relkind WHEN 'v' THEN c.tableoid || '/' || c.oid ELSE 'pg_type'::regclass::oid || '/' || reltype END,
       CASE relkind WHEN 'v' THEN concat_ws(' ', attname, format_type(atttypid, atttypmod),
                                            nullif(nullif(attcollation, 0), 100)::regcollation) ELSE attname END, attnum
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
WHERE c.oid >= 16384 AND relkind IN ('v', 'c')
UNION ALL SELECT tableoid || '/' || oid, extversion, 0 FROM pg_extension
ORDER BY 3)";

/// An address, one that it depends on, the kind of dependency, and the column if it is one of a table.
/// A dependency of the kind `key` is a constraint's on a table.
inline constexpr std::string_view kDependencies = R"(
SELECT DISTINCT classid || '/' || objid, refclassid || '/' || refobjid,
       CASE WHEN deptype = 'n' AND (classid, refclassid) = ('pg_constraint'::regclass, 'pg_class'::regclass) THEN 'key'
            WHEN deptype IN ('i', 'e') THEN 'part' WHEN deptype = 'a' THEN 'attached' ELSE 'uses' END, attname
FROM pg_depend LEFT JOIN pg_attribute ON refclassid = 'pg_class'::regclass AND (attrelid, attnum) = (refobjid, refobjsubid)
WHERE objid >= 16384 AND refobjid >= 16384 AND deptype NOT IN ('P', 'S'))";

}  // namespace varve::postgres
