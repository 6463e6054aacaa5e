// A history's part of a database is its home schema, and whatever else it has made by name.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/contents.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

/// What a history makes by name outside its home schema.
struct Creations {
  /// By kind and name, or by schema and name. Making one of these again would fail.
  std::set<std::pair<std::string, std::string>> global;
  std::set<std::pair<std::string, std::string>> qualified;
  std::vector<std::string> large_objects;  ///< The oids that a dump gives them.
  std::set<std::string> schemas;           ///< Also those that are made only where they are missing.

  void read(std::string_view statement) {
    Cursor sql(Dialect::postgres, statement);
    if (sql.accept("SELECT pg_catalog . lo_create (")) large_objects.push_back(sql.name());
    if (!sql.at("CREATE")) return;
    const Effects effects = effects_of(Dialect::postgres, statement);
    const Effect& made = effects.changes.front();
    if (effects.object == "schema") schemas.insert(made.name);
    if (made.conditional && !made.replaces) return;
    if (contains(std::array{"schema", "extension", "publication", "event trigger"}, effects.object))
      global.emplace(effects.object, made.name);
    if (!made.qualifier.empty()) qualified.emplace(made.qualifier, made.name);
  }

  [[nodiscard]] bool include(const Content& content) const {
    return global.contains({content.kind, content.name}) || global.contains({"schema", content.schema}) ||
           qualified.contains({content.schema, content.name});
  }
};

Creations creations_of(const StatementSource& statements) {
  Creations made;
  statements([&made](std::string_view statement) { made.read(statement); });
  return made;
}

}  // namespace

void Session::settle_home_schema(const StatementSource& history) {
  home_schema_ = find_home_schema(
      [&](const std::string& schema) { return creations_of(history).schemas.contains(schema); });
}

Territory Session::territory(const StatementSource& applied) {
  const std::string home = home_schema();
  const Creations made = creations_of(applied);
  std::vector<Content> contents;
  std::vector<std::string> tables;
  for (Content& content : list_contents(*this)) {
    // An administrator may have made these two, and the history may count on them.
    const bool is_setting = content.kind == "schema" || content.kind == "extension";
    const bool at_home = content.schema == home;
    if (at_home && content.kind == "schema") continue;
    if ((!at_home || is_setting) && !made.include(content)) continue;
    if (content.kind == "table" && !is_bookkeeping(content.name))
      tables.push_back(at_home ? content.name : content.schema + "." + content.name);
    contents.push_back(std::move(content));
  }
  // Only the ledger tells that these are the history's, so they must not outlast it.
  std::ranges::stable_partition(
      contents, [&](const Content& each) { return each.schema != home || each.kind == "extension"; });
  std::ranges::sort(tables);
  if (const std::vector<std::string> dependants = dependants_of(*this, contents); !dependants.empty()) {
    throw Error({.code = "outside-dependants",
                 .message = fmt::format("emptying the schema {} would also drop, outside it: {}", home,
                                        join(dependants, "; ")),
                 .hint = "nothing was dropped; drop those first if they may go"});
  }
  return {
      std::move(tables), [this, contents, oids = quote_texts(Dialect::postgres, made.large_objects)] {
        query(fmt::format(
            "SELECT lo_unlink(oid) FROM pg_largeobject_metadata WHERE oid::text = ANY (ARRAY[{}]::text[])",
            oids));
        drop(*this, contents);
      }};
}

}  // namespace varve::postgres
