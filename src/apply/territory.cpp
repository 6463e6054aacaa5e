#include "apply/territory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "apply/ledger.hpp"
#include "apply/source.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "engine/postgres/home_schema.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve {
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
    if (!sql.accept("CREATE")) return;
    const Token first = sql.peek();
    if (sql.accept_any({"SCHEMA", "EXTENSION", "PUBLICATION", "EVENT TRIGGER"})) {
      const std::string kind = first.is("EVENT") ? "event trigger" : lower(first.text);
      const bool if_missing = sql.accept("IF NOT EXISTS");
      const std::string name = sql.name();
      if (kind == "schema") schemas.insert(name);
      if (!if_missing) global.emplace(kind, name);
      return;
    }
    const Effect made = effects_of(Dialect::postgres, statement).changes.front();
    const bool if_missing = made.conditional && !sql.at("OR REPLACE");
    if (!if_missing && !made.qualifier.empty()) qualified.emplace(made.qualifier, made.name);
  }

  [[nodiscard]] bool include(const postgres::Content& content) const {
    return global.contains({content.kind, content.name}) || global.contains({"schema", content.schema}) ||
           qualified.contains({content.schema, content.name});
  }
};

Creations creations_of(const std::vector<Migration>& files) {
  Creations made;
  for (const Migration& file : files) {
    for_each_statement(Dialect::postgres, file,
                       [&](const SourceStatement& statement) { made.read(statement.sql); });
  }
  return made;
}

/// What a file would make is somebody else's until this ledger has run it.
std::vector<Migration> files_begun(Connection& db, const History& history) {
  Ledger ledger(db);
  std::vector<Migration> files;
  const auto add = [&](const std::string& name) {
    if (const Migration* file = history.find(name)) files.push_back(*file);
  };
  try {
    for (const LedgerRow& row : ledger.rows()) add(row.name);
  } catch (const Error& error) {
    if (error.diagnostics().front().code != "foreign-ledger") throw;
  }
  for (const Progress& progress : ledger.unfinished()) add(progress.name);
  return files;
}

}  // namespace

void settle_home_schema(Connection& db, const History& history) {
  auto* session = dynamic_cast<postgres::Session*>(&db);
  if (session == nullptr) return;
  session->set_home_schema(postgres::find_home_schema(db, [&](const std::string& schema) {
    return creations_of(history.in_order()).schemas.contains(schema);
  }));
}

Territory::Territory(Connection& db, const History& history) : db_(db) {
  if (db.dialect() != Dialect::postgres) {
    tables_ = db.table_names();
    return;
  }
  const std::string home = db.home_schema();
  Creations made = creations_of(files_begun(db, history));
  for (postgres::Content& content : postgres::list_contents(db)) {
    // An administrator may have made these two, and the history may count on them.
    const bool is_setting = content.kind == "schema" || content.kind == "extension";
    const bool at_home = content.schema == home;
    if (at_home && content.kind == "schema") continue;
    if ((!at_home || is_setting) && !made.include(content)) continue;
    if (content.kind == "table" && !is_bookkeeping(content.name))
      tables_.push_back(at_home ? content.name : content.schema + "." + content.name);
    contents_.push_back(std::move(content));
  }
  // Only the ledger tells that these are the history's, so they must not outlast it.
  std::ranges::stable_partition(contents_, [&](const postgres::Content& each) {
    return each.schema != home || each.kind == "extension";
  });
  large_objects_ = std::move(made.large_objects);
  std::ranges::sort(tables_);
  const std::vector<std::string> dependants = postgres::dependants_of(db, contents_);
  if (dependants.empty()) return;
  throw Error({.code = "outside-dependants",
               .message = fmt::format("emptying the schema {} would also drop, outside it: {}", home,
                                      join(dependants, "; ")),
               .hint = "nothing was dropped; drop those first if they may go"});
}

void Territory::clear() {
  if (db_.dialect() == Dialect::postgres) {
    db_.query(fmt::format(
        "SELECT lo_unlink(oid) FROM pg_largeobject_metadata WHERE oid::text = ANY (ARRAY[{}]::text[])",
        quote_texts(Dialect::postgres, large_objects_)));
    postgres::drop(db_, contents_);
  } else {
    db_.drop_everything();
  }
}

}  // namespace varve
