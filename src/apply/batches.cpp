#include "apply/batches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/lookups.hpp"
#include "engine/session/waiting.hpp"
#include "schema/dependencies.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::int64_t kMostRows = 1'000'000'000;
constexpr std::chrono::seconds kBetweenReports{2};
constexpr const char* kRunAtOnce = "remove the line `-- varve:batch`, and the statement runs at once";

[[noreturn]] void refuse_batches(const std::string& reason, std::string hint = kRunAtOnce) {
  throw Error(
      {.code = "cannot-batch", .message = "this cannot run in batches: " + reason, .hint = std::move(hint)});
}

[[noreturn]] void refuse_reading(const std::string& what) {
  refuse_batches(fmt::format("it also reads {}, so each batch would see the work of those before it", what),
                 fmt::format("copy what it reads to another table first; or {}", kRunAtOnce));
}

class BatchRun {
 public:
  BatchRun(const BatchedStatement& statement, Executor& executor, FileJournal& journal, Observer& observer)
      : change_(statement.change),
        rows_(statement.rows),
        executor_(executor),
        db_(executor.db()),
        journal_(journal),
        observer_(observer),
        key_(look_up_primary_key(db_, change_.table_sql)),
        done_(journal.batches_done()),
        done_at_start_(done_.rows) {}

  void run(const std::string& place) {
    require_sound_key();
    require_no_reader();
    while (true) {
      stop_if_cancelled(observer_);
      executor_.begin();
      const std::string beyond = beyond_next_range();
      // A float's text may be too coarse to get past the last range.
      if (beyond.empty() || beyond == done_.rest) break;
      executor_.run_yielding(change_.limited_to(fmt::format("{} AND {}", done_.rest, up_to_)));
      done_ = {.rows = done_.rows + rows_, .rest = beyond};
      journal_.commit_batch(done_);
      if (running_.elapsed() >= next_report_) report(place);
    }
    executor_.run_yielding(change_.limited_to(done_.rest));
  }

 private:
  [[nodiscard]] std::string column_sql(const KeyColumn& column) const {
    return fmt::format("{}.{}", change_.alias, quote_name(db_.dialect(), column.name));
  }

  [[nodiscard]] std::string columns_sql() const {
    return join(key_, ", ", [this](const KeyColumn& column) { return column_sql(column); });
  }

  [[nodiscard]] std::string from_table_where(std::string_view condition) const {
    const bool has_alias = change_.alias != change_.table_sql;
    return fmt::format("FROM {} {} WHERE {}", change_.table_sql, has_alias ? change_.alias : "", condition);
  }

  void require_sound_key() {
    const std::string& table = change_.table.name;
    if (key_.empty()) {
      db_.query("SELECT 1 " + from_table_where("1 = 0"));  // The engine says so if there is no such table.
      refuse_batches(table + " has no primary key", fmt::format("give it one, or {}", kRunAtOnce));
    }
    for (const KeyColumn& column : key_) {
      const auto is_it = [&](const std::string& name) {
        return equal_ignoring_case(name, column.name) ||
               contains(std::array{"rowid", "_rowid", "_rowid_"}, lower(name));
      };
      if (column.is_computed && !change_.assigned.empty())
        refuse_batches(
            fmt::format("the engine computes the key {}, so rows could move to a later batch", column.name));
      if (std::ranges::any_of(change_.assigned, is_it))
        refuse_batches(fmt::format("it sets the key {}, so rows could move to a later batch", column.name));
      if (column.nullable &&
          !db_.query("SELECT 1 " + from_table_where(column_sql(column) + " IS NULL LIMIT 1")).empty())
        refuse_batches(fmt::format("the key {}.{} is NULL in some rows", table, column.name));
    }
    if (executor_.outlives_rollback(change_.head))
      refuse_batches("it writes to a table without transactions, so a kill could repeat a batch");
    if (!executor_.can_commit()) refuse_batches("the file has a savepoint open, or foreign keys off");
  }

  void require_no_reader() {
    const Dialect dialect = db_.dialect();
    const std::string& table = change_.table.name;
    const auto reads_table = [&](const Object& object) {
      return (object.is_view() || object.is_routine()) &&
             selects_from(dialect, object.definition + "\n" + object.body, table);
    };
    for (const Object& reader :
         with_dependants(db_.introspect(std::vector<std::string>()).objects, reads_table)) {
      if ((reader.is_view() || reader.is_routine()) &&
          mentions_table(dialect, change_.limited_to("1"), reader.bare_name()))
        refuse_reading(table + " through the " + reader.title());
    }
  }

  /// `order` is `<` or `>`, and `last` the operator for the last column.
  [[nodiscard]] std::string compared(const Row& values, std::string_view order, std::string_view last) const {
    if (capabilities_of(db_.dialect()).seeks_by_row_values) {
      return fmt::format("({}) {} ({})", columns_sql(), last,
                         join(values, ", ", [](const auto& value) { return value.value_or(""); }));
    }
    std::string sql = fmt::format("{} {} {}", column_sql(key_.back()), last, field(values, key_.size() - 1));
    for (std::size_t i = key_.size() - 1; i-- > 0;)
      sql = fmt::format("({0} {1} {2} OR {0} = {2} AND {3})", column_sql(key_[i]), order, field(values, i),
                        sql);
    return sql;
  }

  /// The condition for the rows after the next full range. Empty if too few are left to fill one.
  std::string beyond_next_range() {
    const std::vector<Row> last =
        db_.query(fmt::format("SELECT {0} FROM (SELECT {1} {2} ORDER BY {1} LIMIT 1 OFFSET {3}) AS last_row",
                              join(key_, ", ", [](const KeyColumn& column) { return column.as_literal; }),
                              columns_sql(), from_table_where(done_.rest), rows_ - 1));
    if (last.empty()) return "";
    up_to_ = compared(last.front(), "<", "<=");
    return compared(last.front(), ">", ">");
  }

  /// The rows are counted only once the statement has turned out to be slow.
  void report(const std::string& place) {
    if (!total_)
      total_ = done_.rows +
               parse_integer(db_.value("SELECT count(*) " + from_table_where(done_.rest))).value_or(0);
    const std::int64_t left = std::max<std::int64_t>(*total_ - done_.rows, 0);
    const auto time_left = running_.elapsed() * left / (done_.rows - done_at_start_);
    observer_.progress(fmt::format("{}: {} of {} rows done, about {} left", place, done_.rows,
                                   done_.rows + left, describe(time_left)));
    next_report_ = running_.elapsed() + kBetweenReports;
  }

  const RowChange& change_;
  std::int64_t rows_;
  Executor& executor_;
  Connection& db_;
  FileJournal& journal_;
  Observer& observer_;
  std::vector<KeyColumn> key_;
  BatchesDone done_;
  std::int64_t done_at_start_;
  std::string up_to_;  ///< The condition for the rows up to the end of the next range.
  std::optional<std::int64_t> total_;
  Stopwatch running_;
  std::chrono::milliseconds next_report_ = kBetweenReports;
};

}  // namespace

BatchedStatement read_batched(Dialect dialect, const SourceStatement& statement) {
  const std::int64_t rows = parse_integer(statement.batch()->argument).value_or(0);
  if (rows < 1 || rows > kMostRows) {
    refuse_batches(fmt::format("the rows in each must be a number from 1 to {}", kMostRows),
                   "write it as in `-- varve:batch 1000`");
  }
  std::optional<RowChange> change = row_change_in(dialect, statement.sql);
  if (!change) refuse_batches("it is not a plain UPDATE or DELETE of one table");
  if (!change->tail.empty()) refuse_batches("it has ORDER BY, LIMIT or RETURNING");
  if (selects_from(dialect, statement.sql, change->table.name)) refuse_reading(change->table.name);
  return {std::move(*change), rows};
}

void run_in_batches(const BatchedStatement& statement, Executor& executor, FileJournal& journal,
                    Observer& observer, const std::string& place) {
  BatchRun(statement, executor, journal, observer).run(place);
}

}  // namespace varve
