#include "engine/rules/reach.hpp"

#include <algorithm>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {
namespace {

bool change_may_harm(const Capabilities& engine, const Change& change) {
  return std::visit(Overloaded{
                        [&](const RenameTable&) { return !engine.renames_reach_triggers; },
                        [&](const RenameColumn&) { return !engine.renames_reach_triggers; },
                        [&](const RenameMember&) { return !engine.alters_constraints; },
                        [&](const AddColumn& c) { return engine.restates_columns && !c.backfill.empty(); },
                        [&](const FillColumn&) { return engine.restates_columns; },
                        [](const ChangeObject& c) { return c.before.has_value(); },
                        [](const AlterColumn&) { return true; },
                        [](const AlterTable&) { return true; },
                        [](const CarryRows&) { return true; },
                        [](const DropTable&) { return true; },
                        [](const DropColumn&) { return true; },
                        [](const DropPrimaryKey&) { return true; },
                        [](const DropIndex&) { return true; },
                        [](const DropForeignKey&) { return true; },
                        [](const DropCheck&) { return true; },
                        [](const CreateTable&) { return false; },
                        [](const AddPrimaryKey&) { return false; },
                        [](const AddIndex&) { return false; },
                        [](const AddForeignKey&) { return false; },
                        [](const AddCheck&) { return false; },
                    },
                    change);
}

}  // namespace

bool may_harm(Dialect dialect, const Changes& changes, const std::vector<Rebuild>& rebuilds) {
  return !rebuilds.empty() || std::ranges::any_of(changes, [&](const Change& change) {
    return change_may_harm(capabilities_of(dialect), change);
  });
}

bool reaches_other_tables(const Change& change) {
  if (const auto* alter = std::get_if<AlterColumn>(&change))
    return converts_values(*alter) || alter->before.default_sql != alter->after.default_sql;
  if (const auto* drop = std::get_if<DropIndex>(&change)) return drop->index.unique;
  return is_one_of<DropTable, DropColumn, DropPrimaryKey>(change);
}

}  // namespace varve
