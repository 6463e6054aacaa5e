#include "lint/file_watch.hpp"

#include <algorithm>
#include <map>

#include "apply/replay.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "lint/reading.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

constexpr const char* kOldValue = "running code that writes a value by its old name fails";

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
    add(statement.line, judge_writes(dialect_, statement, schema_, in_use_));
    note_rows_moved(sql, statement.line);
    const StatementHead head = head_of(dialect_, sql);
    const bool is_setting =
        head.action == StatementHead::Action::setting && !Cursor(dialect_, sql).at("SET STATEMENT");
    if (head.changes_data() || is_setting) return;

    append(unread_, statements_within(dialect_, sql, schema_));
    if (!unread_line_ && head.action == StatementHead::Action::schema) unread_line_ = statement.line;
    std::optional<Schema> after = locks_ ? locks_->read_catalog() : db_.introspect();
    if (!after) return;
    const bool is_instant = blocking && blocking->empty() && !head.runs_code;
    const Locks known = is_instant ? Locks::none : Locks::seen;
    follow(std::move(*after), statement.line, locks_ && !blocking ? Locks::unknown : known);
  }

  std::vector<PlacedCaution> finish() && {
    follow(db_.introspect(), 0, Locks::seen);
    for (const auto& [table, copy] : copied_) {
      if (filled_.contains(table) && !in_use_.tables.contains(table) && schema_.tables.contains(table) &&
          at_start_.tables.contains(table))
        judge_rebuild(table, copy);
    }
    // Clients never see the inside of a transaction.
    if (capabilities_of(dialect_).transactional_ddl) {
      std::erase_if(cautions_, [this](const PlacedCaution& each) {
        return each.hazard.kind == HazardKind::breaks_clients && each.hazard.reason != kOldValue &&
               is_usable(each.hazard.subject);
      });
    }
    std::ranges::stable_sort(cautions_, {}, &PlacedCaution::line);
    return std::move(cautions_);
  }

 private:
  struct Copy {
    std::string sql;
    std::uint32_t line = 0;
  };

  void add(std::uint32_t line, std::vector<Caution> cautions) {
    for (Caution& caution : cautions) {
      const auto says_the_same = [&](const PlacedCaution& each) {
        return each.line == line && each.hazard.kind == caution.hazard.kind &&
               each.hazard.subject == caution.hazard.subject;
      };
      if (std::ranges::none_of(cautions_, says_the_same)) cautions_.push_back({std::move(caution), line});
    }
  }

  enum class Locks : std::uint8_t { unknown, none, seen };

  /// A type that changes with no row being read cannot lose a value, though its names may be others.
  static void spare_values(const Changes& changes, std::vector<Caution>& cautions) {
    for (const Change& change : changes) {
      const auto* alter = std::get_if<AlterColumn>(&change);
      if (alter == nullptr) continue;
      const std::string column = alter->table + "." + alter->after.name;
      const auto is_its_loss = [&](const Caution& each) {
        return each.hazard.kind == HazardKind::data_loss && each.hazard.subject == column;
      };
      if (std::erase_if(cautions, is_its_loss) > 0 && !alter->before.type.values.empty())
        cautions.push_back(with_hint({HazardKind::breaks_clients, column, kOldValue}));
    }
  }

  void follow(Schema after, std::uint32_t line, Locks locks) {
    line = std::exchange(unread_line_, std::nullopt).value_or(line);
    const Changes changes = changes_by(dialect_, std::exchange(unread_, {}), schema_, after);
    std::vector<Caution> cautions = judge_changes(dialect_, changes, schema_, in_use_);
    if (locks == Locks::none) spare_values(changes, cautions);
    add(line, std::move(cautions));
    note_views(after, line);
    if (locks == Locks::unknown) add(line, blocking_as_generated(changes));
    for (const Change& change : changes) {
      if (const auto* rename = std::get_if<RenameTable>(&change)) follow_rename(*rename);
      in_use_.follow(change);
    }
    schema_ = std::move(after);
  }

  void follow_rename(const RenameTable& rename) {
    first_names_[rename.to] = first_name(rename.from);
    if (filled_.erase(rename.from) > 0) filled_.insert(rename.to);
  }

  /// Only PostgreSQL tells a view's columns.
  void note_views(const Schema& after, std::uint32_t line) {
    for (const Object& view : after.objects) {
      const Object* old = view.is_view() && in_use_.objects.contains(view.name)
                              ? find_named(at_start_.objects, view.name)
                              : nullptr;
      const Object* last = find_named(schema_.objects, view.name);
      if (old == nullptr || (last != nullptr && last->shape == view.shape)) continue;
      for (const std::string& column : old->shape) {
        const std::string name = column.substr(0, column.find(' ') + 1);
        if (std::ranges::none_of(view.shape, [&](const std::string& each) { return each.starts_with(name); }))
          add(line, {with_hint({HazardKind::breaks_clients, view.name + "." + std::string(trim(name)),
                                "running code that uses it fails, since it is gone"})});
      }
    }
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
      if (selects_from(dialect_, sql, table))
        copied_.try_emplace(first_name(table), Copy{std::string(sql), line});
    }
    if (!tables_read_by(dialect_, sql).empty()) filled_.insert(effects.table);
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
  void judge_rebuild(const std::string& table, const Copy& copy) {
    std::erase_if(cautions_, [&](const PlacedCaution& each) {
      const auto had_name = [&](const auto& entry) {
        return entry.second == table && is_about(each.hazard, entry.first);
      };
      return is_about(each.hazard, table) || std::ranges::any_of(first_names_, had_name);
    });
    const Schema before{.tables = {{table, at_start_.tables.at(table)}}};
    const Changes changes = changes_by(dialect_, {}, before, {.tables = {{table, schema_.tables.at(table)}}});
    std::vector<Caution> cautions = judge_changes(dialect_, changes, before, in_use_at_start_);
    const bool copies_all = Cursor(dialect_, copy.sql).reaches({"SELECT *", ". *", "AS TABLE"});
    for (const Column& column : before.tables.at(table).columns) {
      if (!copies_all && column.generated.empty() &&
          !mentions(dialect_, Cursor(dialect_, copy.sql).skip_to({"FROM"}), column.name))
        cautions.push_back(with_hint(
            {HazardKind::data_loss, table + "." + column.name, "the copy leaves its values behind"}));
    }
    cautions.push_back(
        {{HazardKind::rewrites, table, "every row is copied, and writes wait or are lost meanwhile"},
         "use ALTER TABLE where the engine can; else choose a quiet time"});
    add(copy.line, std::move(cautions));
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
  std::map<std::string, Copy> copied_;              ///< The tables whose rows have been copied.
  std::set<std::string> filled_;                    ///< Those that have taken such rows.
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
