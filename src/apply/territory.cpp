#include "apply/territory.hpp"

#include "apply/ledger.hpp"
#include "apply/source.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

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

void visit_statements(Dialect dialect, const std::vector<Migration>& files,
                      const std::function<void(std::string_view)>& visit) {
  for (const Migration& file : files)
    for_each_statement(dialect, file, [&](const SourceStatement& statement) { visit(statement.sql); });
}

bool fixes_search_path(Cursor sql) {
  if (sql.accept_any({"SET SESSION", "SET LOCAL", "SET"}))
    return sql.at("SCHEMA") ||
           (lower(sql.name()) == "search_path" && !sql.at_any({"TO DEFAULT", "= DEFAULT"}));
  if (!sql.accept_any({"SELECT set_config (", "SELECT pg_catalog . set_config ("})) return false;
  return lower(sql.next().text) == "'search_path'" && sql.accept(",") &&
         sql.next().kind == Token::Kind::string && sql.at(",");
}

}  // namespace

void settle_home_schema(Connection& db, const History& history) {
  db.settle_home_schema(
      [&](const auto& visit) { visit_statements(db.dialect(), history.in_order(), visit); });
}

void refuse_fixed_search_path(Dialect dialect, const std::vector<Migration>& files) {
  for (const Migration& file : files) {
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      if (!fixes_search_path(Cursor(dialect, statement.sql))) return;
      throw Error({.code = "leaves-schema",
                   .message = "this sets the same search path for every schema of the fleet",
                   .hint = "leave the statement out, and name a shared schema where it is used",
                   .location = Location{.file = file.name, .line = statement.line}});
    });
  }
}

Territory territory_of(Connection& db, const History& history) {
  return db.territory(
      [&](const auto& visit) { visit_statements(db.dialect(), files_begun(db, history), visit); });
}

}  // namespace varve
