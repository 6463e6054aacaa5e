#include "engine/session/lock_watcher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

constexpr std::string_view kNotSupported = "0A000";

/// The value of the statement's own ALGORITHM or LOCK, in capitals. Empty if it has none.
std::string option_in(std::string_view sql, std::string_view option) {
  Cursor cursor(Dialect::mysql, sql);
  cursor.skip_to({option});
  cursor.next();
  cursor.accept("=");
  const std::string value = upper(cursor.next().text);
  return value == "DEFAULT" ? "" : value;
}

/// A later option would win in ALTER TABLE, but none may follow a clause about partitions.
std::string with_option(const Effects& statement, std::string_view option) {
  const std::string_view sql = statement.sql;
  Cursor cursor(Dialect::mysql, sql);
  if (!statement.verb.is("ALTER")) return phrase({cursor.skip_to({";"}), option});
  cursor.skip_to({"TABLE"});
  cursor.next();
  cursor.accept("IF EXISTS");
  cursor.qualified_name();
  const bool needs_comma = !cursor.at_end() && !cursor.at_any({"PARTITION BY", "REMOVE PARTITIONING"});
  return fmt::format("{} {}{} {}", sql.substr(0, sql.size() - cursor.rest().size()), option,
                     needs_comma ? "," : "", cursor.rest());
}

std::string safe_way(std::string_view sql) {
  const Cursor cursor(Dialect::mysql, sql);
  if (cursor.reaches({"FOREIGN KEY"}))
    return "if you know that no row is an orphan, `SET foreign_key_checks = 0` above it spares the copy";
  if (cursor.reaches({"MODIFY", "CHANGE"})) return kUseATwin;
  return "the engine has no way to do this beside writers, so choose a quiet time";
}

class MysqlLockWatcher final : public LockWatcher {
 public:
  std::optional<std::vector<Caution>> watch(std::string_view sql, const RunSql& run,
                                            const std::set<std::string>& in_use) override {
    const Effects effects = effects_of(Dialect::mysql, sql);
    const auto is_its_table = [&](const std::string& table) {
      return equal_ignoring_case(table, effects.table);
    };
    const std::string* table = find_where(in_use, is_its_table);
    const bool alters =
        effects.object.ends_with("index") || (effects.verb.is("ALTER") && effects.object == "table");
    std::vector<Caution> cautions;
    if (table == nullptr || !alters) {
      run(sql);
    } else if (const std::string lock = option_in(sql, "LOCK"); lock == "SHARED" || lock == "EXCLUSIVE") {
      run(sql);
      cautions.push_back(
          {{HazardKind::locks, *table, "writes wait, since the statement asks for that"}, "write LOCK=NONE"});
    } else if (!runs_beside_writers(effects, run)) {
      cautions.push_back(
          {{HazardKind::rewrites, *table, "writes wait while the table is copied"}, safe_way(sql)});
    }
    if (effects.runs_code) return std::nullopt;

    if (effects.verb.is("LOCK") || effects.verb.is("UNLOCK")) {
      has_locks_ = effects.verb.is("LOCK");
      locked_.clear();
    }
    if (effects.verb.is("LOCK"))
      std::ranges::copy_if(in_use, std::back_inserter(locked_), [&](const std::string& name) {
        return mentions_table(Dialect::mysql, sql, name);
      });
    if (cautions.empty() && table != nullptr && contains(locked_, *table) &&
        (alters || effects.changes_data()))
      cautions.push_back({{HazardKind::locks, *table, "writes wait, since the file has locked the table"},
                          "remove LOCK TABLES"});
    return cautions;
  }

  [[nodiscard]] bool hides_catalog() const override { return has_locks_; }

 private:
  /// Some changes are instant, and yet refuse LOCK=NONE. MariaDB lets any repartitioning pass for instant.
  static bool runs_beside_writers(const Effects& statement, const RunSql& run) {
    const std::string algorithm = option_in(statement.sql, "ALGORITHM");
    const auto refusal_of = [&](std::string_view option) {
      try {
        run(with_option(statement, option));
        return std::optional<Failure>();
      } catch (const EngineError& error) {
        if (!error.is(Failure::Cause::statement)) throw;
        return std::optional(error.failure());
      }
    };
    const bool partitions = Cursor(Dialect::mysql, statement.sql).reaches({"PARTITION", "PARTITIONING"});
    if (algorithm.empty() && !partitions && !refusal_of("ALGORITHM=INSTANT")) return true;
    const std::optional<Failure> refusal = refusal_of("LOCK=NONE");
    if (refusal) run(statement.sql);
    return !refusal || refusal->state != kNotSupported;
  }

  bool has_locks_ = false;
  std::vector<std::string> locked_;  ///< Those of the locked tables that are in use.
};

}  // namespace

std::unique_ptr<LockWatcher> Session::make_lock_watcher() { return std::make_unique<MysqlLockWatcher>(); }

}  // namespace varve::mysql
