#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "source/typescript/assemble.hpp"

namespace varve::models {
namespace {

using Circle = std::vector<std::string>;

template <class Item>
std::vector<Circle> circles_among(const std::vector<Item>& items) {
  std::map<std::string, std::string> sources;
  for (const Item& item : items) {
    if (!item.renamed_from.empty() && item.renamed_from != item.name) sources[item.name] = item.renamed_from;
  }
  std::vector<Circle> circles;
  while (!sources.empty()) {
    Circle path;
    std::string name = sources.begin()->first;
    for (auto step = sources.extract(name); !step.empty(); step = sources.extract(name)) {
      path.push_back(step.key());
      name = step.mapped();
    }
    if (name == path.front()) circles.push_back(std::move(path));
  }
  return circles;
}

Diagnostic warning_of(const Circle& names, std::optional<Location> place) {
  return as_warning(
      {.code = "circular-rename",
       .message = fmt::format("{} are renamed from each other, so nothing is renamed", join(names, " and ")),
       .hint = "give one of them a spare name, generate, and then give it the name that it should have",
       .location = std::move(place)});
}

}  // namespace

std::vector<Diagnostic> circular_renames(const Plan& plan, const Origins& origins) {
  std::vector<Diagnostic> warnings;
  for (const Circle& tables : circles_among(plan.tables))
    warnings.push_back(warning_of(tables, declared_at(origins, tables.front())));
  for (const PlanTable& table : plan.tables) {
    for (const Circle& columns : circles_among(table.columns))
      warnings.push_back(warning_of(columns, declared_at(origins, table.name, columns.front())));
  }
  return warnings;
}

}  // namespace varve::models
