#include "engine/rules/rules.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "engine/common/creation.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "engine/sqlite/render/sqlite.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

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
  std::set<ObjectId> made;
  for (const Object& object : existing.objects) made.insert(object.id());
  std::set<ObjectId> after_tables;
  for (const Object& object : with_dependants(schema.objects, needs_a_table))
    after_tables.insert(object.id());

  Schema first{.enums = schema.enums};
  std::erase_if(first.enums, [&](const auto& type) {
    return existing.enums.contains(type.first) || columns_using(schema, type.first) > 0;
  });
  Schema last;
  for (const Object& object : schema.objects) {
    const bool is_early = object.kind < ObjectKind::table && !after_tables.contains(object.id());
    if (!made.contains(object.id())) (is_early ? first : last).objects.push_back(object);
  }
  return {render_schema(dialect, first), render_schema(dialect, last)};
}

std::vector<Statement> render_schema(Dialect dialect, const Schema& schema) {
  std::vector<Statement> statements;
  if (dialect == Dialect::postgres) statements = postgres::preamble(schema);
  append(statements, render(dialect, creation_of(dialect, schema), Schema{.enums = schema.enums}).statements);
  return statements;
}

std::string type_sql(Dialect dialect, const ColumnType& type) { return rules_of(dialect).type_sql(type); }

}  // namespace varve
