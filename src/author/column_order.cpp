#include "author/column_order.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/unchecked_sql.hpp"

namespace varve {
namespace {

/// The names of the columns that the other version of the table has too.
std::string shared_columns(const Table& table, const Table& other) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (find_named(other.columns, column.name) != nullptr) names.push_back(column.name);
  }
  return join(names, ", ");
}

}  // namespace

void require_order_where_it_counts(Dialect dialect, const Declaration& declared, const Schema& real,
                                   const Changes& changes) {
  for (const auto& [name, wanted] : declared.schema.tables) {
    const Table* table = find_in(real.tables, name);
    if (table == nullptr || shared_columns(*table, wanted) == shared_columns(wanted, *table)) continue;
    std::vector<ObjectId> called;
    for (const Object& object : declared.schema.objects) {
      if (object.kind == ObjectKind::trigger && object.table == name) append(called, object.uses);
    }
    for (const Object& object : declared.schema.objects) {
      const auto concerns_them = [&](const Change& change) {
        const auto* made = std::get_if<ChangeObject>(&change);
        return made != nullptr ? made->after && made->after->id() == object.id()
                               : is_one_of<AddColumn>(change) && table_of(change) == table->name;
      };
      if (!may_rely_on_column_order(dialect, object, without_schema(name, table->schema),
                                    contains(called, object.id())) ||
          std::ranges::none_of(changes, concerns_them))
        continue;
      throw Error(
          {.code = "cannot-migrate",
           .message = fmt::format("the {} may take the columns of {} by position, but a new column goes "
                                  "last, wherever it is declared",
                                  object.title(), name),
           .hint = "name the columns there, also in place of a `*`; or declare them in the order that they "
                   "will have: " +
                   shared_columns(*table, wanted),
           .location = declared_at(declared.origins, name)});
    }
  }
}

}  // namespace varve
