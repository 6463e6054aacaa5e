#include "source/typescript/pull/model_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/pull/attribute_text.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

bool has_attribute(const Column& column) {
  return column.generated.empty() && !attribute_key(column.name).empty();
}

std::string english_singular(std::string_view word) {
  if (word.ends_with("ies")) return std::string(word.substr(0, word.size() - 3)) + "y";
  for (const std::string_view ending : {"sses", "tuses", "xes", "ches", "shes"}) {
    if (word.ends_with(ending)) return std::string(word.substr(0, word.size() - 2));
  }
  return word.ends_with("ss") || word.ends_with("us") || word.ends_with("is") ? std::string(word)
                                                                              : models::singular(word);
}

std::string list_of(std::string_view key, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("  {}: [\n    {},\n  ],\n", key, join(items, ",\n    "));
}

class ModelWriter {
 public:
  ModelWriter(Dialect dialect, const Table& table) : dialect_(dialect), table_(table) {}

  [[nodiscard]] std::string write(const std::string& name) const {
    std::string text =
        fmt::format("  name: {},\n  table: {},\n", script_string(name), script_string(table_.name));
    if (key().size() > 1) text += fmt::format("  primaryKey: [{}],\n", join(key(), ", ", script_string));
    if (key().size() == 1 && key().front() != "id")
      text += fmt::format("  primaryKey: {},\n", script_string(key().front()));
    if (has_timestamps()) text += "  traits: { useTimestamps: true },\n";
    text += list_of("indexes", indexes()) + list_of("checks", checks());
    return fmt::format("export default defineModel({{\n{}\n  attributes: {{\n{}  }},\n}})\n", text,
                       attributes());
  }

 private:
  [[nodiscard]] const std::vector<std::string>& key() const { return table_.primary_key.columns; }

  [[nodiscard]] bool has_timestamps() const {
    const Column* created = find_named(table_.columns, "created_at");
    const Column* updated = find_named(table_.columns, "updated_at");
    const ColumnType time{.kind =
                              capabilities_of(dialect_).type_affinity ? TypeKind::text : TypeKind::datetime};
    return created != nullptr && updated != nullptr && created->type == time && !created->nullable &&
           defaults_to_utc_now(dialect_, *created) && *updated == Column{.name = "updated_at", .type = time};
  }

  /// Whether the model has this column without an attribute for it.
  [[nodiscard]] bool is_implied(const Column& column) const {
    if (column.name == "created_at" || column.name == "updated_at") return has_timestamps();
    const TypeKind counter = capabilities_of(dialect_).type_affinity ? TypeKind::integer : TypeKind::bigint;
    return column.name == "id" && key() == std::vector{column.name} && column.type.kind == counter;
  }

  /// Whether `unique: true` on its column says all there is to say about an index.
  [[nodiscard]] bool is_unique_mark(const Index& index) const {
    if (!index.unique || index.parts.size() != 1 || !index.where.empty() || !can_state(index)) return false;
    const Column* column = find_named(table_.columns, index.parts.front().column);
    return column != nullptr && !is_implied(*column) && key() != std::vector{column->name} &&
           (index.constraint || index.name == column->name ||
            index.name == fmt::format("{}_{}_unique", table_.name, column->name));
  }

  [[nodiscard]] bool can_state(const Index& index) const {
    const auto is_missed = [&](const Column& column) {
      return !has_attribute(column) && reads(dialect_, index, column.name);
    };
    return index.method.empty() && index.extra.empty() && std::ranges::none_of(table_.columns, is_missed) &&
           std::ranges::all_of(index.parts, [](const IndexPart& part) { return part.extra.empty(); });
  }

  /// The table's name is put in front again when the model is read.
  [[nodiscard]] std::string declared_name(const std::string& physical) const {
    const std::string prefix = table_.name + "_";
    const std::string rest = physical.starts_with(prefix) ? physical.substr(prefix.size()) : "";
    return script_string(rest.empty() || rest.starts_with(prefix) ? physical : rest);
  }

  [[nodiscard]] std::vector<std::string> indexes() const {
    const auto part_text = [](const IndexPart& part) {
      return part.column.empty() ? fmt::format("{{ expression: {} }}", script_string(part.expression))
                                 : script_string(part.column);
    };
    std::vector<std::string> lines;
    for (const Index& index : table_.indexes) {
      if (!can_state(index) || is_unique_mark(index)) continue;
      const std::string name = index.name.empty() ? join(columns_of(index), "_") + "_unique" : index.name;
      lines.push_back(fmt::format("{{ name: {}, columns: [{}]{}{} }}", declared_name(name),
                                  join(index.parts, ", ", part_text), index.unique ? ", unique: true" : "",
                                  index.where.empty() ? "" : ", where: " + script_string(index.where)));
    }
    return lines;
  }

  [[nodiscard]] std::vector<std::string> checks() const {
    std::vector<std::string> lines;
    for (const Check& check : table_.checks) {
      const auto is_missed = [&](const Column& column) {
        return !has_attribute(column) && mentions(dialect_, check.expression, column.name);
      };
      if (std::ranges::any_of(table_.columns, is_missed)) continue;
      const std::string name = check.name.empty() ? fmt::format("check_{}", lines.size() + 1) : check.name;
      lines.push_back(fmt::format("{{ name: {}, expression: {} }}", declared_name(name),
                                  script_string(check.expression)));
    }
    return lines;
  }

  [[nodiscard]] std::string attributes() const {
    std::string text;
    for (const Column& column : table_.columns) {
      if (!has_attribute(column) || is_implied(column)) continue;
      // `primaryKey` must spell its attribute exactly, and other models take that for the column's name.
      const std::string name = contains(key(), column.name) ? column.name : attribute_key(column.name);
      const bool bare = std::ranges::all_of(name, is_word_character) && !is_digit(name.front());
      const bool unique = std::ranges::any_of(table_.indexes, [&](const Index& index) {
        return is_unique_mark(index) && index.parts.front().column == column.name;
      });
      text += fmt::format("    {}: {},\n", bare ? name : script_string(name),
                          attribute_text(dialect_, table_, column, unique));
    }
    return text;
  }

  Dialect dialect_;
  const Table& table_;
};

}  // namespace

std::string why_no_model(const Table& table) {
  if (!table.schema.empty()) return "it is in another schema";
  if (!table.lineage.bound.empty()) return "it is a partition";
  if (table.primary_key.columns.empty()) return "it has no primary key";
  for (const Column& column : table.columns) {
    if (contains(table.primary_key.columns, column.name) && !has_attribute(column)) {
      return fmt::format("no attribute gives its key column the name {}", column.name);
    }
  }
  return "";
}

std::string name_model(const std::string& table, std::set<std::string>& taken) {
  std::string words = english_singular(table);
  std::ranges::replace_if(words, [](char c) { return !is_word_character(c); }, '_');
  std::string stem = replace_all(models::pascal(words), "_", "");
  if (stem.empty() || is_digit(stem.front())) stem.insert(0, "Table");
  std::string name = stem;
  for (int number = 2; !taken.insert(lower(name)).second; ++number) name = stem + std::to_string(number);
  return name;
}

std::string model_text(Dialect dialect, const std::string& name, const Table& table) {
  return ModelWriter(dialect, table).write(name);
}

}  // namespace varve
