#include "apply/row_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "apply/future_rows.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "schema/hazard.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

std::string subject_of(const std::string& table, const std::vector<std::string>& columns) {
  if (columns.empty()) return table;
  return columns.size() == 1 ? table + "." + columns.front()
                             : fmt::format("{} ({})", table, join(columns, ", "));
}

std::string none_null(const std::vector<std::string>& values) {
  return join(values, " AND ", [](const std::string& value) { return value + " IS NOT NULL"; });
}

std::vector<std::string> removed_values(const AlterColumn& change) {
  std::vector<std::string> removed = change.before.type.values;
  std::erase_if(removed, [&change](const std::string& value) {
    return contains(change.after.type.values, value) || change.renamed_values.contains(value);
  });
  return removed;
}

/// Whether a value and its conversion from one type to the other are equal in SQL.
bool compare_alike(const ColumnType& a, const ColumnType& b) {
  const auto is_exact = [](const ColumnType& type) {
    return type.kind == TypeKind::integer || type.kind == TypeKind::bigint || type.kind == TypeKind::decimal;
  };
  return a == b || (is_textual(a) && is_textual(b)) || (is_exact(a) && is_exact(b));
}

bool binds_existing_rows(std::string_view clauses) {
  return !clauses.ends_with("NOT VALID") && !clauses.ends_with("NOT ENFORCED");
}

/// A declared enum type is made again while its columns hold text. For the rows, that is one conversion.
Changes with_enums_converted_at_once(Dialect dialect, Changes changes) {
  std::map<std::string, std::vector<std::string>> before;
  std::map<std::string, std::vector<std::string>> after;
  for (const Change& change : changes) {
    const auto* object = std::get_if<ChangeObject>(&change);
    if (object == nullptr || object->before.has_value() == object->after.has_value()) continue;
    const Object& type = object->before ? *object->before : *object->after;
    Cursor sql(dialect, type.definition);
    sql.skip_to({"AS ENUM"});
    if (sql.accept("AS ENUM"))
      (object->before ? before : after)[quote_name(dialect, type.name)] =
          names_in(dialect, sql.parenthesized().value_or(""));
  }
  for (Change& change : changes) {
    auto* alter = std::get_if<AlterColumn>(&change);
    const std::string type = alter != nullptr ? alter->before.type.name + alter->after.type.name : "";
    if (!before.contains(type) || !after.contains(type)) continue;
    const bool is_first = !alter->before.type.name.empty();
    alter->before.type = {.kind = TypeKind::enumeration, .values = (is_first ? before : after).at(type)};
    alter->after.type = {.kind = TypeKind::enumeration, .values = after.at(type)};
  }
  return changes;
}

class RowCheckPlanner {
 public:
  RowCheckPlanner(Dialect dialect, const Schema& live) : dialect_(dialect) {
    for (const auto& [name, table] : live.tables) tables_.emplace(name, FutureRows(dialect, table));
  }

  /// Follows a change, and asks nothing about it.
  void follow(const Change& change) {
    FutureRows* rows = find_in(tables_, table_of(change));
    std::visit(Overloaded{
                   [&](const CreateTable& c) { put(FutureRows(dialect_, c.definition.name)); },
                   [&](const DropTable& c) { tables_.erase(c.definition.name); },
                   [&](const RenameTable& c) { rename(c); },
                   [&](const CarryRows& c) {
                     auto& from = c.way == CarryRows::Way::out ? tables_ : held_;
                     auto& to = c.way == CarryRows::Way::out ? held_ : tables_;
                     to.erase(c.table);
                     to.insert(from.extract(c.table));
                   },
                   [&](const ChangeObject& c) {
                     if (c.after && c.after->kind < ObjectKind::table)
                       new_objects_.emplace_back(c.after->bare_name());
                   },
                   [&](const auto& c) {
                     if constexpr (requires { rows->apply(c); }) {
                       if (rows != nullptr) rows->apply(c);
                     }
                   },
               },
               change);
  }

  void examine(const Change& change) {
    if (const auto* added = std::get_if<AddColumn>(&change); added != nullptr && !added->backfill.empty())
      filled_.insert(added->table + "." + added->column.name);
    const FutureRows* rows = find_in(tables_, table_of(change));
    if (!depends_on_rows(change) || rows == nullptr || rows->is_empty()) {
      if (depends_on_rows(change) && rows == nullptr) give_up(table_of(change), "the table is not there yet");
      follow(change);
      return;
    }
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (alter != nullptr) check_conversion(*rows, *alter);
    // No conversion makes a value of NULL, whereas what it makes of the others may be unknown.
    const bool keeps_nulls = alter != nullptr && alter->backfill.empty() && alter->after.generated.empty();
    if (keeps_nulls && alter->before.nullable) check_nulls(*rows, alter->after);
    if (const auto* add = std::get_if<AddColumn>(&change); add != nullptr && add->twin) {
      AlterColumn copy{add->table, *add->twin, add->column};
      copy.after.name = copy.before.name;
      check_conversion(*rows, copy);
    }
    if (const auto* drop = std::get_if<DropColumn>(&change); drop != nullptr && drop->twin)
      check_in_step(*rows, drop->column, *drop->twin);
    follow(change);
    std::visit(Overloaded{
                   [&](const AddColumn& c) {
                     if (!has_counter(c.column)) check_nulls(*rows, c.column, c.backfill.empty());
                   },
                   [&](const AlterColumn& c) {
                     if (c.before.nullable && !keeps_nulls) check_nulls(*rows, c.after);
                   },
                   [&](const AddPrimaryKey& c) { check_key(*rows, c.key); },
                   [&](const AddIndex& c) {
                     check_unique(*rows, c.index, phrase({"the unique index", c.index.name}));
                   },
                   [&](const AddForeignKey& c) { check_parents(*rows, c.key); },
                   [&](const AddCheck& c) { check_expression(*rows, c.check); },
                   [](const auto&) {},
               },
               change);
  }

  RowChecks take() { return std::move(result_); }

 private:
  [[nodiscard]] std::string quoted(std::string_view name) const { return quote_name(dialect_, name); }

  void put(FutureRows rows) {
    std::string name = rows.name();
    tables_.insert_or_assign(std::move(name), std::move(rows));
  }

  void rename(const RenameTable& change) {
    auto node = tables_.extract(change.from);
    if (node.empty()) return;
    node.mapped().rename(change.to);
    put(std::move(node.mapped()));
  }

  void give_up(std::string_view subject, std::string_view reason) {
    result_.unjudged.push_back(fmt::format("{}: {}", subject, reason));
  }

  bool can_judge(const FutureRows& rows, std::string_view sql, const RowCheck& check) {
    for (const std::string& object : new_objects_) {
      if (!mentions_table(dialect_, sql, object)) continue;
      give_up(check.subject, fmt::format("whether any row {} depends on the new {}", check.fault, object));
      return false;
    }
    const auto column = rows.unknown_in(sql);
    if (column) {
      give_up(check.subject, fmt::format("whether any row {} depends on what the engine makes of {}.{}",
                                         check.fault, rows.name(), *column));
    }
    return !column;
  }

  void ask(const FutureRows& rows, const std::string& condition, RowCheck check) {
    if (!can_judge(rows, condition, check)) return;
    const std::string rest = fmt::format("FROM {} WHERE {}", rows.from(condition, rows.name()), condition);
    check.find = "SELECT * " + rest;
    check.count = "SELECT count(*) " + rest;
    add(rows, condition, std::move(check));
  }

  void add(const FutureRows& rows, const std::string& condition, RowCheck check) {
    for (const std::string& column : rows.visible_in(condition)) {
      if (filled_.contains(rows.name() + "." + column)) check.filled_column = rows.name() + "." + column;
    }
    result_.checks.push_back(std::move(check));
  }

  void check_nulls(const FutureRows& rows, const Column& column, bool is_new = false) {
    if (column.nullable) return;
    ask(rows, quoted(column.name) + " IS NULL",
        {.code = "null-values",
         .subject = subject_of(rows.name(), {column.name}),
         .fault = "would hold NULL in a required column",
         .remedy = "give them a value",
         .of_new_column = is_new});
  }

  void check_conversion(const FutureRows& rows, AlterColumn change) {
    // A file that was cut short may have converted the column already, or part of the way.
    const ColumnType* now = rows.type_of(change.after.name);
    if (!capabilities_of(dialect_).transactional_ddl && now != nullptr && *now != change.before.type) {
      if (!change.renamed_values.empty()) return;
      change.before.type = *now;
    }
    const ColumnType& before = change.before.type;
    const ColumnType& after = change.after.type;
    if (!change.after.generated.empty() || rows.only_nulls(change.after.name)) return;
    const std::string subject = subject_of(rows.name(), {change.after.name});
    const std::string value = quoted(change.after.name);

    if (before.kind == TypeKind::enumeration && after.kind == TypeKind::enumeration) {
      const std::vector<std::string> removed = removed_values(change);
      if (removed.empty()) return;
      ask(rows, fmt::format("{} IN ({})", value, quote_texts(dialect_, removed)),
          {.code = "removed-value-in-use",
           .subject = subject,
           .fault = fmt::format("would keep a value that is removed ({})", join(removed, ", ")),
           .remedy = "give them another value"});
    } else if (const std::string misfit = rules_of(dialect_).misfit_condition(change, value);
               !misfit.empty()) {
      ask(rows, fmt::format("{} IS NOT NULL AND ({})", value, misfit),
          {.code = "values-do-not-fit",
           .subject = subject,
           .fault = fmt::format("would not keep the same value as {}{}", rules_of(dialect_).type_sql(after),
                                change.after.auto_increment ? " with a counter" : ""),
           .remedy = "correct them"});
    }
  }

  /// A column that has yet to be filled holds nothing, or its default.
  void check_in_step(const FutureRows& rows, const Column& column, const Column& twin) {
    const RollingRules* rolling = rules_of(dialect_).rolling();
    if (rolling == nullptr || !compare_alike(column.type, twin.type)) return;
    ask(rows,
        fmt::format("{} AND {}", rolling->is_set(column, quoted(column.name)),
                    rolling->differs(column.type, quoted(column.name), quoted(twin.name))),
        {.code = "out-of-step",
         .subject = subject_of(rows.name(), {column.name}),
         .fault = fmt::format("would lose a value that its twin {} does not have", twin.name),
         .remedy = "they were written while triggers did not fire; give both columns the right value"});
  }

  void check_key(const FutureRows& rows, const PrimaryKey& key) {
    Index index;
    for (const std::string& column : key.columns) {
      if (!rows.unknown_in(quoted(column))) check_nulls(rows, {.name = column, .nullable = false});
      index.parts.push_back({.column = column});
    }
    check_unique(rows, index, "the primary key");
  }

  [[nodiscard]] std::string value_of(const IndexPart& part) const {
    if (!part.expression.empty()) return "(" + part.expression + ")";
    return part.prefix == 0 ? quoted(part.column)
                            : fmt::format("left({}, {})", quoted(part.column), part.prefix);
  }

  void check_unique(const FutureRows& rows, const Index& index, std::string_view rule) {
    std::vector<std::string> values;
    std::vector<std::string> positions;
    for (const IndexPart& part : index.parts) {
      if (rows.only_nulls(part.column)) return;
      values.push_back(value_of(part));
      positions.push_back(std::to_string(values.size()));
    }
    const std::string key = join(values, ", ");
    const std::string condition =
        none_null(values) + (index.where.empty() ? "" : " AND (" + index.where + ")");
    RowCheck check{.code = "duplicate-rows",
                   .subject = subject_of(rows.name(), rows.visible_in(key)),
                   .fault = fmt::format("would share a value under {}", rule),
                   .remedy = "change or delete all but one of each group"};
    if (!can_judge(rows, condition, check)) return;
    const std::string rest =
        fmt::format("FROM {} WHERE {} GROUP BY", rows.from(condition, rows.name()), condition);
    check.find =
        fmt::format("SELECT {}, count(*) {} {} HAVING count(*) > 1", key, rest, join(positions, ", "));
    check.count = fmt::format(
        "SELECT coalesce(sum(n), 0) FROM (SELECT count(*) AS n {} {} HAVING count(*) > 1) AS g", rest, key);
    add(rows, condition, std::move(check));
  }

  void check_parents(const FutureRows& rows, const ForeignKey& key) {
    if (std::ranges::any_of(key.columns, [&rows](const auto& column) { return rows.only_nulls(column); }))
      return;
    const RowCheck check{.code = "orphan-rows",
                         .subject = subject_of(rows.name(), key.columns),
                         .fault = "would point to no row of " + key.target,
                         .remedy = "correct or delete them, or add the rows that they point to"};
    const FutureRows* parents = find_in(tables_, key.target);
    if (parents == nullptr || key.columns.size() != key.target_columns.size()) {
      give_up(check.subject, "the key's target in " + key.target + " is not there yet");
      return;
    }
    const std::string targets = quote_names(dialect_, key.target_columns);
    if (!can_judge(*parents, targets, check)) return;

    const std::string alias = rows.name() == "parent" ? "its_parent" : "parent";
    std::vector<std::string> values;
    std::vector<std::string> matches;
    for (std::size_t i = 0; i < key.columns.size(); ++i) {
      values.push_back(quoted(rows.name()) + "." + quoted(key.columns[i]));
      matches.push_back(
          fmt::format("{}.{} = {}", quoted(alias), quoted(key.target_columns[i]), values.back()));
    }
    std::string condition = none_null(values);
    if (!parents->is_empty()) {
      condition += fmt::format(" AND NOT EXISTS (SELECT 1 FROM {} WHERE {})", parents->from(targets, alias),
                               join(matches, " AND "));
    }
    ask(rows, condition, check);
  }

  void check_expression(const FutureRows& rows, const Check& check) {
    ask(rows, "NOT (" + check.expression + ")",
        {.code = "check-violated",
         .subject = subject_of(rows.name(), rows.visible_in(check.expression)),
         .fault = "would break the check " + check.name,
         .remedy = "correct or delete them"});
  }

  Dialect dialect_;
  std::map<std::string, FutureRows> tables_;
  std::map<std::string, FutureRows> held_;
  std::vector<std::string>
      new_objects_;               ///< The functions and types that the database lacks, or has otherwise.
  std::set<std::string> filled_;  ///< The columns that the file adds with a backfill.
  RowChecks result_;
};

}  // namespace

bool depends_on_rows(const Change& change) {
  return std::visit(
      Overloaded{
          [](const AddColumn& c) {
            return c.twin || (!c.column.nullable && (c.column.default_sql.empty() || !c.backfill.empty()));
          },
          [](const AlterColumn& c) {
            return (c.before.nullable && !c.after.nullable) ||
                   (c.after.auto_increment && !c.before.auto_increment) ||
                   !holds_every_value(c.before.type, c.after.type);
          },
          [](const AddIndex& c) { return c.index.unique; },
          [](const AddPrimaryKey&) { return true; },
          [](const AddForeignKey& c) { return binds_existing_rows(c.key.extra); },
          [](const AddCheck& c) { return binds_existing_rows(c.check.extra); },
          [](const CreateTable&) { return false; },
          [](const DropTable&) { return false; },
          [](const RenameTable&) { return false; },
          [](const DropColumn& c) { return c.twin.has_value(); },
          [](const FillColumn&) { return false; },
          [](const RenameColumn&) { return false; },
          [](const RenameMember&) { return false; },
          [](const DropPrimaryKey&) { return false; },
          [](const DropIndex&) { return false; },
          [](const DropForeignKey&) { return false; },
          [](const DropCheck&) { return false; },
          [](const AlterTable&) { return false; },
          [](const CarryRows&) { return false; },
          [](const ChangeObject&) { return false; },
      },
      change);
}

RowChecks plan_row_checks(Dialect dialect, const Schema& live, const Changes& earlier,
                          const Changes& changes) {
  RowCheckPlanner planner(dialect, live);
  for (const Change& change : earlier) planner.follow(change);
  for (const Change& change : with_enums_converted_at_once(dialect, changes)) planner.examine(change);
  return planner.take();
}

}  // namespace varve
