// Stacks' snapshot file, with Stacks' keys only.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "source/typescript/model_plan.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

/// The `updatedAt` of every snapshot that varve writes.
constexpr std::string_view kUndated = "1970-01-01T00:00:00.000Z";

std::optional<Literal> read_literal(const Json& json) {
  switch (json.type()) {
    case Json::Type::null:
      return Literal{};
    case Json::Type::boolean:
      return Literal{Literal::Kind::boolean, json.boolean() ? "true" : "false"};
    case Json::Type::number:
      return Literal{Literal::Kind::number, json.number_text()};
    case Json::Type::string:
      return Literal{Literal::Kind::text, json.string()};
    default:
      return std::nullopt;
  }
}

bool flag_at(const Json& json, std::string_view key) {
  const std::optional<Json> value = json.find(key);
  return value && value->boolean();
}

PlanColumn read_column(const Json& json) {
  const std::optional<TypeKind> type = parse_type_kind(json["type"].string());
  if (!type) json.fail(fmt::format("`{}` is no column type", json["type"].string()));
  PlanColumn column{.name = json["name"].string(),
                    .type = *type,
                    .is_primary_key = flag_at(json, "isPrimaryKey"),
                    .is_unique = flag_at(json, "isUnique"),
                    .is_nullable = flag_at(json, "isNullable"),
                    .has_default = flag_at(json, "hasDefault"),
                    .enum_values = json.strings_at("enumValues")};
  if (const auto value = json.find("defaultValue")) column.default_value = read_literal(*value);
  if (const auto length = json.find("maxLength")) column.max_length = static_cast<int>(length->integer());
  if (const auto to = json.find("references")) {
    column.references = {(*to)["table"].string(), (*to)["column"].string(), to->string_at("onDelete"),
                         to->string_at("onUpdate")};
  }
  return column;
}

PlanTable read_table(const Json& json) {
  PlanTable table{.name = json["table"].string(), .table_kind = json.string_at("tableKind")};
  const std::vector<Json> columns = json["columns"].items();
  table.columns.reserve(columns.size());
  for (const Json& column : columns) table.columns.push_back(read_column(column));
  for (const Json& each : json.items_at("indexes")) {
    Index index{.name = each["name"].string(),
                .unique = each["type"].string() == "unique",
                .where = each.string_at("where")};
    for (std::string& column : each["columns"].strings())
      index.parts.push_back({.column = std::move(column)});
    table.indexes.push_back(std::move(index));
  }
  if (const auto key = json.find("shardKey")) table.shard_key = key->strings();
  if (const auto key = json.find("sortKey")) table.sort_key = key->strings();
  return table;
}

void write_optional(JsonWriter& json, std::string_view key, const std::string& value) {
  if (!value.empty()) json.key(key).string(value);
}

void write_column(JsonWriter& json, const PlanColumn& column) {
  json.begin_object().key("name").string(column.name).key("type").string(name_of(column.type));
  json.key("isPrimaryKey").boolean(column.is_primary_key).key("isUnique").boolean(column.is_unique);
  json.key("isNullable").boolean(column.is_nullable).key("hasDefault").boolean(column.has_default);
  if (const auto& literal = column.default_value) {
    const std::string bare = literal->kind == Literal::Kind::null ? "null" : literal->value;
    json.key("defaultValue").raw(literal->kind == Literal::Kind::text ? json_quote(bare) : bare);
  }
  if (!column.enum_values.empty()) json.key("enumValues").strings(column.enum_values);
  if (column.max_length) json.key("maxLength").integer(*column.max_length);
  if (const auto& to = column.references) {
    json.key("references").begin_object().key("table").string(to->table).key("column").string(to->column);
    write_optional(json, "onDelete", to->on_delete);
    write_optional(json, "onUpdate", to->on_update);
    json.end();
  }
  json.end();
}

void write_table(JsonWriter& json, const PlanTable& table) {
  json.begin_object().key("table").string(table.name).key("columns").begin_array();
  for (const PlanColumn& column : table.columns) write_column(json, column);
  json.end().key("indexes").begin_array();
  for (const Index& index : table.indexes) {
    json.begin_object().key("name").string(index.name).key("columns").begin_array();
    for (const IndexPart& part : index.parts) json.string(part.column + part.expression);
    json.end().key("type").string(index.unique ? "unique" : "index");
    write_optional(json, "where", index.where);
    json.end();
  }
  json.end();
  if (table.shard_key) json.key("shardKey").strings(*table.shard_key);
  if (table.sort_key) json.key("sortKey").strings(*table.sort_key);
  write_optional(json, "tableKind", table.table_kind);
  json.end();
}

void write_plan(JsonWriter& json, const Plan& plan) {
  json.begin_object().key("dialect").string(name_of(plan.dialect)).key("tables").begin_array();
  for (const PlanTable& table : plan.tables) write_table(json, table);
  json.end().end();
}

/// A `bigint` literal past 64 bits would be read back rounded, and so differ from its model for ever.
void require_exact_defaults(const PlanTable& table) {
  for (const PlanColumn& column : table.columns) {
    if (!column.default_value || column.default_value->kind != Literal::Kind::number) continue;
    const std::string& number = column.default_value->value;
    if (fits_in_64_bits(number) || javascript_number(std::strtod(number.c_str(), nullptr)) == number)
      continue;
    throw Error({.code = "wrong-value",
                 .message = fmt::format(
                     "the default of {}.{} takes more than 64 bits, which the snapshot cannot hold",
                     table.name, column.name),
                 .hint = "give it as a string"});
  }
}

/// A generous guess. Memory that is never written costs nothing, and growing a text would copy it.
std::size_t room_for(const Plan& plan) {
  constexpr std::size_t kBytesPerColumn = 512;
  std::size_t columns = 0;
  for (const PlanTable& table : plan.tables) columns += table.columns.size();
  return columns * kBytesPerColumn;
}

/// Stacks' hash: of the plan as compact JSON with sorted keys.
std::string hash_of(const Plan& plan) {
  JsonWriter json(JsonWriter::Layout::canonical);
  json.reserve(room_for(plan));
  write_plan(json, plan);
  return sha256(json.take());
}

}  // namespace

Plan parse_snapshot(std::string_view text, const std::string& file) {
  const JsonDocument document(text, file);
  const Json root = document.root();
  const Json json = root.find("plan").value_or(root);  // The older form is a bare plan.
  Plan plan{.dialect = parse_dialect(json["dialect"].string(), "the dialect in " + file)};
  for (const Json& table : json["tables"].items()) plan.tables.push_back(read_table(table));
  return plan;
}

std::string to_snapshot(const Plan& plan) {
  std::ranges::for_each(plan.tables, require_exact_defaults);
  const std::string hash = hash_of(plan);
  JsonWriter json;
  json.reserve(room_for(plan));
  write_plan(json.begin_object().key("plan"), plan);
  json.key("hash").string(hash).key("dialect").string(name_of(plan.dialect));
  return json.key("updatedAt").string(kUndated).end().take();
}

std::string ModelPlan::to_json() const {
  JsonWriter json;
  write_plan(json, *plan_);
  return json.take();
}

// Stacks writes the time of day into `updatedAt`, and an edit by hand leaves `hash` wrong.
SnapshotAuthor author_of_snapshot(const FileText& snapshot) {
  const bool is_ours = to_snapshot(parse_snapshot(snapshot.text, snapshot.name)) == trim(snapshot.text);
  return is_ours ? SnapshotAuthor::varve : SnapshotAuthor::other;
}

bool is_dated(const FileText& snapshot) {
  return JsonDocument(snapshot.text, snapshot.name).root().string_at("updatedAt") != kUndated;
}

}  // namespace varve
