#include "author/pulled_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/compare.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

std::set<std::string> with_parents(const Schema& live, std::vector<std::string> pending) {
  std::set<std::string> names;
  while (!pending.empty()) {
    const Table* table = find_in(live.tables, pending.back());
    pending.pop_back();
    if (table == nullptr || !names.insert(table->name).second) continue;
    for (const ForeignKey& key : table->foreign_keys) pending.push_back(key.target);
  }
  return names;
}

std::string unexpressed_line(Dialect dialect, const Table& live, const Difference& difference) {
  std::string line = describe(difference);
  const Column* column = find_named(live.columns, difference.name);
  if (difference.kind == Difference::Kind::extra)
    return replace_all(line, " is extra", " is not in the model");
  if (column != nullptr && difference.aspect == "type")
    return fmt::format("{}: it is {}", line, type_sql(dialect, column->type));
  if (column != nullptr && difference.aspect == "default")
    return fmt::format("{}: it is {}", line, column->default_sql);
  return line;
}

}  // namespace

void name_key_targets(Schema& schema) {
  for (auto& [name, table] : schema.tables) {
    for (ForeignKey& key : table.foreign_keys) {
      const Table* target = find_in(schema.tables, key.target);
      if (key.target_columns.empty() && target != nullptr) key.target_columns = target->primary_key.columns;
    }
  }
}

Schema baseline_of(const Schema& live, const Schema& built, const std::vector<std::string>& chosen) {
  const std::set<std::string> wanted = with_parents(live, chosen);
  Schema baseline;
  std::set<std::string> used_types;
  for (const auto& [name, table] : live.tables) {
    if (built.tables.contains(name) || (!chosen.empty() && !wanted.contains(name))) continue;
    baseline.tables.emplace(name, table);
    for (const Column& column : table.columns) used_types.insert(column.type.name);
  }
  for (const auto& [name, values] : live.enums) {
    if (!built.enums.contains(name) && (chosen.empty() || used_types.contains(name)))
      baseline.enums.emplace(name, values);
  }
  for (const Object& object : live.objects) {
    const auto is_same = [&object](const Object& each) {
      return each.kind == object.kind && each.name == object.name && each.table == object.table;
    };
    // Any table may need a function, type, sequence or extension, while nothing in a table needs a view.
    const bool may_be_needed = object.table.empty()
                                   ? !object.kind.ends_with("view") && !object.kind.ends_with("table")
                                   : baseline.tables.contains(object.table);
    if (std::ranges::none_of(built.objects, is_same) && (chosen.empty() || may_be_needed))
      baseline.objects.push_back(object);
  }
  return baseline;
}

std::vector<std::string> unexpressed_in(Dialect dialect, const Table& live, const Table& modelled) {
  std::vector<std::string> lines;
  for (const Difference& difference : differences(live, modelled, {dialect, Strictness::structure})) {
    // What the model has in place of something is told once, by the line for that.
    if (difference.kind != Difference::Kind::missing)
      lines.push_back(unexpressed_line(dialect, live, difference));
  }
  for (const Column& column : live.columns) {
    if (!column.extra.empty())
      lines.push_back(fmt::format("column {}.{} has {}", live.name, column.name, column.extra));
  }
  return lines;
}

}  // namespace varve
