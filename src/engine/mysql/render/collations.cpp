// A key's columns get a binary collation, which must not break what else depends on theirs.

#include <algorithm>

#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"

namespace varve::mysql {
namespace {

std::string option_of(const Table& table, std::string_view key) {
  const std::size_t at = table.options.find(key);
  if (at == std::string::npos) return "";
  const std::size_t start = at + key.size();
  return table.options.substr(start, table.options.find(' ', start) - start);
}

/// Empty for the server's own choice for utf8mb4, which a table that varve creates has too. Each of the two
/// names is known to only one engine.
std::string default_collation(const Table& table) {
  std::string collation = option_of(table, "COLLATE=");
  if (collation == "utf8mb4_0900_ai_ci" || collation == "utf8mb4_uca1400_ai_ci") return "";
  const std::string charset = option_of(table, "CHARSET=");
  if (!collation.empty() || charset.empty() || charset == "utf8mb4") return collation;
  return charset + (charset == "latin1" ? "_swedish_ci" : "_general_ci");
}

bool has_collation(const ColumnType& type) {
  return type.kind == TypeKind::string || type.kind == TypeKind::text || type.kind == TypeKind::enumeration ||
         type.name.starts_with("char") || type.name.ends_with("text");
}

const Column* column_in(const Schema& schema, const std::string& table, const std::string& column) {
  const Table* found = find_in(schema.tables, table);
  return found != nullptr ? find_named(found->columns, column) : nullptr;
}

/// Whether another collation would change what a search finds, or break a key that no model declares, or
/// the table's default would take the column out of utf8mb4.
bool keeps_collation(const Table& table, const Column& column, const Schema& merged, const Schema& wanted) {
  const auto searches_it = [&](const Index& index) {
    return index.method == "FULLTEXT" && contains(columns_of(index), column.name);
  };
  const auto refers_by_hand = [&](const auto& child) {
    return std::ranges::any_of(child.second.foreign_keys, [&](const ForeignKey& key) {
      return key.target == table.name && contains(key.target_columns, column.name) &&
             column_in(wanted, child.first, key.columns.front()) == nullptr;
    });
  };
  const std::string charset = option_of(table, "CHARSET=");
  return std::ranges::any_of(table.indexes, searches_it) ||
         std::ranges::any_of(merged.tables, refers_by_hand) ||
         (column.collation.empty() && !charset.empty() && charset != "utf8mb4");
}

/// MySQL refuses a key whose two ends differ in type or collation, and an old parent may differ from its
/// model.
void match_parent(Table& table, const ForeignKey& key, const Schema& merged, const Schema& old) {
  const Table* parent = find_in(merged.tables, key.target);
  const Table* was = find_in(old.tables, table.name);
  if (parent == nullptr || key.columns.size() != key.target_columns.size()) return;
  for (std::size_t i = 0; i < key.columns.size(); ++i) {
    const Column* target = find_named(parent->columns, key.target_columns[i]);
    Column* column = find_named(table.columns, key.columns[i]);
    const Column* before = column_in(old, table.name, key.columns[i]);
    if (target == nullptr || column == nullptr) continue;
    if (before == nullptr && target->type.kind != column->type.kind) column->type = target->type;
    const bool is_settled = before != nullptr && *before == *column && contains(was->foreign_keys, key);
    if (is_settled || !has_collation(target->type) || !has_collation(column->type)) continue;
    column->collation = target->collation;
    if (!column->collation.empty() || default_collation(*parent) == default_collation(table)) continue;
    const std::string stated = option_of(*parent, "COLLATE=");
    column->collation = stated.empty() ? default_collation(*parent) : stated;
  }
}

}  // namespace

void MysqlRules::settle_collations(Schema& merged, const Schema& old, const Schema& wanted) const {
  for (const auto& [name, was] : old.tables) {
    Table& table = merged.tables.at(name);
    for (Column& column : table.columns) {
      const Column* before = find_named(was.columns, column.name);
      if (before == nullptr || *before == column) continue;
      if (column.type != before->type && !has_collation(column.type)) {
        column.collation.clear();
      } else if (column.collation != before->collation && keeps_collation(table, column, merged, wanted)) {
        column.collation = before->collation;
      }
    }
  }
  for (auto& [name, table] : merged.tables) {
    if (!wanted.tables.contains(name)) continue;
    for (const ForeignKey& key : table.foreign_keys) match_parent(table, key, merged, old);
  }
}

}  // namespace varve::mysql
