#include "author/rolling_tables.hpp"

#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/compare.hpp"
#include "diff/hints.hpp"
#include "diff/rolling_plan.hpp"
#include "diff/twins.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

void require_only_renames(const Stages& stages) {
  Hints hints;
  for (const Change& change : joined(stages.at_once())) {
    if (is_one_of<RenameTable>(change)) hints.add(change);
  }
  for (const auto& [to, from] : hints.tables_renamed_from) {
    if (stages.now().tables.contains(to))
      refuse_rolling(from, "the two releases would mean different tables by one name");
  }
  Schema after = renamed(stages.dialect(), hints, stages.now());
  after.objects = stages.target().objects;
  after.enums = stages.target().enums;
  if (differences(after, stages.target(), {stages.dialect(), Strictness::structure}).empty()) return;
  refuse_rolling(hints.tables_renamed_from.begin()->second,
                 "a view stands in for its new name, and cannot follow the other changes",
                 "rename the table in a release of its own");
}

}  // namespace

void roll_table_renames(Stages& stages) {
  require_only_renames(stages);
  const RollingRules& rules = *rules_of(stages.dialect()).rolling();
  std::vector<Changes> later;
  for (const Changes& file : stages.at_once()) {
    Changes& changes = later.emplace_back();
    for (const Change& change : file) {
      if (const auto* rename = std::get_if<RenameTable>(&change)) {
        const std::vector<Object> alias =
            stages.objects_made_by(rules.create_alias(stages.now().tables.at(rename->from), *rename));
        stages.write(creation_of(alias));
        append(changes, removal_of(alias));
      }
      changes.push_back(change);
    }
  }
  stages.drafter().pass_deploy();
  for (const Changes& changes : later) stages.write_proven(changes);
  stages.reach(stages.target());
}

}  // namespace varve
