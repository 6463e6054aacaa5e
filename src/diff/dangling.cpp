#include "diff/dangling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/built_on.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse_to_strand(const std::string& table, const Definition& part,
                                   const std::string& needed) {
  throw Error(
      {.code = "column-in-use",
       .message = fmt::format("the {} {} of {} needs {}, which would be gone", kind_of(part), name_of(part),
                              table, needed),
       .hint = "the schema does not declare it, so drop it first in a hand-written migration (`varve new`)"});
}

void require_target(const std::string& table, const ForeignKey& key, const Schema& real,
                    const Schema& target) {
  const Table* parent = find_in(real.tables, key.target);
  if (parent == nullptr) return;
  const Table* kept = find_in(target.tables, key.target);
  if (kept == nullptr) refuse_to_strand(table, key, key.target);
  for (const std::string& column : key.target_columns) {
    if (find_named(parent->columns, column) != nullptr && find_named(kept->columns, column) == nullptr)
      refuse_to_strand(table, key, key.target + "." + column);
  }
}

void require_columns(Dialect dialect, const Table& old, const Table& table) {
  for (const Column& column : old.columns) {
    if (find_named(table.columns, column.name) != nullptr) continue;
    for (const Definition& part : parts_of(table)) {
      if (contains(parts_of(old), part) && is_built_on(dialect, part, column.name))
        refuse_to_strand(table.name, part, table.name + "." + column.name);
    }
  }
}

/// SQLite takes a key to any name, and then refuses every row.
void require_parents(const Declaration& declared, const Schema& target) {
  for (const auto& [name, table] : declared.schema.tables) {
    for (const ForeignKey& key : table.foreign_keys) {
      const auto is_parent = [&](const auto& entry) { return equal_ignoring_case(entry.first, key.target); };
      if (target.tables.contains(key.target) || std::ranges::any_of(target.tables, is_parent)) continue;
      throw Error({.code = "broken-definition",
                   .message = fmt::format("{}.{} refers to the table {}, which would not exist", name,
                                          join(key.columns, "+"), key.target),
                   .hint = "declare that table, or remove the reference",
                   .location = declared_at(declared.origins, name, key.columns.front())});
    }
  }
}

}  // namespace

void require_nothing_dangling(Dialect dialect, const Schema& real, const Schema& target,
                              const Declaration& declared) {
  if (!capabilities_of(dialect).checks_references) require_parents(declared, target);
  for (const auto& [name, table] : target.tables) {
    const Table* old = find_in(real.tables, name);
    if (old == nullptr) continue;
    for (const ForeignKey& key : table.foreign_keys) require_target(name, key, real, target);
    require_columns(dialect, *old, table);
  }
}

}  // namespace varve
