#include "diff/composite_values.hpp"

#include <fmt/core.h>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/clearance.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {
namespace {

const Object* type_called(const Schema& schema, const ObjectId& id) {
  if (id.kind != ObjectKind::type && id.kind != ObjectKind::domain) return nullptr;
  return find_where(schema.objects,
                    [&](const Object& each) { return each.kind == id.kind && each.name == id.name; });
}

void add_attributes(const Schema& schema, const Object* type, std::vector<std::string>& attributes) {
  if (type == nullptr) return;
  append(attributes, type->shape);
  for (const ObjectId& id : type->uses) add_attributes(schema, type_called(schema, id), attributes);
}

/// Of the composite types that the column's values are made of, in order.
std::vector<std::string> attributes_in(Dialect dialect, const Schema& schema, const std::string& table,
                                       const Column& column) {
  std::vector<std::string> attributes;
  const auto* uses = find_in(schema.table_uses, table);
  for (const ObjectId& id : uses != nullptr ? *uses : std::vector<ObjectId>()) {
    const Object* type = type_called(schema, id);
    if (type != nullptr && refers_to(dialect, column.type.name, *type))
      add_attributes(schema, type, attributes);
    if (!attributes.empty()) break;
  }
  return attributes;
}

}  // namespace

void require_attributes_in_place(Dialect dialect, const Changes& changes, const Schema& real,
                                 const Schema& target) {
  for (const Change& change : changes) {
    const auto* alter = std::get_if<AlterColumn>(&change);
    const Table* table = alter != nullptr ? find_in(real.tables, alter->table) : nullptr;
    const Column* column = table != nullptr ? find_named(table->columns, alter->after.name) : nullptr;
    if (column == nullptr || !converts_values(*alter)) continue;
    const std::vector<std::string> before = attributes_in(dialect, real, alter->table, *column);
    const std::vector<std::string> after = attributes_in(dialect, target, alter->table, alter->after);
    if (before.empty() || after.empty() || before == after) continue;
    throw Error(
        {.code = "cannot-migrate",
         .message = fmt::format(
             "the values of {}.{} would go from the attributes ({}) to ({}) by position, not by name",
             alter->table, column->name, join(before, ", "), join(after, ", ")),
         .hint = "one run of `generate` can drop a composite type's attributes and add some at its end, or "
                 "else change their types. Make any other change in a hand-written migration (`varve new`)"});
  }
}

}  // namespace varve
