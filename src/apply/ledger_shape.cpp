#include "apply/ledger_shape.hpp"

#include <fmt/core.h>

#include "apply/ledger.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/catalog.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// Empty if there is none.
std::string flaw_in(const std::vector<Row>& columns) {
  bool has_id = false;
  bool has_name = false;
  for (const Row& column : columns) {
    const std::string name = lower(field(column, 0));
    has_id = has_id || name == "id";
    has_name = has_name || name == "migration";
    if (name == "migration" && field(column, 2) != "1")
      return "its column `migration` cannot hold every name";
    if (name != "migration" && field(column, 1) == "1")
      return fmt::format("it requires a value for `{}`", field(column, 0));
  }
  return has_id && has_name ? "" : fmt::format("it has no column `{}`", has_name ? "id" : "migration");
}

}  // namespace

void require_ledger_shape(Connection& db, const std::string& schema) {
  const std::string flaw = flaw_in(db.query(fmt::format(
      fmt::runtime(rules_of(db.dialect()).ledger_sql().ledger_columns), quote_text(db.dialect(), schema))));
  if (flaw.empty()) return;
  throw Error({.code = "foreign-ledger",
               .message = fmt::format("the table `{}` is another tool's: {}", kLedger, flaw),
               .hint =
                   "check that this is the database that you meant; if that tool is no longer used on it, "
                   "run `ALTER TABLE migrations RENAME TO old_migrations`"});
}

}  // namespace varve
