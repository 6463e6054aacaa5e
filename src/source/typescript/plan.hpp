#pragma once

// The plan is what models ask for, in Stacks' terms. The rest of varve gets a `Desired` instead.

#ifndef VARVE_TYPESCRIPT_SOURCE
#error "Only source/typescript may see Stacks' plan. Use source/typescript/model_plan.hpp."
#endif

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/desired.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// A default as a model states it. A Date is its ISO text.
struct Literal {
  enum class Kind : std::uint8_t { null, text, number, boolean };
  Kind kind = Kind::null;
  std::string value;  ///< As JavaScript prints it.
  bool operator==(const Literal&) const = default;
};

struct Reference {
  std::string table;
  std::string column;
  std::string on_delete;  ///< As written; empty when not given.
  std::string on_update;
  bool operator==(const Reference&) const = default;
};

struct PlanColumn {
  std::string name;
  TypeKind type = TypeKind::string;  ///< Never `other`.
  bool is_primary_key = false;
  bool is_unique = false;
  bool is_nullable = true;
  bool has_default = false;
  std::optional<Literal> default_value;
  std::vector<std::string> enum_values;
  std::optional<int> max_length;
  std::optional<Reference> references;

  // varve's own keys, which Stacks' snapshot cannot hold.
  std::optional<int> precision;
  std::optional<int> scale;
  std::string renamed_from;  ///< A column name.
  std::string backfill;
  std::map<std::string, std::string> renamed_values;

  bool operator==(const PlanColumn&) const = default;
};

struct PlanTable {
  std::string name;
  std::vector<PlanColumn> columns;
  std::vector<Index> indexes;  ///< Named as declared. See `index_name`.
  std::optional<std::vector<std::string>> shard_key;
  std::optional<std::vector<std::string>> sort_key;
  std::string table_kind;

  // varve's own keys.
  std::vector<std::string> composite_key;  ///< In key order; those columns are also `is_primary_key`.
  std::vector<Check> checks;               ///< Names as declared.
  std::string renamed_from;                ///< A table name.

  bool operator==(const PlanTable&) const = default;
};

/// SQL that a model gives per dialect has been chosen for `dialect` already.
struct Plan {
  Dialect dialect = kDefaultDialect;
  std::vector<PlanTable> tables;
  bool operator==(const Plan&) const = default;
};

using TablesByName = std::unordered_map<std::string_view, const PlanTable*>;

inline TablesByName by_name(const Plan& plan) {
  TablesByName tables(plan.tables.size());
  for (const PlanTable& table : plan.tables) tables[table.name] = &table;
  return tables;
}

Table physical_form(Dialect dialect, const PlanTable& table);
Desired to_desired(const Plan& plan, Origins origins);

/// Throws for a malformed snapshot: taking it for an absent one would hide what it owned.
Plan parse_snapshot(std::string_view text, const std::string& file);
std::string to_snapshot(const Plan& plan);

}  // namespace varve
