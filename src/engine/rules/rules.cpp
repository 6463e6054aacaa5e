#include "engine/rules/rules.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "engine/sqlite/render/sqlite.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

std::vector<Hazard> triggers_fired_by_backfills(Dialect dialect, const Changes& changes,
                                                const Schema& schema) {
  std::vector<Hazard> hazards;
  for (const Change& change : changes) {
    if (backfill_of(change).empty()) continue;
    for (const Object* trigger : triggers_on_update(dialect, schema, table_of(change))) {
      hazards.push_back({HazardKind::rewrites, trigger->table,
                         "the backfill fires the " + trigger->title() + " for each row"});
    }
  }
  return hazards;
}

Script render_in(Dialect dialect, const Changes& changes, const Schema& schema, RenderOptions options) {
  Script script = rules_of(dialect).render(changes, working_copy(schema, changes), options);
  // A rebuild copies the rows before it makes the triggers again.
  if (!script.statements.empty() && script.rebuilds.empty())
    append(script.statements.front().hazards, triggers_fired_by_backfills(dialect, changes, schema));
  return script;
}

/// See `renamed_back` in schema/change.cpp: such an entry is a hazard, and needs no SQL.
bool stays(const std::pair<const std::string, std::string>& move) { return move.first == move.second; }

bool leaves_values_merged(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && std::ranges::any_of(alter->renamed_values, stays);
}

}  // namespace

const Rules& rules_of(Dialect dialect) {
  static constexpr std::array<const Rules*, kDialects.size()> kAll{&sqlite::kRules, &postgres::kRules,
                                                                   &mysql::kRules};
  return *kAll.at(static_cast<std::size_t>(dialect));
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

std::vector<const Object*> triggers_on_update(Dialect dialect, const Schema& schema,
                                              const std::string& table) {
  std::vector<const Object*> triggers;
  for (const Object& object : schema.objects) {
    if (object.kind == ObjectKind::trigger && object.table == table &&
        mentions_table(dialect, Cursor(dialect, object.definition).skip_to({"ON"}), "UPDATE"))
      triggers.push_back(&object);
  }
  return triggers;
}

Splitter make_splitter(Dialect dialect, Splitter::Visit visit) {
  return {dialect, rules_of(dialect).splitting_rules(), std::move(visit)};
}

}  // namespace varve
