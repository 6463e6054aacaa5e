#include "apply/baseline.hpp"

#include <algorithm>
#include <map>

#include "apply/source.hpp"
#include "base/values.hpp"
#include "diff/same_definition.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

/// What a baseline makes, by table.
struct Additions {
  std::map<std::string, std::vector<std::string>> columns;
  std::map<std::string, std::vector<Definition>> rules;  ///< Indexes, keys and checks.
};

Additions additions_in(const Changes& changes) {
  Schema made;
  for (const Change& change : changes) {
    if (!std::holds_alternative<CreateTable>(change)) made.tables.try_emplace(table_of(change));
    apply(change, made);
  }
  Additions additions;
  for (const auto& [name, table] : made.tables) {
    for (Definition& part : parts_of(table)) {
      if (const auto* column = std::get_if<Column>(&part)) {
        additions.columns[name].push_back(column->name);
      } else {
        additions.rules[name].push_back(std::move(part));
      }
    }
  }
  return additions;
}

/// The header of a pulled baseline lists no changes.
Additions additions_in(Dialect dialect, const Migration& file) {
  Additions additions;
  for_each_statement(dialect, file, [&](const SourceStatement& statement) {
    for (Effect& effect : effects_of(dialect, statement.sql).changes) {
      if (effect.verb != Effect::Verb::create || effect.temporary) continue;
      if (effect.kind == Effect::Kind::table)
        append(additions.columns[effect.table], std::move(effect.members));
      if (effect.kind == Effect::Kind::column) additions.columns[effect.table].push_back(effect.name);
      if (effect.kind == Effect::Kind::index)
        additions.rules[effect.table].emplace_back(Index{.name = effect.name});
    }
  });
  return additions;
}

bool has_rule(Dialect dialect, const Table& table, const Definition& rule) {
  return std::ranges::any_of(parts_of(table), [&](const Definition& each) {
    return each.index() == rule.index() &&
           (name_of(rule).empty() ? same_definition(dialect, rule, each) : name_of(each) == name_of(rule));
  });
}

}  // namespace

bool has_baseline(Connection& db, const Migration& file) {
  const Changes changes = read_header(file).changes;
  const auto [columns, rules] = changes.empty() ? additions_in(db.dialect(), file) : additions_in(changes);
  const Schema live = db.introspect();
  const auto has_rules = [&](const auto& made) {
    const Table* table = find_in(live.tables, made.first);
    return table != nullptr && std::ranges::all_of(made.second, [&](const Definition& rule) {
             return has_rule(db.dialect(), *table, rule);
           });
  };
  if (columns.empty()) return !rules.empty() && std::ranges::all_of(rules, has_rules);
  return std::ranges::all_of(columns, [&](const auto& made) {
    const Table* table = find_in(live.tables, made.first);
    // A virtual table is reported among the objects.
    if (table == nullptr) return find_named(live.objects, made.first) != nullptr;
    return std::ranges::all_of(
        made.second, [&](const std::string& name) { return find_named(table->columns, name) != nullptr; });
  });
}

}  // namespace varve
