// What must happen to a column's rows before the ALTER that gives the column its final definition.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/alteration.hpp"
#include "engine/mysql/render/conversion.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

using Moves = std::map<std::string, std::string>;

/// Whether a collation might take two of the labels for one.
bool could_be_confused(const std::vector<std::string>& labels) {
  return std::ranges::any_of(labels, [&](const std::string& label) {
    const auto is_twin = [&](const std::string& other) { return equal_ignoring_case(label, other); };
    return std::ranges::any_of(label, [](unsigned char byte) { return byte < ' ' || byte > '~'; }) ||
           std::ranges::count_if(labels, is_twin) > 1;
  });
}

std::string sources_of(const Moves& moves) {
  return enclosed(join(moves, ", ", [](const auto& move) { return kDdl.text(move.first); }));
}

/// A column with ON UPDATE keeps its value only if the statement assigns it.
std::string update_sql(const Table& table, const std::string& column, const std::string& value,
                       const std::string& where) {
  std::string assignments = kDdl.name(column) + " = " + value;
  for (const Column& other : table.columns) {
    if (other.name == column || other.extra.find("ON UPDATE") == std::string::npos) continue;
    assignments += fmt::format(", {0} = {0}", kDdl.name(other.name));
  }
  return phrase({"UPDATE", kDdl.name(table.name), "SET", assignments, clause("WHERE", where)});
}

class ColumnSteps {
 public:
  ColumnSteps(Script& script, const Schema& schema, const AlterColumn& change)
      : script_(script),
        table_(table_in(schema, change.table)),
        change_(change),
        column_(kDdl.name(change.after.name)),
        now_(change.before),
        has_triggers_(std::ranges::any_of(schema.objects, [&](const Object& object) {
          return object.kind == ObjectKind::trigger && object.table == change.table;
        })) {}

  std::vector<std::string> write(bool is_read) {
    guard_conversion();
    const std::vector<Moves> rounds = rounds_of_moves();
    if (const std::optional<Column> passing = passing_column(rounds)) pass_through(*passing, rounds);
    for (const Moves& moves : rounds) move(moves);
    const Column& after = change_.after;
    const bool fills = !change_.backfill.empty();
    if ((fills || is_read) && (now_.type != after.type || now_.collation != after.collation)) {
      alter(converting_to({.name = after.name,
                           .type = after.type,
                           .nullable = fills || now_.nullable,
                           .collation = after.collation}));
    }
    if (fills) update(backfill_value(table_, change_), column_ + " IS NULL");
    const bool is_guarded = !guards_.empty();
    return are_identical(now_, change_.after) && !is_guarded ? std::vector<std::string>()
                                                             : converting_to(change_.after);
  }

 private:
  void alter(const std::vector<std::string>& clauses, std::string comment = {}) {
    script_.add(kDdl.alter_table(table_.name, join(clauses, ",\n  ")), {}, std::move(comment));
  }

  /// The clause that adds a check, which stands until the column is next converted.
  std::string guard(std::string_view suffix, const std::string& expression) {
    guards_.push_back(capped_name(fmt::format("{}_{}_{}", table_.name, change_.after.name, suffix)));
    return "ADD " + kDdl.constraint(Check{guards_.back(), expression});
  }

  /// MODIFY erases whatever it does not restate.
  std::vector<std::string> converting_to(const Column& column) {
    std::vector<std::string> clauses;
    for (const std::string& name : std::exchange(guards_, {}))
      clauses.push_back("DROP CONSTRAINT " + kDdl.name(name));
    clauses.push_back("MODIFY COLUMN " + column_sql(column));
    now_ = column;
    return clauses;
  }

  /// What each row must satisfy, or nothing. A counter and a timestamp invent a value for NULL.
  [[nodiscard]] std::string fits(const AlterColumn& change) const {
    const std::string misfit = kRules.misfit_condition(change, column_);
    const bool invents = change.after.auto_increment || is_timestamp(change.after.type);
    if (invents && change.before.nullable && !change.after.nullable && change.backfill.empty())
      return phrase({column_, "IS NOT NULL", clause("AND NOT", enclosed(misfit))});
    return misfit.empty() ? "" : fmt::format("{} IS NULL OR NOT ({})", column_, misfit);
  }

  void guard_conversion() {
    const std::string condition = fits(change_);
    // No check may read a counter. One that stays a counter is only held to a range, as strict mode does.
    if (condition.empty() || (now_.auto_increment && change_.after.auto_increment)) return;
    if (now_.auto_increment) {
      Column plain = now_;
      plain.auto_increment = false;
      alter(converting_to(plain));
    }
    alter({guard("fits", condition)}, "Stop if the new type would change a value.");
  }

  /// In a chain, a moved row could collide with one that has yet to move, and nothing would show that a
  /// trigger had held a row back. So where that matters, the rows go by way of spare values.
  [[nodiscard]] std::vector<Moves> rounds_of_moves() const {
    const Moves& moves = change_.renamed_values;
    if (moves.empty()) return {};
    const bool is_unique = contains(table_.primary_key.columns, now_.name) ||
                           std::ranges::any_of(table_.indexes, &Index::unique);
    if (!is_chain(moves) || !(is_unique || has_triggers_)) return {moves};
    std::vector<Moves> rounds(2);
    for (const auto& [from, to] : moves) {
      const std::string spare = "~" + fingerprint(from);
      rounds.front()[from] = spare;
      rounds.back()[spare] = to;
    }
    return rounds;
  }

  static bool is_chain(const Moves& moves) {
    return std::ranges::any_of(moves, [&](const auto& move) { return moves.contains(move.second); });
  }

  /// A column that holds the rows both before and after their values are moved.
  [[nodiscard]] std::optional<Column> passing_column(const std::vector<Moves>& rounds) const {
    const std::optional<ColumnType> text = passing_text(change_);
    if (!text && rounds.empty()) return std::nullopt;
    Column passing{.name = now_.name,
                   .type = text.value_or(now_.type),
                   .nullable = now_.nullable,
                   .default_sql = text ? "" : now_.default_sql,
                   .collation = now_.collation == "binary" ? "" : now_.collation};
    for (const Moves& moves : rounds) {
      for (const auto& [from, to] : moves) {
        if (text) passing.type.size = std::max(passing.type.size, static_cast<int>(character_count(to)));
        if (!text && !contains(passing.type.values, to)) passing.type.values.push_back(to);
      }
    }
    if (could_be_confused(passing.type.values)) passing.collation = "utf8mb4_bin";
    return passing;
  }

  void pass_through(const Column& passing, const std::vector<Moves>& rounds) {
    AlterColumn rest{change_.table, passing, change_.after, change_.backfill};
    for (const Moves& moves : rounds) rest.renamed_values.insert(moves.begin(), moves.end());
    std::vector<std::string> clauses = converting_to(passing);
    if (const std::string condition = fits(rest); !condition.empty())
      clauses.push_back(guard("still_fits", condition));
    alter(clauses);
  }

  void move(const Moves& moves) {
    const std::string value = exact_text(column_);
    const std::string cases = join(moves, " ", [](const auto& each) {
      return phrase({"WHEN", kDdl.text(each.first), "THEN", kDdl.text(each.second)});
    });
    update(phrase({"CASE", value, cases, "END"}), phrase({value, "IN", sources_of(moves)}));

    // The final type refuses a value that it lacks, unless it can take that value for a position.
    const bool has_numbers =
        std::ranges::any_of(moves, [](const auto& each) { return parse_integer(each.first).has_value(); });
    if (is_chain(moves) || !(has_triggers_ || has_numbers)) return;
    alter({guard("moved", phrase({value, "NOT IN", sources_of(moves)}))},
          "Stop if a row kept its old value.");
    const auto comes_back = [&](const auto& each) { return contains(change_.after.type.values, each.first); };
    if (std::ranges::none_of(moves, comes_back)) return;
    alter({"DROP CONSTRAINT " + kDdl.name(guards_.back())});
    guards_.pop_back();
  }

  void update(const std::string& value, const std::string& where) {
    script_.add(update_sql(table_, now_.name, value, where));
  }

  Script& script_;
  const Table& table_;
  const AlterColumn& change_;
  std::string column_;
  Column now_;  ///< As the statements so far leave it.
  bool has_triggers_;
  std::vector<std::string> guards_;
};

}  // namespace

void fill_column(Script& script, const Table& table, const FillColumn& change) {
  const Column& column = change.column;
  const Column* source = change.source.empty() ? column_named_by(Dialect::mysql, change.backfill, table)
                                               : find_named(table.columns, change.source);
  const bool in_utc = source != nullptr && (is_timestamp(source->type) || is_timestamp(column.type));
  if (in_utc) script.add("SET time_zone = '+00:00'", {}, "A TIMESTAMP converts as UTC.");
  script.statements.push_back(in_batches(
      change.source.empty() ? update_sql(table, column.name,
                                         backfill_value(table, {table.name, column, column, change.backfill}),
                                         kDdl.name(column.name) + " IS NULL")
                            : update_sql(table, change.source, kDdl.name(change.source), "")));
  if (in_utc) script.add("SET time_zone = DEFAULT");
}

std::vector<std::string> prepare_column(Script& script, const Schema& schema, const AlterColumn& change,
                                        bool is_read) {
  return ColumnSteps(script, schema, change).write(is_read);
}

}  // namespace varve::mysql
