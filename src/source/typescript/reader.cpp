#include "source/typescript/reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace varve::models {

Place place_of(const Site& site) {
  const std::size_t begin = site.module->syntax.offset_of(*site.node);
  return {site.module->syntax.path(), static_cast<std::uint32_t>(begin),
          static_cast<std::uint32_t>(begin + site.node->text.size())};
}

void too_many_columns(const Site& site) {
  fail(site, {.code = "too-many-columns",
              .message = fmt::format("this gives a table more than {} columns", kMostColumns),
              .hint = "the engines do not allow that many: split the model"});
}

void wrong_value(const Value& value, std::string_view what, std::string_view expected) {
  fail(value.site, {.code = "wrong-value",
                    .message = fmt::format("`{}` must be {}, not {}", what, expected, value.description()),
                    .hint = fmt::format("write {}, or a constant that holds one", expected)});
}

Value Reader::get_either(const Value& value, std::string_view key, std::string_view fallback) {
  Value first = get(value, key);
  return first.is_nullish() ? get(value, fallback) : first;
}

std::string Reader::text(const Value& value, std::string_view what) {
  if (const auto* text = value.as<std::string>()) return *text;
  if (!value.is_nullish()) wrong_value(value, what, "a string");
  return "";
}

const Items& Reader::list(const Value& value, std::string_view what) {
  static const Items none;
  if (const Items* items = value.items()) return *items;
  if (value.truthy()) wrong_value(value, what, "an array");
  return none;
}

const Properties& Reader::members(const Value& value, std::string_view what) {
  static const Properties none;
  if (const Properties* properties = value.properties()) return *properties;
  if (value.truthy() && (value.items() == nullptr || !value.items()->empty()))
    wrong_value(value, what, "an object");
  return none;
}

std::vector<std::string> Reader::texts(const Value& value, std::string_view what) {
  std::vector<std::string> all;
  for (Thunk* item : list(value, what)) all.push_back(force(item).to_text());
  return all;
}

std::string Reader::required_text_at(const Value& object, std::string_view key) {
  std::string found = text_at(object, key);
  if (!found.empty()) return found;
  fail(object.site, {.code = "missing-key",
                     .message = fmt::format("this has no `{}`", key),
                     .hint = fmt::format("add `{}: '...'`", key)});
}

std::string Reader::sql_at(const Value& object, std::string_view key) {
  const Value sql = get(object, key);
  if (sql.properties() == nullptr) return std::string(trim(text(sql, key)));
  return std::string(trim(required_text_at(sql, name_of(dialect_))));
}

std::string Reader::action_at(const Value& object, std::string_view key) {
  const Value value = get(object, key);
  std::string action = text(value, key);
  const std::initializer_list<std::string_view> known{"",         "cascade",  "set null", "set default",
                                                      "restrict", "no action"};
  if (contains(known, lower(action))) return action;
  fail(value.site, {.code = "unknown-action",
                    .message = fmt::format("`{}` is not something that a foreign key can do", action),
                    .hint = "use 'cascade', 'set null', 'restrict' or 'no action'"});
}

void Reader::spend_on(const std::vector<std::string>& values) {
  for (const std::string& value : values) evaluator_.spend(1 + (value.size() / kBytesPerStep));
}

void Reader::record(const Error& error) {
  for (const Diagnostic& each : error.diagnostics()) {
    if (!contains(model_.diagnostics, each)) model_.diagnostics.push_back(each);
  }
  ++errors_;
}

void Reader::warn(const Site& site, Diagnostic warning) {
  if (++warnings_ > kMostDiagnostics) return;
  warning.location = site.location();
  model_.diagnostics.push_back(as_warning(std::move(warning)));
}

void Reader::warn_if_present(const Value& object, std::string_view key, std::string_view hint) {
  if (const Property* property = object.property(key)) {
    warn(property->site, {.code = "ignored-key",
                          .message = fmt::format("`{}` has no effect on the schema here", key),
                          .hint = std::string(hint)});
  }
}

void Reader::warn_of_slips(const Value& object, std::initializer_list<std::string_view> meaningful,
                           std::initializer_list<std::string_view> inert) {
  if (object.properties() == nullptr) return;
  evaluator_.spend(object.properties()->size());
  for (const Property& property : *object.properties()) {
    if (contains(meaningful, property.key) || contains(inert, property.key)) continue;
    const std::optional<std::string> meant = closest(property.key, {meaningful.begin(), meaningful.end()});
    if (meant && object.property(*meant) == nullptr) {
      warn_if_present(object, property.key, fmt::format("did you mean `{}`?", *meant));
    }
  }
}

void Reader::add_column(PlanColumn column, const Site& site) {
  if (column.name.empty()) {
    fail(site,
         {.code = "wrong-value", .message = "a column's name cannot be empty", .hint = "give it a name"});
  }
  if (has_column(column.name)) {
    fail(site,
         {.code = "duplicate-column",
          .message = fmt::format("`{}` already has a column `{}`", model_.table.name, column.name),
          .hint = "names that differ only in camel or snake case give the same column: use one spelling, "
                  "in `primaryKey` too"});
  }
  if (model_.table.columns.size() >= kMostColumns) too_many_columns(site);
  note_origin(column.name, site);
  model_.table.columns.push_back(std::move(column));
}

bool Reader::has_column(std::string_view name) const {
  return find_named(model_.table.columns, name) != nullptr;
}

void Reader::note_origin(const std::string& name, const Site& site) {
  if (site.module->syntax.path() == model_.origin.file)
    model_.origin.members.push_back({name, site.node->line});
}

}  // namespace varve::models
