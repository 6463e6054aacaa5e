#include "history/state.hpp"

#include <utility>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "base/values.hpp"
#include "history/format.hpp"

namespace varve {
namespace {

constexpr int kStateFormat = 1;

std::optional<int> number_at(const Json& json, std::string_view key) {
  const std::optional<Json> value = json.find(key);
  return value ? std::optional(static_cast<int>(value->integer())) : std::nullopt;
}

OwnKeys read_keys(const Json& json) {
  OwnKeys keys{.composite_key = json.strings_at("primaryKey")};
  for (const Json& check : json.items_at("checks")) {
    keys.checks.push_back({check["name"].string(), check["expression"].string()});
  }
  for (const auto& [column, decimal] : json.members_at("decimals")) {
    keys.decimals[column] = {number_at(decimal, "precision"), number_at(decimal, "scale")};
  }
  for (std::string& expression : json.strings_at("expressions"))
    keys.expressions.insert(std::move(expression));
  return keys;
}

void write_keys(JsonWriter& json, const OwnKeys& keys) {
  json.begin_object().key("checks").begin_array();
  for (const Check& check : keys.checks) {
    json.begin_object().key("expression").string(check.expression).key("name").string(check.name).end();
  }
  json.end().key("decimals").begin_object();
  for (const auto& [column, decimal] : keys.decimals) {
    json.key(column).begin_object();
    if (decimal.precision) json.key("precision").integer(*decimal.precision);
    if (decimal.scale) json.key("scale").integer(*decimal.scale);
    json.end();
  }
  json.end().key("expressions").strings({keys.expressions.begin(), keys.expressions.end()});
  json.key("primaryKey").strings(keys.composite_key).end();
}

void restore(PlanTable& table, const OwnKeys& keys) {
  table.composite_key = keys.composite_key;
  table.checks = keys.checks;
  for (PlanColumn& column : table.columns) {
    if (const OwnKeys::Decimal* decimal = find_in(keys.decimals, column.name)) {
      column.precision = decimal->precision;
      column.scale = decimal->scale;
    }
  }
  for (PlanIndex& index : table.indexes) {
    for (IndexPart& part : index.parts) {
      if (keys.expressions.contains(part.column)) part.expression = std::exchange(part.column, {});
    }
  }
}

}  // namespace

State parse_state(std::string_view text, const std::string& file) {
  const JsonDocument document(text, file);
  const Json root = document.root();
  require_format(root["version"].integer(), kStateFormat, file);
  State state{.dialect = parse_dialect(root["dialect"].string(), "the dialect in " + file),
              .snapshot_hash = root.string_at("snapshotHash"),
              .last_file = root.string_at("lastFile"),
              .files_hash = root.string_at("filesHash")};
  for (const auto& [table, keys] : root.members_at("tables")) state.tables[table] = read_keys(keys);
  for (const auto& [table, differences] : root.members_at("adopted")) {
    for (std::string& difference : differences.strings()) state.adopted[table].insert(std::move(difference));
  }
  for (const Json& each : root.items_at("regenerations")) {
    state.regenerations.push_back({each["replaced"].strings(), each["written"].strings()});
  }
  return state;
}

std::string to_text(const State& state) {
  JsonWriter json;
  json.begin_object().key("adopted").begin_object();
  for (const auto& [table, differences] : state.adopted) {
    if (!differences.empty()) json.key(table).strings({differences.begin(), differences.end()});
  }
  json.end().key("dialect").string(name_of(state.dialect));
  json.key("filesHash").string(state.files_hash).key("lastFile").string(state.last_file);
  json.key("regenerations").begin_array();
  for (const Regeneration& each : state.regenerations) {
    json.begin_object().key("replaced").strings(each.replaced).key("written").strings(each.written).end();
  }
  json.end().key("snapshotHash").string(state.snapshot_hash).key("tables").begin_object();
  for (const auto& [table, keys] : state.tables) write_keys(json.key(table), keys);
  return json.end().key("version").integer(kStateFormat).end().take() + "\n";
}

std::map<std::string, OwnKeys> own_keys_of(const Plan& plan) {
  std::map<std::string, OwnKeys> tables;
  for (const PlanTable& table : plan.tables) {
    OwnKeys keys{.composite_key = table.composite_key, .checks = table.checks};
    for (const PlanColumn& column : table.columns) {
      if (column.precision || column.scale) keys.decimals[column.name] = {column.precision, column.scale};
    }
    for (const PlanIndex& index : table.indexes) {
      for (const IndexPart& part : index.parts) {
        if (!part.expression.empty()) keys.expressions.insert(part.expression);
      }
    }
    if (keys != OwnKeys{}) tables[table.name] = std::move(keys);
  }
  return tables;
}

void restore_own_keys(Plan& plan, const std::map<std::string, OwnKeys>& tables) {
  for (PlanTable& table : plan.tables) {
    if (const OwnKeys* keys = find_in(tables, table.name)) restore(table, *keys);
  }
}

std::string hash_files(const std::vector<ApplicationFile>& files, std::string_view last) {
  Sha256 hash;
  for (const ApplicationFile& file : files) {
    if (file.name <= last) hash.add_field(file.name).add(file.checksum);
  }
  return hash.finish();
}

}  // namespace varve
