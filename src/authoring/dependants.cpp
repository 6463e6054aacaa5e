#include "authoring/dependants.hpp"

#include <fmt/core.h>

#include "db/common/engine_error.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr const char* kHint = "drop or replace it first in a hand-written migration (`varve new`)";

/// The name that the change takes away from this trigger, if any. SQLite carries renames into triggers
/// and checks dropped columns itself; PostgreSQL's triggers only call functions.
std::string name_taken(Dialect dialect, const Change& change, const Object& trigger) {
  if (std::holds_alternative<DropTable>(change) && trigger.table != table_of(change)) return table_of(change);
  if (dialect != Dialect::mysql) return "";
  const auto* table = std::get_if<RenameTable>(&change);
  if (table != nullptr && trigger.table != table->from) return table->from;
  if (!mentions(dialect, trigger.definition, table_of(change))) return "";
  if (const auto* rename = std::get_if<RenameColumn>(&change)) return rename->from;
  const auto* drop = std::get_if<DropColumn>(&change);
  return drop != nullptr ? drop->column.name : "";
}

}  // namespace

std::vector<Diagnostic> stranded_triggers(Dialect dialect, const Changes& changes, const Schema& schema) {
  std::vector<Diagnostic> stranded;
  for (const Object& object : schema.objects) {
    if (object.kind != "trigger") continue;
    for (const Change& change : changes) {
      const std::string name = name_taken(dialect, change, object);
      if (name.empty() || !mentions(dialect, object.definition, name)) continue;
      stranded.push_back({.code = "breaks-object",
                          .message = fmt::format("the trigger {} uses {}, which would be gone", object.name, name),
                          .hint = kHint});
    }
  }
  return stranded;
}

std::map<std::string, Diagnostic> broken_views(Connection& db, const Schema& schema) {
  std::map<std::string, Diagnostic> broken;
  for (const Object& object : schema.objects) {
    if (object.kind != "view") continue;
    try {
      db.query(fmt::format("SELECT * FROM {} WHERE 1 = 0", quote_name(db.dialect(), object.name)));
    } catch (const EngineError& error) {
      broken[object.name] = {.code = "breaks-object",
                        .message = fmt::format("the view {} would stop working: {}", object.name, error.diagnostics().front().message),
                        .hint = kHint};
    }
  }
  return broken;
}

}  // namespace varve
