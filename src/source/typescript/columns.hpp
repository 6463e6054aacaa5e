#pragma once

// The columns and tables that Stacks adds without an attribute.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/facts.hpp"
#include "source/typescript/plan.hpp"

namespace varve::models {

/// The type that a name such as `owner_id` or `is_open` suggests.
std::optional<TypeKind> type_by_name(std::string_view column);

PlanColumn key_column(std::string name);
/// A required `bigint` that refers to the `id` of `table`.
PlanColumn pointer_column(std::string name, std::string table);
/// `created_at` and `updated_at`.
std::vector<PlanColumn> timestamp_columns();

PlanTable likes_table(const Likes& likes, const std::string& liked_table);
std::vector<PlanTable> taggable_tables();
std::vector<PlanTable> categorizable_tables();

}  // namespace varve::models
