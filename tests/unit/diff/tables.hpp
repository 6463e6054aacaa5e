#pragma once

// Short ways to write the values that the tests of diff/ compare.

#include <string>
#include <utility>
#include <vector>

#include "diff/compare.hpp"
#include "schema/change.hpp"

namespace varve::testing {

using Lines = std::vector<std::string>;

inline Column number(std::string name) {
  return {.name = std::move(name), .type = {.kind = TypeKind::integer}};
}

inline Column string_of(std::string name, int size) {
  return {.name = std::move(name), .type = {.kind = TypeKind::string, .size = size}};
}

inline ForeignKey key_to(const std::string& target) {
  return {.name = "to_" + target, .columns = {target + "_id"}, .target = target, .target_columns = {"id"}};
}

/// With the key `id`, these columns, and a column and a foreign key for each parent.
inline Table table(std::string name, const std::vector<Column>& columns = {}, const Lines& parents = {}) {
  Table result{.name = std::move(name), .columns = {number("id")}, .primary_key = {.columns = {"id"}}};
  result.columns.front().nullable = false;
  result.columns.insert(result.columns.end(), columns.begin(), columns.end());
  for (const std::string& parent : parents) {
    result.columns.push_back(number(parent + "_id"));
    result.foreign_keys.push_back(key_to(parent));
  }
  return result;
}

inline Schema schema_of(const std::vector<Table>& tables) {
  Schema schema;
  for (const Table& each : tables) add_table(schema, each);
  return schema;
}

inline Lines lines(const std::vector<Difference>& differences) {
  Lines result;
  result.reserve(differences.size());
  for (const Difference& each : differences) result.push_back(describe(each));
  return result;
}

}  // namespace varve::testing
