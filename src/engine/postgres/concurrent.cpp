#include "engine/postgres/concurrent.hpp"

#include <fmt/core.h>

#include <optional>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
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

struct Detach {
  std::string partition;   ///< As SQL.
  std::string_view start;  ///< The statement up to CONCURRENTLY.
};

std::optional<Detach> detach_in(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  const Token first = sql.peek();
  if (!sql.accept("ALTER TABLE")) return std::nullopt;
  sql.skip_to({"DETACH PARTITION"});
  if (!sql.accept("DETACH PARTITION")) return std::nullopt;
  std::string partition = take_relation(sql);
  return Detach{std::move(partition), sql.text_from(first)};
}

/// "t" while the detach is half done, "f" before that, and "" once the table is no partition.
std::string pending_state(Connection& db, const Detach& detach) {
  return db.value("SELECT inhdetachpending FROM pg_catalog.pg_inherits WHERE inhrelid = " + detach.partition);
}

struct Candidate {
  std::string oid;
  std::string name;  ///< As SQL.
  bool valid = false;
};

std::vector<Candidate> candidates(Connection& db, const std::string& condition) {
  std::vector<Candidate> found;
  for (const Row& row : db.query("SELECT c.oid, c.oid::regclass, i.indisvalid FROM pg_catalog.pg_index i "
                                 "JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid WHERE " +
                                 condition)) {
    found.push_back({row[0].value_or(""), row[1].value_or(""), row[2] == "t"});
  }
  return found;
}

std::vector<Candidate> candidates_for(Connection& db, const Build& build) {
  const std::string named =
      fmt::format(" AND c.relname = {}::name", quote_text(Dialect::postgres, build.index));
  return candidates(db, "i.indrelid = " + build.table + (build.index.empty() ? "" : named));
}

/// The copies that a REINDEX leaves when it fails, except on tables where one is at work.
std::vector<Candidate> failed_copies(Connection& db) {
  return candidates(
      db,
      "NOT i.indisvalid AND c.relname ~ '_cc(new|old)[0-9]*$' AND pg_has_role(c.relowner, 'USAGE') "
      "AND c.relnamespace <> 'pg_toast'::regnamespace AND i.indrelid NOT IN "
      "(SELECT relid FROM pg_catalog.pg_stat_progress_create_index WHERE relid IS NOT NULL)");
}

/// The indexes that the statement may have built. Nothing if it builds none.
std::optional<std::vector<Candidate>> candidates_for(Connection& db, std::string_view sql) {
  if (const std::optional<Build> build = build_in(sql)) return candidates_for(db, *build);
  if (Cursor(Dialect::postgres, sql).at("REINDEX")) return failed_copies(db);
  return std::nullopt;
}

void drop(Connection& db, const Candidate& index) { db.query("DROP INDEX CONCURRENTLY " + index.name); }

}  // namespace

bool is_concurrent(std::string_view sql) {
  Cursor cursor(Dialect::postgres, sql);
  if (!cursor.at_any({"CREATE INDEX", "CREATE UNIQUE INDEX", "DROP INDEX", "REINDEX", "ALTER TABLE"}))
    return false;
  while (!cursor.at_end() && !cursor.at("CONCURRENTLY")) cursor.next();
  return !cursor.at_end();
}

std::string concurrent_footprint(Connection& db, std::string_view sql) {
  if (const auto indexes = candidates_for(db, sql))
    return "indexes " + join(*indexes, " ", [](const Candidate& index) { return index.oid; });
  if (const std::optional<Detach> detach = detach_in(sql))
    return pending_state(db, *detach).empty() ? "" : "attached";
  Cursor dropping(Dialect::postgres, sql);
  if (!dropping.accept_any({"DROP INDEX CONCURRENTLY IF EXISTS", "DROP INDEX CONCURRENTLY"})) return "";
  return db.value(fmt::format("SELECT {}::oid", take_relation(dropping)));
}

bool settle_concurrent(Connection& db, std::string_view sql, const std::string& footprint) {
  const auto indexes = candidates_for(db, sql);
  if (!indexes) return !footprint.empty() && concurrent_footprint(db, sql).empty();
  bool built = false;
  for (const Candidate& index : *indexes) {
    if (contains(split(footprint, ' '), index.oid)) continue;
    if (!index.valid) drop(db, index);
    built = built || index.valid;
  }
  return built;
}

std::optional<std::string> prepare_concurrent(Connection& db, std::string_view sql) {
  if (const std::optional<Detach> detach = detach_in(sql); detach && pending_state(db, *detach) == "t")
    return fmt::format("{} FINALIZE", detach->start);
  if (const std::optional<Build> build = build_in(sql); build && !build->index.empty()) {
    for (const Candidate& index : candidates_for(db, *build)) {
      if (!index.valid) drop(db, index);
    }
  }
  return std::nullopt;
}

}  // namespace varve::postgres
