#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/columns.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

std::string required_sql(Reader& reader, const Value& object) {
  std::string sql = reader.sql_at(object, "expression");
  if (!sql.empty()) return sql;
  fail(object.site,
       {.code = "missing-key", .message = "this has no `expression`", .hint = "add `expression: 'SQL'`"});
}

/// An unknown key of an index or a check gets a warning, since the database would not get what it asks for.
void warn_of_other_keys(Reader& reader, const Value& object, const std::vector<std::string>& known) {
  for (const Property& property : *object.properties()) {
    if (contains(known, property.key)) continue;
    const std::optional<std::string> meant = closest(property.key.substr(0, 100), known);
    reader.warn_if_present(
        object, property.key,
        meant ? fmt::format("did you mean `{}`?", *meant)
              : fmt::format("only {} count here; anything more takes a hand-written migration (`varve new`)",
                            join(known, ", ", [](const std::string& key) { return "`" + key + "`"; })));
  }
}

IndexPart read_part(Reader& reader, const Value& part, bool columns_known) {
  if (part.properties() != nullptr) {
    warn_of_other_keys(reader, part, {"expression"});
    return {.expression = required_sql(reader, part)};
  }
  if (part.as<std::string>() == nullptr) wrong_value(part, "columns", "a list of names");
  std::string column = snake(part.to_text());
  if (columns_known && !reader.has_column(column))
    fail(part.site, unknown_column(reader.model().table, column));
  return {.column = std::move(column)};
}

void read_index(Reader& reader, const Value& declared, bool columns_known) {
  if (declared.properties() == nullptr) wrong_value(declared, "indexes", "a list of `{ name, columns }`");
  warn_of_other_keys(reader, declared, {"name", "columns", "unique", "where"});
  Index index{.name = reader.required_text_at(declared, "name"),
              .unique = reader.get(declared, "unique").truthy(),
              .where = reader.sql_at(declared, "where")};
  const Items& parts = Reader::list(reader.get(declared, "columns"), "columns");
  if (parts.empty()) {
    fail(declared.site, {.code = "missing-key",
                         .message = fmt::format("the index `{}` has no columns", index.name),
                         .hint = "add `columns: ['...']`"});
  }
  for (Thunk* part : parts) {
    reader.attempt([&] { index.parts.push_back(read_part(reader, reader.force(part), columns_known)); });
  }
  reader.note_origin(index.name, declared.site);
  reader.model().table.indexes.push_back(std::move(index));
}

void read_check(Reader& reader, const Value& declared) {
  if (declared.properties() == nullptr) wrong_value(declared, "checks", "a list of `{ name, expression }`");
  warn_of_other_keys(reader, declared, {"name", "expression"});
  Check check{.name = reader.required_text_at(declared, "name"),
              .expression = required_sql(reader, declared)};
  reader.note_origin(check.name, declared.site);
  reader.model().table.checks.push_back(std::move(check));
}

void add_unique_indexes(Model& model) {
  PlanTable& table = model.table;
  for (const PlanColumn& column : table.columns) {
    if (!column.is_unique || (column.is_primary_key && table.composite_key.empty())) continue;
    table.indexes.push_back(
        plain_index(fmt::format("{}_{}_unique", table.name, column.name), {column.name}, true));
    if (const Origin::Member* own = find_named(model.origin.members, column.name)) {
      model.origin.members.push_back({table.indexes.back().name, own->line});
    }
  }
}

}  // namespace

const Items& limited_list(const Value& declared, std::string_view what) {
  const Items& items = Reader::list(declared, what);
  if (items.size() <= kMostIndexes) return items;
  fail(declared.site, {.code = "too-large",
                       .message = fmt::format("this gives a table more than {} {}", kMostIndexes, what),
                       .hint = "each one slows every write: keep those that are needed"});
}

Diagnostic unknown_column(const PlanTable& table, const std::string& column) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const PlanColumn& each : table.columns) names.push_back(each.name);
  const std::optional<std::string> meant = closest(column.substr(0, 100), names);
  return {.code = "unknown-column",
          .message = fmt::format("`{}` has no column `{}`", table.name, column),
          .hint = meant ? fmt::format("did you mean `{}`?", *meant) : "its columns are " + join(names, ", ")};
}

void read_constraints(Reader& reader, const Value& definition, bool columns_known) {
  reader.attempt([&] {
    for (Thunk* index : limited_list(reader.get(definition, "indexes"), "indexes")) {
      reader.attempt([&] { read_index(reader, reader.force(index), columns_known); });
    }
  });
  add_unique_indexes(reader.model());
  for (Thunk* check : limited_list(reader.get(definition, "checks"), "checks")) {
    reader.attempt([&] { read_check(reader, reader.force(check)); });
  }
}

}  // namespace varve::models
