#include "history/state.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "history/change_line.hpp"
#include "history/format.hpp"
#include "history/header.hpp"
#include "history/schema_record.hpp"

namespace varve {
namespace {

constexpr int kStateFormat = 2;
constexpr std::string_view kSchemaOpening = "\n  \"schema\": {";

// In the order of `Difference::Kind` and `Difference::Part`.
constexpr auto kKindKeys = std::to_array<std::string_view>({"missing", "extra", "differs"});
constexpr auto kPartKeys = std::to_array<std::string_view>(
    {"table", "column", "primaryKey", "index", "foreignKey", "check", "object"});

template <class Enum>
Enum read_enum(const Json& json, const auto& keys) {
  const auto found = std::ranges::find(keys, json.string());
  if (found == keys.end()) json.fail("an adopted difference cannot be `" + json.string() + "`");
  return static_cast<Enum>(found - keys.begin());
}

/// Version 1 stored sentences, such as "column users.name differs in type" and "table logs is missing".
Difference read_sentence(const Json& json, const std::string& table) {
  constexpr auto kOpenings = std::to_array<std::string_view>(
      {"table ", "column ", "primary key of ", "index ", "foreign key ", "check "});
  constexpr std::string_view kMissing = " is missing";
  constexpr std::string_view kDiffers = " differs in ";
  const std::string sentence = json.string();
  const bool is_missing = sentence.ends_with(kMissing);
  const std::size_t end = sentence.rfind(is_missing ? kMissing : kDiffers);
  for (std::size_t part = 0; part < kOpenings.size() && end != std::string::npos; ++part) {
    const std::string opening = std::string(kOpenings.at(part)) + table;
    if (!sentence.starts_with(opening) || end < opening.size()) continue;
    const std::size_t name = std::min(opening.size() + 1, end);
    return {.kind = is_missing ? Difference::Kind::missing : Difference::Kind::differs,
            .part = static_cast<Difference::Part>(part),
            .table = table,
            .name = sentence.substr(name, end - name),
            .aspect = is_missing ? "" : sentence.substr(end + kDiffers.size())};
  }
  json.fail("an adopted difference cannot be `" + sentence + "`");
}

Difference read_difference(const Json& json, const std::string& table) {
  if (json.type() == Json::Type::string) return read_sentence(json, table);
  return {.kind = read_enum<Difference::Kind>(json["kind"], kKindKeys),
          .part = read_enum<Difference::Part>(json["part"], kPartKeys),
          .table = table,
          .name = json.string_at("name"),
          .aspect = json.string_at("aspect")};
}

std::string difference_json(const Difference& difference) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("part").string(kPartKeys.at(static_cast<std::size_t>(difference.part)));
  if (!difference.name.empty()) json.key("name").string(difference.name);
  json.key("kind").string(kKindKeys.at(static_cast<std::size_t>(difference.kind)));
  if (!difference.aspect.empty()) json.key("aspect").string(difference.aspect);
  return json.end().take();
}

Note read_note(const Json& json, const std::string& file) {
  Note note{.id = json["id"].string(),
            .dialect = parse_dialect(json["for"].string(), "the dialect of a note in " + file),
            .file = json["file"].string()};
  for (const Json& line : json["steps"].items()) {
    std::optional<Change> step = parse_change(line.string());
    if (!step) line.fail("a step cannot be `" + line.string() + "`");
    note.steps.push_back(std::move(*step));
  }
  return note;
}

std::string note_json(const Note& note) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("id").string(note.id).key("for").string(name_of(note.dialect));
  json.key("file").string(note.file).key("steps").begin_array();
  for (const Change& step : note.steps) json.string(describe(step));
  return json.end().end().take();
}

SqlRecord read_sql_record(const Json& json) {
  const std::vector<std::string> respelled = json.strings_at("respelled");
  SqlRecord record{.digest = json.string_at("digest"), .respelled = {respelled.begin(), respelled.end()}};
  for (const Json& group : json.items_at("parts")) {
    PartKey key{group.string_at("table"), parse_object_kind(group["kind"].string()),
                group.string_at("property")};
    for (std::string& name : group["names"].strings()) {
      key.name = std::move(name);
      record.parts.insert(record.parts.end(), key);
    }
  }
  return record;
}

/// A table's parts of one kind share a line. Any other part has its own.
void write_sql_record(JsonWriter& json, const SqlRecord& record) {
  json.begin_object().key("digest").string(record.digest).key("parts").begin_array();
  for (auto part = record.parts.begin(); part != record.parts.end();) {
    const PartKey& first = *part;
    JsonWriter line(JsonWriter::Layout::compact);
    line.begin_object();
    if (!first.table.empty()) line.key("table").string(first.table);
    line.key("kind").string(name_of(first.kind));
    if (!first.property.empty()) line.key("property").string(first.property);
    line.key("names").begin_array();
    do {
      line.string(part++->name);
    } while (part != record.parts.end() && !first.table.empty() &&
             std::tie(part->table, part->kind, part->property) ==
                 std::tie(first.table, first.kind, first.property));
    json.raw(line.end().end().take());
  }
  json.end();
  if (!record.respelled.empty())
    json.key("respelled").strings(std::vector(record.respelled.begin(), record.respelled.end()));
  json.end();
}

/// Saves parsing the schema. A file that is laid out in another way than varve's is returned whole.
std::string with_schema_emptied(std::string_view text) {
  const std::size_t begin = text.find(kSchemaOpening);
  const std::size_t end = text.rfind("\n  },\n  \"version\"");
  if (end == std::string_view::npos || begin > end) return std::string(text);
  return std::string(text.substr(0, begin + kSchemaOpening.size())).append(text.substr(end));
}

}  // namespace

State parse_state(std::string_view text, const std::string& file) {
  const JsonDocument document(with_schema_emptied(text), file);
  const Json root = document.root();
  require_format(root["version"].integer(), kStateFormat, file);
  State state{.dialect = parse_dialect(root["dialect"].string(), "the dialect in " + file),
              .last_file = root.string_at("lastFile"),
              .files_hash = root.string_at("filesHash"),
              .snapshot_hash = root.string_at("snapshotHash")};
  for (const auto& [table, differences] : root.members_at("adopted")) {
    for (const Json& each : differences.items()) state.adopted[table].insert(read_difference(each, table));
  }
  for (const Json& each : root.items_at("regenerations")) {
    state.regenerations.push_back({each["replaced"].strings(), each["written"].strings()});
  }
  for (const Json& each : root.items_at("notes")) state.notes.push_back(read_note(each, file));
  for (const Json& id : root.items_at("notesTaken")) state.notes_taken.insert(id.string());
  if (const std::optional<Json> sql = root.find("declared")) state.sql = read_sql_record(*sql);
  return state;
}

std::optional<RecordedSchema> parse_recorded_schema(std::string_view text, const std::string& file) {
  const JsonDocument document(text, file);
  const std::optional<Json> schema = document.root().find("schema");
  return schema ? std::optional(read_schema(*schema)) : std::nullopt;
}

bool has_recorded_schema(std::string_view text) {
  return text.find(kSchemaOpening) != std::string_view::npos;
}

std::string without_supplement(std::string_view text) {
  const std::size_t last_key = text.find("\n  \"snapshotHash\"");
  if (last_key == std::string_view::npos) return std::string(text);
  return std::string(text.substr(0, text.find('\n', last_key + 1))) + "\"version\": 1}";
}

std::string to_text(const State& state, std::string_view schema) {
  JsonWriter json;
  json.begin_object().key("adopted").begin_object();
  for (const auto& [table, differences] : state.adopted) {
    if (differences.empty()) continue;
    json.key(table).begin_array();
    for (const Difference& each : differences) json.raw(difference_json(each));
    json.end();
  }
  json.end();
  if (state.sql != SqlRecord()) write_sql_record(json.key("declared"), state.sql);
  json.key("dialect").string(name_of(state.dialect));
  json.key("filesHash").string(state.files_hash).key("lastFile").string(state.last_file);
  if (!state.notes.empty()) {
    json.key("notes").begin_array();
    for (const Note& note : state.notes) json.raw(note_json(note));
    json.end();
  }
  if (!state.notes_taken.empty())
    json.key("notesTaken").strings(std::vector(state.notes_taken.begin(), state.notes_taken.end()));
  json.key("regenerations").begin_array();
  for (const Regeneration& each : state.regenerations) {
    json.begin_object().key("replaced").strings(each.replaced).key("written").strings(each.written).end();
  }
  json.end();
  if (!schema.empty()) json.key("schema").raw(schema);
  return json.key("version").integer(kStateFormat).end().take() + "\n";
}

std::string hash_files(const std::vector<ApplicationFile>& files, std::string_view last) {
  Sha256 hash;
  for (const ApplicationFile& file : files) {
    if (file.name <= last) hash.add_field(file.name).add(file.checksum);
  }
  return hash.finish();
}

}  // namespace varve
