#include "engine/postgres/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "engine/session/catalog.hpp"

namespace varve::postgres {
namespace {

/// A transaction keeps a lock on all that it drops, and the server has room for a few thousand.
constexpr std::size_t kDropsPerTransaction = 40;

/// The ledger goes early, so that a database that is left half dropped does not pass for a migrated one.
constexpr std::string_view kContents = R"(
WITH schemas AS (
  SELECT oid, nspname, nspowner FROM pg_namespace n
  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND (pg_has_role(nspowner, 'USAGE') OR nspname = ANY (current_schemas(false)))
), contents (turn, classid, objid, schema, name) AS (
  SELECT 0, tableoid, oid, '', evtname::text FROM pg_event_trigger WHERE pg_has_role(evtowner, 'USAGE')
  UNION ALL
  SELECT 0, tableoid, oid, '', pubname FROM pg_publication WHERE pg_has_role(pubowner, 'USAGE')
  UNION ALL
  SELECT CASE WHEN c.relkind IS DISTINCT FROM 'r' THEN 3 WHEN c.relname = 'migrations' THEN 1 ELSE 2 END,
         d.classid, d.objid, s.nspname,
         coalesce(c.relname, t.typname, (pg_identify_object_as_address(d.classid, d.objid, 0)).object_names[2])
  FROM schemas s JOIN pg_depend d ON d.refclassid = 'pg_namespace'::regclass AND d.refobjid = s.oid
  LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
  LEFT JOIN pg_type t ON (t.tableoid, t.oid) = (d.classid, d.objid)
  WHERE d.deptype = 'n' AND d.classid <> 'pg_extension'::regclass
  UNION ALL
  SELECT 4, tableoid, oid, (SELECT nspname FROM pg_namespace WHERE oid = extnamespace), extname FROM pg_extension
  WHERE extname <> 'plpgsql' AND pg_has_role(extowner, 'USAGE')
  UNION ALL
  SELECT 5, 'pg_namespace'::regclass, oid, nspname, nspname FROM schemas
  WHERE nspname <> 'public' AND pg_has_role(nspowner, 'USAGE')
)
SELECT replace(o.type, 'statistics object', 'statistics'), c.schema, c.name, o.identity,
       format('(%s::oid, %s::oid)', c.classid::oid, c.objid)
FROM contents c, pg_identify_object(c.classid, c.objid, 0) o
WHERE NOT EXISTS (SELECT FROM pg_depend part
                  WHERE (part.classid, part.objid, part.objsubid) = (c.classid, c.objid, 0) AND part.deptype IN ('e', 'i'))
ORDER BY turn, o.identity)";

/// `parts` are the listed objects and all that belongs to them. A partition counts as a table of its own,
/// and a cast belongs to its types.
constexpr std::string_view kDependants = R"(
WITH RECURSIVE parts (classid, objid) AS (
  VALUES {}
  UNION
  SELECT d.classid, d.objid FROM parts JOIN pg_depend d ON (d.refclassid, d.refobjid) = (parts.classid, parts.objid)
  WHERE (d.deptype <> 'n' OR d.classid = 'pg_cast'::regclass)
    AND NOT (d.deptype = 'a' AND EXISTS (SELECT FROM pg_class c WHERE (c.tableoid, c.oid) = (d.classid, d.objid)
                                                                  AND c.relkind IN ('r', 'p', 'f')))
)
SELECT DISTINCT coalesce('view ' || w.ev_class::regclass, pg_describe_object(d.classid, d.objid, d.objsubid))
FROM parts JOIN pg_depend d ON (d.refclassid, d.refobjid) = (parts.classid, parts.objid)
LEFT JOIN pg_rewrite w ON (w.tableoid, w.oid) = (d.classid, d.objid) AND w.rulename = '_RETURN'
WHERE (d.classid, d.objid) NOT IN (SELECT * FROM parts) ORDER BY 1)";

}  // namespace

std::vector<Content> list_contents(Connection& db) {
  std::vector<Content> contents;
  for (const Row& row : db.query(kContents)) {
    contents.push_back({field(row, 0), field(row, 1), field(row, 2), field(row, 3), field(row, 4)});
  }
  return contents;
}

std::vector<std::string> dependants_of(Connection& db, const std::vector<Content>& contents) {
  if (contents.empty()) return {};
  return db.column(
      fmt::format(kDependants, join(contents, ", ", [](const Content& each) { return each.address; })));
}

void drop(Connection& db, const std::vector<Content>& contents) {
  for (std::span rest(contents); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kDropsPerTransaction);
    db.query(join(rest.first(count), "; ", [](const Content& each) {
      return fmt::format("DROP {} IF EXISTS {} CASCADE", each.kind, each.identity);
    }));
    rest = rest.subspan(count);
  }
}

}  // namespace varve::postgres
