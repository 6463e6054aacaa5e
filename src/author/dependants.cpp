#include "author/dependants.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/impact.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr const char* kHint = "drop or replace it first in a hand-written migration (`varve new`)";

/// Statements that fail if the object is broken, and change nothing, by what they stand for. SQLite
/// compiles a trigger along with the statement that would fire it.
std::map<std::string, std::string> probes_of(Dialect dialect, const Object& object, const Schema& schema) {
  // An engine that knows what a view uses refuses to break it.
  if (object.kind == ObjectKind::view && !capabilities_of(dialect).records_dependencies) {
    return {{"the view " + object.name,
             fmt::format("SELECT * FROM {} WHERE 1 = 0", quote_name(dialect, object.name))}};
  }
  if (object.kind != ObjectKind::trigger || !capabilities_of(dialect).explains_triggers) return {};
  const std::string table = quote_name(dialect, object.table);
  const auto fired_by = [&](const char* event) {
    return fmt::format("a trigger on {} {}", event, object.table);
  };
  std::map<std::string, std::string> probes{
      {fired_by("inserting into"), "EXPLAIN INSERT INTO " + table + " DEFAULT VALUES"},
      {fired_by("deleting from"), "EXPLAIN DELETE FROM " + table}};
  if (const Table* definition = find_in(schema.tables, object.table)) {
    std::vector<std::string> assignments;
    for (const Column& column : definition->columns) {
      if (column.generated.empty()) assignments.push_back(quote_name(dialect, column.name) + " = NULL");
    }
    probes[fired_by("updating")] = fmt::format("EXPLAIN UPDATE {} SET {}", table, join(assignments, ", "));
  }
  return probes;
}

}  // namespace

std::vector<Diagnostic> stranded_parts(Dialect dialect, const Changes& changes, const Schema& schema) {
  std::vector<Diagnostic> stranded;
  for (const AffectedPart& each : parts_affected(dialect, changes, schema, {})) {
    if (each.breakage.empty()) continue;
    const Definition& part = each.part.definition;
    stranded.push_back(
        {.code = "breaks-object",
         .message = fmt::format("the {} {} {}", kind_of(part), name_of(part), each.breakage),
         .hint = std::holds_alternative<Object>(part)
                     ? kHint
                     : "change it too, in the model or first in a hand-written migration (`varve new`)"});
  }
  return stranded;
}

std::map<std::string, Diagnostic> broken_objects(Connection& db, const Schema& schema) {
  std::map<std::string, Diagnostic> broken;
  for (const Object& object : schema.objects) {
    for (const auto& [use, sql] : probes_of(db.dialect(), object, schema)) {
      try {
        db.query(sql);
      } catch (const EngineError& error) {
        broken[use] = {
            .code = "breaks-object",
            .message = fmt::format("{} would stop working: {}", use, error.diagnostics().front().message),
            .hint = kHint};
      }
    }
  }
  return broken;
}

}  // namespace varve
