#include "db/postgres/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace varve::postgres {
namespace {

/// A transaction keeps a lock on all that it drops, and the server has room for a few thousand.
constexpr std::size_t kDropsPerTransaction = 40;

/// The statements that drop the database's objects, each with its turn. The ledger goes early, so that a
/// database that is left half dropped does not pass for a migrated one.
constexpr std::string_view kDrops = R"(
WITH schemas AS (
  SELECT oid, nspname, nspowner FROM pg_namespace n
  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND (pg_has_role(nspowner, 'USAGE') OR nspname = ANY (current_schemas(false)))
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_namespace'::regclass AND objid = n.oid AND deptype = 'e')
), drops (turn, kind, identity) AS (
  SELECT 0, 'event trigger', quote_ident(evtname) FROM pg_event_trigger e
  WHERE pg_has_role(evtowner, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_event_trigger'::regclass AND objid = e.oid AND deptype = 'e')
  UNION ALL
  SELECT 0, 'publication', quote_ident(pubname) FROM pg_publication WHERE pg_has_role(pubowner, 'USAGE')
  UNION ALL
  SELECT CASE WHEN o.type <> 'table' THEN 3 WHEN o.name = 'migrations' THEN 1 ELSE 2 END,
         replace(o.type, 'statistics object', 'statistics'), o.identity
  FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
  WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid IN (SELECT oid FROM schemas) AND d.deptype = 'n'
    AND d.classid <> 'pg_extension'::regclass
    AND NOT EXISTS (SELECT FROM pg_depend part
                    WHERE (part.classid, part.objid, part.objsubid) = (d.classid, d.objid, 0) AND part.deptype IN ('e', 'i'))
  UNION ALL
  SELECT 4, 'extension', quote_ident(extname) FROM pg_extension
  WHERE extname <> 'plpgsql' AND pg_has_role(extowner, 'USAGE')
  UNION ALL
  SELECT 5, 'schema', quote_ident(nspname) FROM schemas
  WHERE nspname <> 'public' AND nspname <> ALL (current_schemas(false))
)
SELECT format('DROP %s IF EXISTS %s CASCADE', kind, identity) FROM drops)";

}  // namespace

bool holds_nothing(Connection& db) {
  return db.query(fmt::format("{} WHERE kind <> 'extension' LIMIT 1", kDrops)).empty();
}

void drop_contents(Connection& db) {
  const std::vector<std::string> drops = db.column(fmt::format("{} ORDER BY turn, identity", kDrops));
  for (std::span rest(drops); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kDropsPerTransaction);
    db.query(join(rest.first(count), "; "));
    rest = rest.subspan(count);
  }
}

}  // namespace varve::postgres
