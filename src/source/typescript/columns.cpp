#include "source/typescript/columns.hpp"

#include <utility>

#include "base/values.hpp"

namespace varve::models {
namespace {

PlanColumn required(std::string name, TypeKind type, const std::optional<Literal>& initial = {}) {
  return {.name = std::move(name),
          .type = type,
          .is_nullable = false,
          .has_default = initial.has_value(),
          .default_value = initial};
}

PlanColumn active_flag() {
  return required("is_active", TypeKind::boolean, Literal{Literal::Kind::boolean, "true"});
}

PlanTable trait_table(std::string name, std::vector<PlanColumn> own_columns, std::vector<Index> indexes) {
  PlanTable table{.name = std::move(name), .columns = {key_column("id")}, .indexes = std::move(indexes)};
  append(table.columns, std::move(own_columns));
  append(table.columns, timestamp_columns());
  return table;
}

/// The table that ties the rows of `<trait>s` to rows of any other table.
PlanTable assignments(const std::string& trait, const std::string& key) {
  const std::string name = trait + "_models";
  return trait_table(name,
                     {pointer_column(key, trait + "s"), required(trait + "_id", TypeKind::bigint),
                      required(trait + "_type", TypeKind::string)},
                     {plain_index(name + "_owner_unique", {key, trait + "_id", trait + "_type"}, true),
                      plain_index(name + "_target_index", {trait + "_id", trait + "_type"})});
}

}  // namespace

std::optional<TypeKind> type_by_name(std::string_view column) {
  if (column.ends_with("_id")) return TypeKind::bigint;
  if (column.ends_with("_at")) return TypeKind::datetime;
  if (column.starts_with("is_") || column.starts_with("has_")) return TypeKind::boolean;
  return std::nullopt;
}

PlanColumn key_column(std::string name) {
  return {.name = std::move(name), .type = TypeKind::bigint, .is_primary_key = true, .is_nullable = false};
}

PlanColumn pointer_column(std::string name, std::string table) {
  PlanColumn column = required(std::move(name), TypeKind::bigint);
  column.references = Reference{.table = std::move(table), .column = "id"};
  return column;
}

std::vector<PlanColumn> timestamp_columns() {
  return {required("created_at", TypeKind::datetime, Literal{Literal::Kind::text, "UTC_TIMESTAMP"}),
          {.name = "updated_at", .type = TypeKind::datetime}};
}

PlanTable likes_table(const Likes& likes, const std::string& liked_table) {
  return trait_table(likes.table,
                     {pointer_column("user_id", "users"), pointer_column(likes.key, liked_table)},
                     {plain_index(likes.table + "_user_target_unique", {"user_id", likes.key}, true)});
}

std::vector<PlanTable> taggable_tables() {
  return {trait_table("taggables",
                      {required("name", TypeKind::string),
                       required("slug", TypeKind::string),
                       {.name = "description", .type = TypeKind::text},
                       required("order", TypeKind::integer, Literal{Literal::Kind::number, "0"}),
                       active_flag(),
                       {.name = "taggable_id", .type = TypeKind::bigint},
                       required("taggable_type", TypeKind::string)},
                      {plain_index("taggables_target_index", {"taggable_id", "taggable_type"}),
                       plain_index("taggables_type_slug_unique", {"taggable_type", "slug"}, true)}),
          assignments("taggable", "tag_id")};
}

std::vector<PlanTable> categorizable_tables() {
  return {trait_table("categorizables",
                      {required("name", TypeKind::string),
                       required("slug", TypeKind::string),
                       {.name = "description", .type = TypeKind::text},
                       active_flag(),
                       required("categorizable_type", TypeKind::string)},
                      {plain_index("categorizables_type_slug_unique", {"categorizable_type", "slug"}, true)}),
          assignments("categorizable", "category_id")};
}

}  // namespace varve::models
