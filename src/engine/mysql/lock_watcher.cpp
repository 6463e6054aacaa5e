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

/// MariaDB's SET STATEMENT runs what follows its FOR.
std::string_view without_settings(std::string_view sql) {
  Cursor cursor(Dialect::mysql, sql);
  if (!cursor.at("SET STATEMENT")) return sql;
  cursor.skip_to({"FOR"});
  cursor.next();
  return cursor.rest();
}

/// It takes the place of the statement's own. Else it goes first, since none may follow a clause about
/// partitions.
std::string with_option(std::string_view sql, std::string_view name, std::string_view value) {
  const std::string option = fmt::format("{}={}", name, value);
  Cursor cursor(Dialect::mysql, without_settings(sql));
  const auto so_far = [&] { return sql.substr(0, sql.size() - cursor.rest().size()); };
  if (cursor.reaches({name})) {
    cursor.skip_to({name});
    const std::string_view head = so_far();
    cursor.next();
    cursor.accept("=");
    cursor.next();
    return phrase({head, option, cursor.rest()});
  }
  if (!cursor.at("ALTER")) {
    cursor.skip_to({";"});
    return phrase({so_far(), "\n", option});
  }
  cursor.skip_to({"TABLE"});
  cursor.next();
  cursor.accept("IF EXISTS");
  cursor.qualified_name();
  if (!cursor.accept("NOWAIT") && cursor.accept("WAIT")) cursor.next();
  const bool needs_comma = !cursor.at_end() && !cursor.at_any({"PARTITION BY", "REMOVE PARTITIONING"});
  return phrase({so_far(), option, when(needs_comma, ","), cursor.rest()});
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
  explicit MysqlLockWatcher(Session& db) : db_(db), at_first_(db.value(kSettings)) {}

  std::optional<std::vector<Caution>> watch(std::string_view sql, const RunSql& run,
                                            const std::set<std::string>& in_use) override {
    const Effects effects = effects_of(Dialect::mysql, without_settings(sql));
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
    } else if (!runs_beside_writers(sql, effects, run)) {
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

  std::optional<Schema> read_catalog() override {
    if (has_locks_) return std::nullopt;
    const std::string now = db_.value(kSettings);
    db_.query(at_first_);
    Schema schema = db_.introspect();
    db_.query(now);
    return schema;
  }

 private:
  /// Gives the statements that put back what the catalog's spelling depends on.
  static constexpr std::string_view kSettings = R"(
SELECT concat('SET sql_mode = ', quote(@@sql_mode), ', sql_quote_show_create = ', @@sql_quote_show_create + 0,
  ', character_set_results = ', coalesce(@@character_set_results, 'NULL'), '; USE `', replace(DATABASE(), '`', '``'), '`'))";

  bool runs_beside_writers(std::string_view sql, const Effects& effects, const RunSql& run) {
    const auto refusal_of = [&](std::string_view name, std::string_view value) {
      try {
        run(with_option(sql, name, value));
        return std::optional<Failure>();
      } catch (const EngineError& error) {
        if (!error.is(Failure::Cause::statement)) throw;
        return std::optional(error.failure());
      }
    };
    // Some changes are instant, and yet refuse LOCK=NONE. MariaDB lets some copies pass for instant too.
    const bool may_be_instant =
        !db_.is_mariadb() || std::ranges::all_of(effects.changes, [](const Effect& each) {
          return each.verb == Effect::Verb::rename;
        });
    const std::string algorithm = option_in(sql, "ALGORITHM");
    if (may_be_instant && (algorithm.empty() || algorithm == "INSTANT") && !effects.changes.empty() &&
        !refusal_of("ALGORITHM", "INSTANT"))
      return true;
    const std::optional<Failure> refusal = refusal_of("LOCK", "NONE");
    if (!refusal) return true;
    run(sql);
    // MariaDB takes no option at all with a clause about partitions.
    const Cursor words(Dialect::mysql, sql);
    return refusal->state != kNotSupported && words.reaches({"PARTITION"}) &&
           !words.reaches({"COALESCE", "REORGANIZE", "REBUILD", "PARTITIONS"});
  }

  Session& db_;
  std::string at_first_;
  bool has_locks_ = false;
  std::vector<std::string> locked_;  ///< Those of the locked tables that are in use.
};

}  // namespace

std::unique_ptr<LockWatcher> Session::make_lock_watcher() {
  return std::make_unique<MysqlLockWatcher>(*this);
}

}  // namespace varve::mysql
