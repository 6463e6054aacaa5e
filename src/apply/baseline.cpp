#include "apply/baseline.hpp"

#include <algorithm>
#include <map>

#include "apply/source.hpp"
#include "base/values.hpp"
#include "sql/effects.hpp"

namespace varve {

bool has_baseline(Connection& db, const Migration& file) {
  std::map<std::string, std::vector<std::string>> columns;
  std::map<std::string, std::vector<std::string>> indexes;
  for_each_statement(db.dialect(), file, [&](const SourceStatement& statement) {
    for (Effect& effect : effects_of(db.dialect(), statement.sql).changes) {
      if (effect.verb != Effect::Verb::create || effect.temporary) continue;
      if (effect.kind == Effect::Kind::table) append(columns[effect.table], std::move(effect.members));
      if (effect.kind == Effect::Kind::index) indexes[effect.table].push_back(effect.name);
      if (effect.kind == Effect::Kind::column) columns[effect.table].push_back(std::move(effect.name));
    }
  });
  const Schema live = db.introspect();
  const auto has_indexes = [&](const auto& made) {
    const Table* table = find_in(live.tables, made.first);
    return table != nullptr && std::ranges::all_of(made.second, [&](const std::string& name) {
             return find_named(table->indexes, name) != nullptr;
           });
  };
  if (columns.empty()) return !indexes.empty() && std::ranges::all_of(indexes, has_indexes);
  return std::ranges::all_of(columns, [&](const auto& made) {
    const Table* table = find_in(live.tables, made.first);
    // A virtual or partitioned table is reported among the objects.
    if (table == nullptr) return find_named(live.objects, made.first) != nullptr;
    return std::ranges::all_of(
        made.second, [&](const std::string& name) { return find_named(table->columns, name) != nullptr; });
  });
}

}  // namespace varve
