#include "source/typescript/settings.hpp"

#include <utility>

#include "source/typescript/evaluator.hpp"

namespace varve {
namespace {

using models::Evaluator;
using models::Value;

Setting::Kind kind_of(const Value& value) {
  if (value.as<bool>() != nullptr) return Setting::Kind::boolean;
  return value.as<std::string>() != nullptr ? Setting::Kind::text : Setting::Kind::other;
}

Setting to_setting(Evaluator& evaluator, const Value& value) {
  Setting setting{.kind = kind_of(value), .truthy = value.truthy(), .location = value.site.location()};
  if (value.is_primitive()) setting.text = value.to_text();
  if (const models::Items* items = value.items()) {
    for (models::Thunk* item : *items) setting.items.push_back(evaluator.force(*item).to_text());
  }
  return setting;
}

}  // namespace

std::optional<Setting> read_setting(const ReadSource& read, const std::string& file,
                                    const std::vector<std::string>& keys, const ReadVariable& variable) {
  models::ModuleLoader loader(read);
  const models::Module* module = loader.load(file).module.get();
  if (module == nullptr) return std::nullopt;
  Evaluator evaluator(*module, loader, variable);
  const std::optional<Value> exported = evaluator.default_export();
  if (!exported) module->syntax.refuse_flaws(module->syntax.root());
  Value value = exported.value_or(Value{});
  for (const std::string& key : keys) value = evaluator.get(value, key);
  return value.is_nullish() ? std::nullopt : std::optional(to_setting(evaluator, value));
}

}  // namespace varve
