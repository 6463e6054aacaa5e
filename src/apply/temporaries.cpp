#include "apply/temporaries.hpp"

#include <fmt/core.h>

#include "sql/effects.hpp"
#include "sql/expression.hpp"

namespace varve {

void TemporaryObjects::recall(std::string_view sql) {
  for (const Effect& effect : effects_of(executor_.db().dialect(), sql).changes) {
    if (effect.kind == Effect::Kind::column || effect.kind == Effect::Kind::index) continue;
    if (effect.verb == Effect::Verb::create && effect.temporary)
      objects_[effect.name] = effect.kind == Effect::Kind::trigger;
    if (effect.verb == Effect::Verb::drop) objects_.erase(effect.name);
    if (effect.verb == Effect::Verb::rename && objects_.erase(effect.name) > 0) objects_[effect.new_name];
  }
}

void TemporaryObjects::find_lost(const std::vector<std::string>& more) {
  for (const std::string& name : more) objects_.try_emplace(name);
  std::erase_if(objects_, [this](const auto& object) { return executor_.has_temporary(object.first); });
}

void TemporaryObjects::require_for(std::string_view sql) {
  if (objects_.empty()) return;
  const Dialect dialect = executor_.db().dialect();
  const Effects effects = effects_of(dialect, sql);
  for (const Effect& effect : effects.changes) {
    // It is made again, or the engine will find no temporary one to drop and so drop nothing.
    if (effect.temporary && effect.verb != Effect::Verb::alter) objects_.erase(effect.name);
  }
  const bool may_quote_code = effects.runs_code || effects.action == Effects::Action::setting;
  for (const auto& [name, acts_unnamed] : objects_) {
    const bool needed = mentions_table(dialect, sql, name) || (acts_unnamed && effects.changes_data()) ||
                        (may_quote_code && mentions_table(dialect, strings_in(dialect, sql), name));
    if (!needed) continue;
    throw Error(
        {.code = "temporary-lost",
         .message = fmt::format("this statement needs the temporary `{}`, which ended with the attempt "
                                "that ran the file's first part",
                                name),
         .hint = "add statements just above this one that make it again, or take this one out"});
  }
}

}  // namespace varve
