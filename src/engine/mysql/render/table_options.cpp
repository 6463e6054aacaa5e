#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/alteration.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "sql/cursor.hpp"

namespace varve::mysql {
namespace {

std::string_view without_partitioning(std::string_view options) {
  return Cursor(Dialect::mysql, options).skip_to({"PARTITION BY"});
}

std::map<std::string_view, std::string_view> values_of_options(std::string_view options) {
  std::map<std::string_view, std::string_view> values;
  for (Cursor sql(Dialect::mysql, without_partitioning(options)); !sql.at_end();) {
    const std::string_view name = sql.skip_to({"="});
    if (!sql.accept("=")) break;
    const Token first = sql.peek();
    sql.skip();
    values[name] = sql.text_from(first);
  }
  return values;
}

bool sets_collation(std::string_view option) { return option == "DEFAULT CHARSET" || option == "COLLATE"; }

/// The value that takes the option away.
std::string_view unset_value(std::string_view option) {
  if (contains(std::array{"COMMENT", "COMPRESSION", "CONNECTION"}, option)) return "''";
  if (option == "ENCRYPTION") return "'N'";
  const std::array numbers{"AUTOEXTEND_SIZE", "AVG_ROW_LENGTH", "CHECKSUM", "DELAY_KEY_WRITE",
                           "KEY_BLOCK_SIZE",  "MAX_ROWS",       "MIN_ROWS"};
  return contains(numbers, option) ? "0" : "DEFAULT";
}

}  // namespace

// Keys and columns cannot change freely under a partitioning, and columns take the table's collation.
std::string MysqlRules::options_meanwhile(const std::string& before, const std::string& after) const {
  const std::string_view partitioning = partitioning_in(Dialect::mysql, before);
  return phrase({without_partitioning(after),
                 when(partitioning == partitioning_in(Dialect::mysql, after), partitioning)});
}

// Servers differ in their default collation, which says nothing of the columns that there are.
bool MysqlRules::overwrites_options(const AlterTable& change, std::string_view live) const {
  // MariaDB keeps the name of an engine's own option as it was typed.
  const auto by_capitals = [](std::string_view options) {
    std::map<std::string, std::string> values;
    for (const auto& [name, value] : values_of_options(options))
      values[upper(name)] = value_of(Dialect::mysql, Cursor(Dialect::mysql, value).next());
    return values;
  };
  auto before = by_capitals(change.before.options);
  auto after = by_capitals(change.after.options);
  return std::ranges::any_of(by_capitals(live), [&](const auto& option) {
    const auto& [name, value] = option;
    return !sets_collation(name) && before[name] != after[name] && value != before[name] &&
           value != after[name];
  });
}

void change_options(Script& script, const AlterTable& change) {
  auto before = values_of_options(change.before.options);
  auto after = values_of_options(change.after.options);
  std::vector<std::string> clauses;
  const bool recollates =
      before["DEFAULT CHARSET"] != after["DEFAULT CHARSET"] || before["COLLATE"] != after["COLLATE"];
  if (recollates)
    clauses.push_back(
        phrase({clause("DEFAULT CHARSET", after["DEFAULT CHARSET"]), clause("COLLATE", after["COLLATE"])}));
  for (const auto& [name, value] : before) after.try_emplace(name, unset_value(name));
  for (const auto& [name, value] : after) {
    if (!sets_collation(name) && before[name] != value) clauses.push_back(phrase({name, "=", value}));
  }
  const std::string_view partitioning = partitioning_in(Dialect::mysql, change.after.options);
  if (partitioning != partitioning_in(Dialect::mysql, change.before.options))
    clauses.emplace_back(partitioning.empty() ? "REMOVE PARTITIONING" : partitioning);
  if (clauses.empty()) return;
  std::vector<Hazard> hazards = hazards_of(change);
  if (clauses.size() > 1 || !(recollates || clauses.front().starts_with("COMMENT")))
    hazards.push_back({HazardKind::rewrites, change.table, "writes may wait while the table is copied"});
  script.add(kDdl.alter_table(change.table, join(clauses, " ")), std::move(hazards));
}

}  // namespace varve::mysql
