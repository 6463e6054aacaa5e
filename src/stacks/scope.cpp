#include "stacks/scope.hpp"

#include <fmt/core.h>

#include <map>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/read_models.hpp"
#include "stacks/framework_tables.hpp"

namespace varve::stacks {
namespace {

const ModelFacts* model_of(const std::vector<ModelFacts>& models, const std::string& table) {
  return find_where(models, [&](const ModelFacts& model) { return model.table == table; });
}

/// Whether Stacks adds this column by itself. Dropped, it would come back at the next run without its values.
bool is_ensured(const Application& application, const std::string& table, const std::string& column,
                Dialect dialect) {
  if (table == "users" && contains(users_additions(dialect).added_if_missing, column)) return true;
  if (column != uuid_column(dialect).name) return false;
  const ModelFacts* model = model_of(application.default_models(), table);
  return model != nullptr && model->uses_uuid;
}

}  // namespace

bool includes_default_models(const Application& application) {
  const std::optional<Setting> setting =
      application.setting("database", {"models", "includeFrameworkDefaults"});
  return setting && setting->kind == Setting::Kind::boolean && setting->truthy;
}

Departures departures(const Schema& before, const Desired& now) {
  std::map<std::string_view, std::string_view> new_names;
  for (const auto& [to, from] : now.hints.tables_renamed_from) new_names.emplace(from, to);

  Departures gone;
  for (const auto& [name, table] : before.tables) {
    const Table* successor = find_in(now.schema.tables, name);
    if (successor == nullptr && new_names.contains(name))
      successor = find_in(now.schema.tables, new_names.at(name));
    if (successor == nullptr) {
      gone.tables.insert(name);
      continue;
    }
    for (const auto& column : table.columns) {
      const auto is_its_rename = [&](const auto& hint) {
        return hint.first.first == successor->name && hint.second.renamed_from == column.name;
      };
      if (find_named(successor->columns, column.name) == nullptr &&
          find_where(now.hints.columns, is_its_rename) == nullptr)
        gone.columns.emplace(name, column.name);
    }
  }
  return gone;
}

std::set<std::string> declared_among(const std::set<std::string>& tables, const ReadSource& read,
                                     const std::vector<ModelFacts>& models, Dialect dialect) {
  std::set<std::string> declared;
  std::vector<std::string> files;
  for (const ModelFacts& model : models) {
    if (tables.contains(model.table)) declared.insert(model.table);
    if (model.likes && tables.contains(model.likes->table)) declared.insert(model.likes->table);
    files.push_back(model.file);
  }
  if (declared.size() == tables.size() || files.empty()) return declared;
  try {
    for (const std::string& table : read_models(read, files, dialect).desired.order) {
      if (tables.contains(table)) declared.insert(table);
    }
  } catch (const Error&) {
    // Another author's mistake must not stop this application. Only pivots go unseen, and their drop,
    // like any other, still needs consent.
    return declared;
  }
  return declared;
}

Departures kept_for_framework(const Application& application, const Departures& gone, Dialect dialect) {
  Departures kept;
  kept.tables = declared_among(gone.tables, application.read, application.default_models(), dialect);
  for (const FrameworkTable& table : fixed_tables(dialect)) {
    if (gone.tables.contains(table.definition.name)) kept.tables.insert(table.definition.name);
  }
  for (const auto& [table, column] : gone.columns) {
    if (is_ensured(application, table, column, dialect)) kept.columns.emplace(table, column);
  }
  return kept;
}

void refuse_shadow_drops(const Application& application, const Departures& gone, const Departures& kept) {
  std::vector<Diagnostic> errors;
  for (const ModelFacts& own : application.own_models()) {
    const ModelFacts* replaced = model_of(application.default_models(), own.table);
    if (replaced == nullptr) continue;
    std::vector<std::string> dropped;
    for (const std::string& column : replaced->columns) {
      if (gone.columns.contains({own.table, column}) && !kept.columns.contains({own.table, column})) {
        dropped.push_back(fmt::format("`{}`", column));
      }
    }
    if (dropped.empty()) continue;
    errors.push_back({.code = "shadow-drop",
                      .message = fmt::format(
                          "this model replaces the framework's {} on `{}`, and would drop {}, which the "
                          "framework reads",
                          replaced->name, own.table, join(dropped, ", ")),
                      .hint = fmt::format("copy the attributes from {}, or choose another table; "
                                          "STACKS_ALLOW_SHADOW_DROPS=1 allows the drop",
                                          replaced->file),
                      .location = Location{.file = own.file}});
  }
  throw_if_any(std::move(errors));
}

}  // namespace varve::stacks
