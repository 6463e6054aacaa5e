#include "runner/postgres_indexes.hpp"

#include <fmt/core.h>

#include <optional>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// SQL for the relation that is named next, or NULL.
std::string take_relation(Cursor& sql) {
  const Token first = sql.peek();
  if (sql.qualified_name().name.empty()) return "NULL::regclass";
  return fmt::format("to_regclass({})", quote_text(Dialect::postgres, sql.text_from(first)));
}

struct Build {
  std::string index;  ///< Empty when the server is to choose a name.
  std::string table;  ///< As SQL.
};

std::optional<Build> build_in(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  if (!sql.accept_any({"CREATE INDEX CONCURRENTLY", "CREATE UNIQUE INDEX CONCURRENTLY"})) return std::nullopt;
  sql.accept("IF NOT EXISTS");
  Build build;
  if (!sql.at("ON")) build.index = sql.name();
  sql.accept_any({"ON ONLY", "ON"});
  build.table = take_relation(sql);
  return build;
}

std::optional<std::string> dropped_in(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  if (!sql.accept("DROP INDEX CONCURRENTLY")) return std::nullopt;
  sql.accept("IF EXISTS");
  return take_relation(sql);
}

struct Candidate {
  std::string oid;
  std::string name;  ///< As SQL.
  bool valid = false;
};

/// The table's indexes that the build could be the maker of.
std::vector<Candidate> candidates_for(Connection& db, const Build& build) {
  std::string sql = fmt::format(
      "SELECT c.oid, c.oid::regclass, i.indisvalid FROM pg_catalog.pg_index i "
      "JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = {}",
      build.table);
  if (!build.index.empty())
    sql += fmt::format(" AND c.relname = {}::name", quote_text(Dialect::postgres, build.index));
  std::vector<Candidate> candidates;
  for (const Row& row : db.query(sql))
    candidates.push_back({row[0].value_or(""), row[1].value_or(""), row[2] == "t"});
  return candidates;
}

void drop(Connection& db, const Candidate& index) { db.query("DROP INDEX CONCURRENTLY " + index.name); }

}  // namespace

std::string index_footprint(Connection& db, std::string_view sql) {
  if (const std::optional<Build> build = build_in(sql)) {
    return "indexes " +
           join(candidates_for(db, *build), " ", [](const Candidate& index) { return index.oid; });
  }
  const std::optional<std::string> dropped = dropped_in(sql);
  return dropped ? db.value(fmt::format("SELECT {}::oid", *dropped)) : "";
}

bool settle_index(Connection& db, std::string_view sql, const std::string& footprint) {
  const std::optional<Build> build = build_in(sql);
  if (!build) return dropped_in(sql) && !footprint.empty() && index_footprint(db, sql).empty();
  bool built = false;
  for (const Candidate& index : candidates_for(db, *build)) {
    if (contains(split(footprint, ' '), index.oid)) continue;
    if (!index.valid) drop(db, index);
    built = built || index.valid;
  }
  return built;
}

void drop_invalid_namesake(Connection& db, std::string_view sql) {
  const std::optional<Build> build = build_in(sql);
  if (!build || build->index.empty()) return;
  for (const Candidate& index : candidates_for(db, *build)) {
    if (!index.valid) drop(db, index);
  }
}

}  // namespace varve
