#include "engine/session/lock_watcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/values.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"
#include "sql/row_change.hpp"

namespace varve::postgres {
namespace {

constexpr std::string_view kTables = R"(
SELECT c.oid, CASE WHEN nspname = {} THEN relname::text ELSE nspname || '.' || relname END, relfilenode,
       pg_stat_get_xact_numscans(c.oid),
       (c.oid IN (SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND relation IS NOT NULL
                  AND mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')))::int
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p') AND nspname NOT IN ('pg_catalog', 'information_schema'))";

struct TableState {
  std::string name;
  std::string file;
  std::string scans;
  bool blocks_writers = false;
};

std::string safe_way(const StatementHead& head) {
  const Cursor sql(Dialect::postgres, head.sql);
  if (head.object.ends_with("index") || sql.at("REINDEX")) return "add CONCURRENTLY, in a file of its own";
  if (head.changes_data()) return "put `-- varve:batch 1000` above it, or move it to a file of its own";
  if (sql.reaches({"VALIDATE CONSTRAINT"}))
    return "validate it in a file of its own, once the lock has been released";
  if (sql.reaches({"SET NOT NULL"}))
    return "first add CHECK (column IS NOT NULL) NOT VALID, and validate that in a later file; SET NOT NULL "
           "then reads no row";
  if (sql.reaches({"NOT NULL"})) return "give the column a default";
  if (sql.reaches({"UNIQUE", "PRIMARY KEY"}))
    return "build a unique index CONCURRENTLY, and then add the constraint with USING INDEX";
  if (sql.reaches({"CHECK", "REFERENCES"}))
    return "add the constraint NOT VALID, and validate it in a later file";
  return "build indexes CONCURRENTLY, add constraints NOT VALID, and do all that reads rows in a later file";
}

std::string safe_way_to_rewrite(const StatementHead& head) {
  const Cursor sql(Dialect::postgres, head.sql);
  if (sql.at_any({"VACUUM", "CLUSTER"})) return "a plain VACUUM blocks no writer";
  if (sql.reaches({"ADD"}) && !sql.reaches({"TYPE"}))
    return "add a plain, optional column; then set its default, and fill the rows under `-- varve:batch "
           "1000`";
  return kUseATwin;
}

class PostgresLockWatcher final : public LockWatcher {
 public:
  explicit PostgresLockWatcher(Session& db)
      : db_(db),
        query_(fmt::format(kTables, quote_text(Dialect::postgres, db.home_schema()))),
        path_(db.value("SHOW search_path")) {}

  std::optional<Schema> read_catalog() override {
    const std::string now = db_.value("SHOW search_path");
    if (now == path_) return db_.introspect();
    const bool is_nested = db_.in_transaction();
    db_.query(fmt::format("{}; SELECT pg_catalog.set_config('search_path', {}, true)",
                          is_nested ? "SAVEPOINT varve_lint" : "BEGIN",
                          quote_text(Dialect::postgres, path_)));
    Schema schema = db_.introspect();
    db_.query(is_nested ? "ROLLBACK TO varve_lint; RELEASE varve_lint" : "ROLLBACK");
    return schema;
  }

  std::optional<std::vector<Caution>> watch(std::string_view sql, const RunSql& run,
                                            const std::set<std::string>& in_use) override {
    const Effects effects = effects_of(Dialect::postgres, sql);
    // No query may come before SET TRANSACTION, or between a COPY and its rows.
    if (effects.action == Effects::Action::setting || effects.action == Effects::Action::savepoint ||
        effects.verb.is("COPY")) {
      run(sql);
      return std::vector<Caution>();
    }
    const bool in_transaction = db_.in_transaction();
    const std::optional<RowChange> change = row_change_in(Dialect::postgres, sql);
    const auto is_its_table = [&](const std::string& name) {
      return name == effects.table || name.ends_with("." + effects.table);
    };
    if (in_transaction) plan_as_for_full_tables(effects);
    const std::map<std::string, TableState> before = states();
    run(sql);
    if (db_.value("SHOW track_counts") != "on" || (effects.runs_code && !in_transaction)) return std::nullopt;

    std::vector<Caution> cautions;
    std::vector<std::string> scanned;
    std::vector<std::string> locked;
    for (const auto& [oid, now] : states()) {
      const TableState* was = find_in(before, oid);
      if (was == nullptr || !in_use.contains(was->name)) continue;
      if (now.file != was->file && !effects.verb.is("TRUNCATE"))
        cautions.push_back({{HazardKind::rewrites, was->name, "the table is locked while it is copied"},
                            safe_way_to_rewrite(effects)});
      const bool walks_index = change && is_its_table(was->name) && !change->picks_rows(Dialect::postgres);
      if (now.scans != was->scans || walks_index) scanned.push_back(was->name);
      if (now.blocks_writers) locked.push_back(was->name);
    }
    // A new table has no rows for which its key's parent would be searched.
    const bool alters_new_table = effects.alters_table() &&
                                  !Cursor(Dialect::postgres, sql).reaches({"ATTACH"}) &&
                                  std::ranges::none_of(in_use, is_its_table);
    if (!cautions.empty() || scanned.empty() || alters_new_table || effects.verb.is("TRUNCATE"))
      return cautions;
    return waiting_writers(std::move(locked), scanned, effects);
  }

 private:
  /// An empty table is always scanned, even where a full one would be read by an index.
  void plan_as_for_full_tables(const Effects& effects) {
    const bool is_planned = effects.changes_data() || effects.action == Effects::Action::query;
    db_.query(fmt::format("SET LOCAL enable_seqscan = {}", is_planned ? "off" : "on"));
  }

  static std::vector<Caution> waiting_writers(std::vector<std::string> locked,
                                              const std::vector<std::string>& scanned,
                                              const Effects& effects) {
    const auto is_scanned = [&](const std::string& name) { return contains(scanned, name); };
    if (std::ranges::any_of(locked, is_scanned)) std::erase_if(locked, std::not_fn(is_scanned));
    std::vector<Caution> cautions;
    cautions.reserve(locked.size());
    for (const std::string& table : locked) {
      cautions.push_back(
          {{HazardKind::locks, table,
            is_scanned(table) ? "writes wait while every row is read"
                              : fmt::format("writes wait while every row of {} is read", scanned.front())},
           safe_way(effects)});
    }
    return cautions;
  }

  std::map<std::string, TableState> states() {
    std::map<std::string, TableState> states;
    for (const Row& row : db_.query(query_))
      states[field(row, 0)] = {field(row, 1), field(row, 2), field(row, 3), field(row, 4) == "1"};
    return states;
  }

  Session& db_;
  std::string query_;
  std::string path_;
};

}  // namespace

std::unique_ptr<LockWatcher> Session::make_lock_watcher() {
  return std::make_unique<PostgresLockWatcher>(*this);
}

}  // namespace varve::postgres
