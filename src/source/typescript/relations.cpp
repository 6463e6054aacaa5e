#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/columns.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

struct Parent {
  Link link;
  Site site;
};

void warn_ignored(Reader& reader, const Site& site, std::string message, std::string hint) {
  reader.warn(site, {.code = "ignored-relation", .message = std::move(message), .hint = std::move(hint)});
}

std::optional<Parent> read_parent(Reader& reader, const Value& entry) {
  const Value model = entry.properties() != nullptr ? reader.get(entry, "model") : entry;
  const auto* name = model.as<std::string>();
  if (name == nullptr || name->empty()) {
    warn_ignored(reader, entry.site, "this `belongsTo` entry names no model, and is ignored",
                 "write 'Name', or `{ model: 'Name' }`");
    return std::nullopt;
  }
  reader.warn_of_slips(entry, {"model", "foreignKey", "onDelete"}, {"relationName", "onUpdate"});
  reader.warn_if_present(entry, "onUpdate",
                         "declare the column as an attribute with `foreignKey: { table, onUpdate }`");
  const std::string column = reader.text_at(entry, "foreignKey");
  return Parent{{.column = column.empty() ? snake(*name) + "_id" : column,
                 .model = *name,
                 .on_delete = reader.action_at(entry, "onDelete"),
                 .declared = true,
                 .place = place_of(model.site)},
                entry.site};
}

std::vector<Parent> read_parents(Reader& reader, const Value& definition) {
  const Value declared = reader.get(definition, "belongsTo");
  Items entries;
  if (const Items* items = declared.items()) {
    entries = *items;
  } else if (const Properties* properties = declared.properties()) {
    for (const Property& property : *properties) entries.push_back(property.value);
  } else if (declared.truthy()) {
    warn_ignored(reader, declared.site, "`belongsTo` is ignored unless it is a list",
                 "write `belongsTo: ['Name']`");
  }
  if (entries.size() > kMostColumns) too_many_columns(declared.site);
  std::vector<Parent> parents;
  for (Thunk* entry : entries) {
    reader.attempt([&] {
      if (auto parent = read_parent(reader, reader.force(entry))) parents.push_back(std::move(*parent));
    });
  }
  return parents;
}

/// Why Stacks gives this attribute's column no foreign key whatever is declared, or nothing.
std::string why_never_a_key(const Reader& reader, std::string_view column) {
  if (!column.ends_with("_id")) return "its name does not end in `_id`";
  const std::string type_column = std::string(column.substr(0, column.size() - 2)) + "type";
  return reader.has_column(type_column) ? fmt::format("`{}` makes it polymorphic", type_column) : "";
}

void read_stated_key(Reader& reader, const Value& key, PlanColumn& column) {
  reader.warn_of_slips(key, {"table", "column", "onDelete", "onUpdate", "nullable"});
  const std::string target = reader.text_at(key, "column");
  column.references = Reference{.table = reader.required_text_at(key, "table"),
                                .column = target.empty() ? "id" : target,
                                .on_delete = reader.action_at(key, "onDelete"),
                                .on_update = reader.action_at(key, "onUpdate")};
  const Value nullable = reader.get(key, "nullable");
  if (!nullable.is_nullish() && !column.is_primary_key) column.is_nullable = nullable.truthy();
}

void link_attribute(Reader& reader, const Property& attribute, PlanColumn& column,
                    const std::vector<Parent>& parents) {
  const Value attribute_value = reader.force(attribute.value);
  if (attribute_value.properties() == nullptr) return;
  const Value key = reader.get(attribute_value, "foreignKey");
  if (key.as<bool>() != nullptr && !key.truthy()) return;
  const bool has_parent = find_where(parents, [&column](const Parent& each) {
                            return each.link.column == column.name;
                          }) != nullptr;
  if (const std::string reason = why_never_a_key(reader, column.name); !reason.empty()) {
    if (key.properties() == nullptr && !has_parent) return;
    warn_ignored(reader, attribute.site,
                 fmt::format("`{}` gets no foreign key, because {}", column.name, reason),
                 "rename the attribute, or say `foreignKey: false` if none is wanted");
  } else if (key.properties() != nullptr) {
    read_stated_key(reader, key, column);
  } else if (parents.empty()) {
    const std::string model = pascal(std::string_view(column.name).substr(0, column.name.size() - 3));
    reader.model().links.push_back(
        {.column = column.name, .model = model, .place = place_of(attribute.site)});
  } else {
    for (const Parent& parent : parents) {
      if (parent.link.column == column.name) reader.model().links.push_back(parent.link);
    }
  }
}

void add_parent_column(Reader& reader, const Parent& parent) {
  const std::string& name = parent.link.column;
  if (reader.has_column(name)) return;
  if (reader.has_column(snake(name))) {
    reader.warn(parent.site,
                {.code = "twin-column",
                 .message = fmt::format("this adds a column `{}` beside `{}`", name, snake(name)),
                 .hint = fmt::format("`foreignKey` is taken as written: say '{}'", snake(name))});
  }
  reader.add_column({.name = name, .type = TypeKind::bigint}, parent.site);
  reader.model().links.push_back(parent.link);
}

PlanColumn read_pivot_column(Reader& reader, const Property& declared) {
  const Value options = reader.force(declared.value);
  reader.warn_if_present(options, "validation",
                         "a pivot column's type comes from its name; make the pivot a model");
  const Value initial = reader.get(options, "default");
  const Value nullable = reader.get(options, "nullable");
  return {.name = declared.key,
          .type = type_by_name(declared.key).value_or(TypeKind::string),
          .is_nullable = nullable.as<bool>() != nullptr && nullable.truthy(),
          .has_default = !initial.is_undefined(),
          .default_value = initial.as<Null>() != nullptr ? Literal{.value = "null"} : literal_of(initial)};
}

void read_pivot(Reader& reader, const Property& relation) {
  const Value entry = reader.force(relation.value);
  if (entry.properties() == nullptr || reader.get(entry, "through").truthy()) return;
  const Value options = reader.get(entry, "pivot");
  const Value columns = reader.get(options, "columns");
  const Value uniques = reader.get(options, "uniques");
  const bool timestamps = reader.get(options, "timestamps").truthy();
  if (!columns.truthy() && !uniques.truthy() && !timestamps) return;

  Pivot pivot{.related_model = reader.required_text_at(entry, "model"),
              .table = reader.text_at(entry, "table"),
              .foreign_key = reader.text_at(entry, "foreignKey"),
              .related_key = reader.text_at(entry, "relatedKey"),
              .timestamps = timestamps,
              .place = place_of(relation.site)};
  if (Reader::members(columns, "columns").size() > kMostColumns) too_many_columns(columns.site);
  for (const Property& column : Reader::members(columns, "columns")) {
    pivot.columns.push_back(read_pivot_column(reader, column));
  }
  for (Thunk* unique : limited_list(uniques, "uniques")) {
    pivot.uniques.push_back(reader.texts(reader.force(unique), "uniques"));
  }
  reader.model().pivots.push_back(std::move(pivot));
}

}  // namespace

void read_foreign_keys(Reader& reader, const Value& definition) {
  const std::vector<Parent> parents = read_parents(reader, definition);
  for (const Property& attribute : Reader::members(reader.get(definition, "attributes"), "attributes")) {
    PlanColumn* column = find_named(reader.model().table.columns, snake(attribute.key));
    if (column == nullptr) break;  // The attribute's own error has been reported.
    reader.attempt([&] { link_attribute(reader, attribute, *column, parents); });
  }
  for (const Parent& parent : parents) add_parent_column(reader, parent);
}

void read_pivots(Reader& reader, const Value& definition) {
  const Properties* relations = reader.get(definition, "belongsToMany").properties();
  if (relations == nullptr) return;
  for (const Property& relation : *relations) reader.attempt([&] { read_pivot(reader, relation); });
}

}  // namespace varve::models
