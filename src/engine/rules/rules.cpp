#include "engine/rules/rules.hpp"

#include <algorithm>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "engine/sqlite/render/sqlite.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// `later` names the tables, and the objects so far that come after them.
bool precedes_tables(Dialect dialect, const Object& object, const std::vector<std::string>& later) {
  if (dialect != Dialect::postgres || !object.table.empty() || object.kind.ends_with("view")) return false;
  if (object.kind == "comment") return false;
  std::string checked = object.definition;
  // The quoted body of such a function is read at once.
  if (checked.find("LANGUAGE sql") != std::string::npos) checked += "\n" + strings_in(dialect, checked);
  return std::ranges::none_of(
      later, [&](const std::string& name) { return mentions_table(dialect, checked, name); });
}

/// In the order of their names, with each key that points ahead added at the end.
Changes create_tables(Dialect dialect, const Schema& schema) {
  Changes tables;
  Changes keys;
  for (const auto& entry : schema.tables) {
    Table table = entry.second;
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
      const bool ahead = capabilities_of(dialect).checks_references && key.target > table.name;
      if (ahead) keys.emplace_back(AddForeignKey{table.name, key});
      return ahead;
    });
    tables.emplace_back(CreateTable{std::move(table)});
  }
  append(tables, std::move(keys));
  return tables;
}

Script render_in(Dialect dialect, const Changes& changes, const Schema& schema, RenderOptions options) {
  return rules_of(dialect).render(changes, working_copy(schema, changes), options);
}

/// See `renamed_back` in schema/change.cpp: such an entry is a hazard, and needs no SQL.
bool stays(const std::pair<const std::string, std::string>& move) { return move.first == move.second; }

bool leaves_values_merged(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && std::ranges::any_of(alter->renamed_values, stays);
}

}  // namespace

const Rules& rules_of(Dialect dialect) {
  static const std::array<const Rules*, kDialects.size()> kRules{&sqlite::rules(), &postgres::rules(),
                                                                 &mysql::rules()};
  return *kRules.at(static_cast<std::size_t>(dialect));
}

Table physical_form(Dialect dialect, const LogicalTable& table) {
  return rules_of(dialect).physical_form(table);
}

Script render(Dialect dialect, const Changes& changes, const Schema& schema, RenderOptions options) {
  if (std::ranges::none_of(changes, leaves_values_merged))
    return render_in(dialect, changes, schema, options);
  Changes moving = changes;
  std::vector<Hazard> hazards;
  for (Change& change : moving) {
    if (!leaves_values_merged(change)) continue;
    append(hazards, hazards_of(change));
    std::erase_if(std::get<AlterColumn>(change).renamed_values, stays);
  }
  Script script = render_in(dialect, moving, schema, options);
  if (!script.statements.empty()) append(script.statements.front().hazards, std::move(hazards));
  return script;
}

ObjectStatements render_objects(Dialect dialect, const Schema& schema, const Schema& existing) {
  ObjectStatements statements;
  for (const auto& [name, values] : schema.enums) {
    if (existing.enums.contains(name) || columns_using(schema, name) > 0) continue;
    statements.before_tables.push_back({postgres::create_enum(name, values)});
  }
  std::vector<std::string> later;
  later.reserve(schema.tables.size());
  for (const auto& [name, table] : schema.tables) later.push_back(name);
  for (const Object& object : schema.objects) {
    const auto is_it = [&](const Object& each) {
      return each.kind == object.kind && each.name == object.name;
    };
    if (std::ranges::any_of(existing.objects, is_it)) continue;
    const bool first = precedes_tables(dialect, object, later);
    (first ? statements.before_tables : statements.after_tables).push_back({object.definition});
    if (!first) later.push_back(object.name);
  }
  return statements;
}

std::vector<Statement> render_schema(Dialect dialect, const Schema& schema) {
  std::vector<Statement> statements;
  statements.reserve(schema.enums.size());
  for (const auto& [name, values] : schema.enums) statements.push_back({postgres::create_enum(name, values)});
  auto [before_tables, after_tables] = render_objects(dialect, schema, {.enums = schema.enums});
  append(statements, std::move(before_tables));
  append(statements,
         render(dialect, create_tables(dialect, schema), Schema{.enums = schema.enums}).statements);
  append(statements, std::move(after_tables));
  return statements;
}

std::string type_sql(Dialect dialect, const ColumnType& type) { return rules_of(dialect).type_sql(type); }

}  // namespace varve
