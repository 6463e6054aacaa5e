#include "lint/file_watch.hpp"

#include <algorithm>
#include <map>

#include "apply/replay.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "engine/rules/rules.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

class FileWatch {
 public:
  FileWatch(Connection& db, Schema& schema, InUse& in_use)
      : db_(db),
        dialect_(db.dialect()),
        locks_(db.make_lock_watcher()),
        schema_(schema),
        in_use_(in_use),
        at_start_(schema),
        in_use_at_start_(in_use) {}

  void watch(const SourceStatement& statement, const RunSql& run) {
    const std::string_view sql = statement.sql;
    std::optional<std::vector<Caution>> blocking;
    if (locks_) {
      blocking = locks_->watch(sql, run, in_use_.tables);
    } else {
      run(sql);
    }
    add(statement.line, blocking.value_or(std::vector<Caution>()));
    add(statement.line, judge_writes(dialect_, statement, in_use_));
    note_rows_moved(sql, statement.line);
    const StatementHead head = head_of(dialect_, sql);
    if (head.changes_data() || head.action == StatementHead::Action::setting) return;

    append(unread_, statements_within(dialect_, sql));
    if (!unread_line_ && head.action == StatementHead::Action::schema) unread_line_ = statement.line;
    if (!locks_ || !locks_->hides_catalog())
      read_catalog(statement.line, /*guesses_locks=*/locks_ && !blocking);
  }

  std::vector<PlacedCaution> finish() && {
    read_catalog(0, /*guesses_locks=*/false);
    for (const auto& [table, line] : copied_) {
      if (!in_use_.tables.contains(table) && schema_.tables.contains(table) &&
          at_start_.tables.contains(table))
        judge_rebuild(table, line);
    }
    // Clients never see the inside of a transaction.
    if (capabilities_of(dialect_).transactional_ddl) {
      std::erase_if(cautions_, [this](const PlacedCaution& each) {
        return each.hazard.kind == HazardKind::breaks_clients && is_usable(each.hazard.subject);
      });
    }
    std::ranges::stable_sort(cautions_, {}, &PlacedCaution::line);
    return std::move(cautions_);
  }

 private:
  void add(std::uint32_t line, std::vector<Caution> cautions) {
    for (Caution& caution : cautions) {
      const auto says_the_same = [&](const PlacedCaution& each) {
        return each.line == line && each.hazard.kind == caution.hazard.kind &&
               each.hazard.subject == caution.hazard.subject;
      };
      if (std::ranges::none_of(cautions_, says_the_same)) cautions_.push_back({std::move(caution), line});
    }
  }

  void read_catalog(std::uint32_t line, bool guesses_locks) {
    line = std::exchange(unread_line_, std::nullopt).value_or(line);
    Schema after = db_.introspect();
    const Changes changes = changes_by(dialect_, std::exchange(unread_, {}), schema_, after);
    add(line, judge_changes(dialect_, changes, schema_, in_use_));
    if (guesses_locks) add(line, blocking_as_generated(changes));
    for (const Change& change : changes) {
      if (const auto* rename = std::get_if<RenameTable>(&change))
        first_names_[rename->to] = first_name(rename->from);
      in_use_.follow(change);
    }
    schema_ = std::move(after);
  }

  [[nodiscard]] std::string first_name(const std::string& table) const {
    const std::string* first = find_in(first_names_, table);
    return first != nullptr ? *first : table;
  }

  void note_rows_moved(std::string_view sql, std::uint32_t line) {
    const Effects effects = effects_of(dialect_, sql);
    if (effects.runs_code ||
        (effects.changes_data() && !effects.verb.is("INSERT") && !effects.verb.is("DELETE"))) {
      std::erase_if(in_use_.empty_columns, [&](const std::string& column) {
        return effects.runs_code || mentions(dialect_, sql, column.substr(column.rfind('.') + 1));
      });
    }
    const bool takes_every_row =
        !Cursor(dialect_, sql)
             .reaches({"WHERE", "LIMIT", "GROUP BY", "DISTINCT", "JOIN", "IGNORE", "REPLACE"});
    if (!takes_every_row ||
        !(effects.verb.is("INSERT") || (effects.verb.is("CREATE") && effects.object == "table")))
      return;
    for (const std::string& table : in_use_.tables) {
      if (selects_from(dialect_, sql, table)) copied_.try_emplace(first_name(table), line);
    }
  }

  /// What varve would say of these changes if it wrote them.
  [[nodiscard]] std::vector<Caution> blocking_as_generated(Changes changes) const {
    std::erase_if(changes, [this](const Change& change) {
      return is_one_of<ChangeObject>(change) || !in_use_.is_touched_by(change);
    });
    std::vector<Caution> cautions;
    for (Hazard& hazard :
         changes.empty() ? std::vector<Hazard>() : render(dialect_, changes, schema_).hazards()) {
      if (is_blocking(hazard)) cautions.push_back(with_hint(std::move(hazard)));
    }
    return cautions;
  }

  /// A table whose rows were copied to one that then took its name has changed only by the difference.
  void judge_rebuild(const std::string& table, std::uint32_t line) {
    std::erase_if(cautions_, [&](const PlacedCaution& each) {
      const auto had_name = [&](const auto& entry) {
        return entry.second == table && is_about(each.hazard, entry.first);
      };
      return is_about(each.hazard, table) || std::ranges::any_of(first_names_, had_name);
    });
    const Schema before{.tables = {{table, at_start_.tables.at(table)}}};
    const Changes changes = changes_by(dialect_, {}, before, {.tables = {{table, schema_.tables.at(table)}}});
    std::vector<Caution> cautions = judge_changes(dialect_, changes, before, in_use_at_start_);
    cautions.push_back(
        {{HazardKind::rewrites, table, "every row is copied, and writes wait or are lost meanwhile"},
         "use ALTER TABLE where the engine can; else choose a quiet time"});
    add(line, std::move(cautions));
    in_use_.tables.insert(table);
  }

  /// Whether code that is written for the start of the file can use the name at its end.
  [[nodiscard]] bool is_usable(const std::string& subject) const {
    if (schema_.tables.contains(subject) || find_named(schema_.objects, subject) != nullptr) return true;
    const std::size_t dot = subject.rfind('.');
    const auto column_in = [&](const Schema& schema) {
      const Table* table =
          dot != std::string::npos ? find_in(schema.tables, subject.substr(0, dot)) : nullptr;
      return table != nullptr ? find_named(table->columns, subject.substr(dot + 1)) : nullptr;
    };
    const Column* was = column_in(at_start_);
    const Column* is = column_in(schema_);
    return is != nullptr && (!needs_a_value(*is) || (was != nullptr && needs_a_value(*was)));
  }

  Connection& db_;
  Dialect dialect_;
  std::unique_ptr<LockWatcher> locks_;
  Schema& schema_;
  InUse& in_use_;
  const Schema at_start_;
  const InUse in_use_at_start_;
  std::map<std::string, std::string> first_names_;  ///< Of renamed tables.
  std::map<std::string, std::uint32_t> copied_;     ///< The tables whose rows have been copied, and where.
  std::vector<std::string> unread_;                 ///< The statements since the catalog was last read.
  std::optional<std::uint32_t> unread_line_;
  std::vector<PlacedCaution> cautions_;
};

}  // namespace

std::vector<PlacedCaution> watch_file(Rehearsal& rehearsal, const Migration& file, Schema& schema,
                                      InUse& in_use, Observer& observer) {
  FileWatch watch(rehearsal.db(), schema, in_use);
  replay_watched(rehearsal.db(), file, rehearsal.conventions(), observer,
                 [&](const SourceStatement& statement, const RunSql& run) { watch.watch(statement, run); });
  return std::move(watch).finish();
}

}  // namespace varve
