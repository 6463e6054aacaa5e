#include "schema/schema.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace varve {
namespace {

constexpr auto kTypeNames =
    std::to_array<std::string_view>({"string", "text", "boolean", "integer", "bigint", "float", "double",
                                     "decimal", "date", "datetime", "timestamptz", "json", "enum", "other"});
static_assert(kTypeNames.size() == static_cast<std::size_t>(TypeKind::other) + 1);

}  // namespace

std::string_view name_of(TypeKind kind) { return kTypeNames.at(static_cast<std::size_t>(kind)); }

std::optional<TypeKind> parse_type_kind(std::string_view name) {
  const auto kind = static_cast<TypeKind>(std::ranges::find(kTypeNames, name) - kTypeNames.begin());
  return kind < TypeKind::other ? std::optional(kind) : std::nullopt;
}

void add_table(Schema& schema, Table table) {
  for (const Column& column : table.columns) {
    if (column.type.kind == TypeKind::enumeration && !column.type.name.empty())
      schema.enums[column.type.name] = column.type.values;
  }
  Table& slot = schema.tables[table.name];
  slot = std::move(table);
}

Index plain_index(std::string name, const std::vector<std::string>& columns, bool unique) {
  Index index{.name = std::move(name), .unique = unique};
  for (const std::string& column : columns) index.parts.push_back({.column = column});
  return index;
}

bool has_counter(const Column& column) {
  return column.auto_increment || column.extra.starts_with("GENERATED ALWAYS AS IDENTITY");
}

bool are_identical(const Column& a, const Column& b) {
  return a == b && a.says_not_null.value == b.says_not_null.value &&
         a.type.display_width.value == b.type.display_width.value;
}

std::vector<Index> all_indexes_of(const Table& table) {
  std::vector<Index> indexes = table.indexes;
  if (!table.primary_key.columns.empty())
    indexes.emplace_back(plain_index(table.primary_key.name, table.primary_key.columns, /*unique=*/true))
        .constraint = true;
  return indexes;
}

std::vector<std::string> columns_of(const Index& index) {
  std::vector<std::string> columns;
  for (const IndexPart& part : index.parts) {
    if (!part.column.empty()) columns.push_back(part.column);
  }
  return columns;
}

}  // namespace varve
