#include "engine/session/catalog.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve {

bool is_bookkeeping(std::string_view table) { return table == "migrations" || table.starts_with("varve_"); }

const std::string& field(const Row& row, std::size_t index) {
  static const std::string kNull;
  const std::optional<std::string>& value = row.at(index);
  return value ? *value : kNull;
}

void sort_members(Schema& schema) {
  for (auto& [name, table] : schema.tables) {
    std::ranges::sort(table.indexes, [](const Index& a, const Index& b) {
      return a.name == b.name ? columns_of(a) < columns_of(b) : a.name < b.name;
    });
    std::ranges::sort(table.foreign_keys, {},
                      [](const ForeignKey& key) { return std::tie(key.name, key.columns, key.target); });
    std::ranges::sort(table.checks, {},
                      [](const Check& check) { return std::tie(check.name, check.expression); });
  }
}

std::vector<ObjectId> relations_named_in(Dialect dialect, const Object& object,
                                         const RelationNames& relations) {
  std::vector<ObjectId> named;
  for (Cursor sql(dialect, object.definition); !sql.at_end();) {
    // What follows a dot or AS is a column or an alias, unless it starts a query.
    if (sql.accept_any({".", "AS"}) && !sql.at("(")) sql.next();
    const Token token = sql.next();
    const std::string* name =
        token.kind == Token::Kind::string ? nullptr : find_in(relations, lower(value_of(dialect, token)));
    if (name == nullptr || (*name == object.name && object.table.empty())) continue;
    if (ObjectId id{ObjectKind::table, *name}; !contains(named, id)) named.push_back(std::move(id));
  }
  return named;
}

}  // namespace varve
