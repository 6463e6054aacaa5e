#include "history/schema_record.hpp"

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/json_writer.hpp"

namespace varve {
namespace {

template <class Value, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<Value>, Type>;

// The keys of each value, stated once for both writing and reading. A member that is added to one of these
// types stops the build here until it has a key.

void each_field(MaybeConst<Column> auto& column, auto& field) {
  auto& [name, type, nullable, default_sql, auto_increment, collation, generated, stored, invisible, sequence,
         extra, says_not_null, implies_collation] = column;  // Only a live column has the last.
  auto& [kind, size, scale, values, type_name, display_width] = type;
  field("name", name);
  field("type", kind);
  field("size", size);
  field("scale", scale);
  field("values", values);
  field("typeName", type_name);
  field("displayWidth", display_width.value);
  field("nullable", nullable, true);
  field("default", default_sql);
  field("autoIncrement", auto_increment, false);
  field("collation", collation);
  field("generated", generated);
  field("stored", stored, false);
  field("invisible", invisible, false);
  field("sequence", sequence);
  field("saysNotNull", says_not_null.value, false);
  field("extra", extra);
}

void each_field(MaybeConst<IndexPart> auto& part, auto& field) {
  auto& [column, expression, prefix, extra] = part;
  field("column", column);
  field("expression", expression);
  field("prefix", prefix);
  field("extra", extra);
}

void each_field(MaybeConst<Index> auto& index, auto& field) {
  auto& [name, parts, unique, where, constraint, valid, method, extra] = index;
  field("name", name);
  field("parts", parts);
  field("unique", unique, false);
  field("where", where);
  field("constraint", constraint, false);
  field("valid", valid, true);
  field("method", method);
  field("extra", extra);
}

void each_field(MaybeConst<ForeignKey> auto& key, auto& field) {
  auto& [name, columns, target, target_columns, on_delete, on_update, extra] = key;
  field("name", name);
  field("columns", columns);
  field("target", target);
  field("targetColumns", target_columns);
  field("onDelete", on_delete);
  field("onUpdate", on_update);
  field("extra", extra);
}

void each_field(MaybeConst<Check> auto& check, auto& field) {
  auto& [name, expression, extra] = check;
  field("name", name);
  field("expression", expression);
  field("extra", extra);
}

void each_field(MaybeConst<Table> auto& table, auto& field) {
  auto& [name, columns, primary_key, indexes, foreign_keys, checks, options, remarks, schema, lineage] =
      table;
  auto& [parents, parents_sql, bound, inherited, attached] = lineage;
  auto& [key_name, key_columns, key_extra] = primary_key;
  field("name", name);
  field("columns", columns);
  field("primaryKey", key_columns);
  field("primaryKeyName", key_name);
  field("primaryKeyExtra", key_extra);
  field("indexes", indexes);
  field("foreignKeys", foreign_keys);
  field("checks", checks);
  field("options", options);
  field("remarks", remarks.value);
  field("schema", schema);
  field("parents", parents);
  field("parentsSql", parents_sql);
  field("bound", bound);
  field("inherited", inherited);  // Only a catalog has `attached`.
}

/// Leaves out what is empty, zero or as usual.
class FieldWriter {
 public:
  /// With `lines`, each item of a list is composed there and takes one line of `json`.
  explicit FieldWriter(JsonWriter& json, FieldWriter* lines = nullptr) : json_(json), lines_(lines) {}

  void write(const auto& value) {
    json_.begin_object();
    each_field(value, *this);
    json_.end();
  }

  void operator()(std::string_view key, const std::string& text) {
    if (!text.empty()) json_.key(key).string(text);
  }
  void operator()(std::string_view key, int number) {
    if (number != 0) json_.key(key).integer(number);
  }
  void operator()(std::string_view key, bool flag, bool usual) {
    if (flag != usual) json_.key(key).boolean(flag);
  }
  void operator()(std::string_view key, TypeKind kind) { json_.key(key).string(name_of(kind)); }
  void operator()(std::string_view key, const std::vector<std::string>& texts) {
    if (texts.empty()) return;
    json_.key(key);
    if (lines_ == nullptr) {
      json_.strings(texts);
    } else {
      json_.raw(lines_->json_.strings(texts).take());
    }
  }
  template <class Item>
  void operator()(std::string_view key, const std::vector<Item>& items) {
    if (items.empty()) return;
    json_.key(key).begin_array();
    for (const Item& item : items) {
      (lines_ != nullptr ? *lines_ : *this).write(item);
      if (lines_ != nullptr) json_.raw(lines_->json_.take());
    }
    json_.end();
  }

 private:
  JsonWriter& json_;
  FieldWriter* lines_;
};

class FieldReader {
 public:
  template <class Value>
  static Value read(const Json& json) {
    if (json.type() != Json::Type::object) json.fail("the recorded schema has a value that is no object");
    Value value;
    FieldReader reader(json);
    each_field(value, reader);
    return value;
  }

  void operator()(std::string_view key, std::string& text) const {
    if (const std::optional<Json> value = json_.find(key)) text = value->string();
  }
  void operator()(std::string_view key, int& number) const {
    if (const std::optional<Json> value = json_.find(key)) number = static_cast<int>(value->integer());
  }
  void operator()(std::string_view key, bool& flag, bool usual) const {
    const std::optional<Json> value = json_.find(key);
    flag = value ? value->boolean() : usual;
  }
  void operator()(std::string_view key, TypeKind& kind) const {
    const std::string name = json_[key].string();
    kind = parse_type_kind(name).value_or(TypeKind::other);
    if (name != name_of(kind)) json_.fail("`" + name + "` is no column type");
  }
  void operator()(std::string_view key, std::vector<std::string>& texts) const {
    texts = json_.strings_at(key);
  }
  template <class Item>
  void operator()(std::string_view key, std::vector<Item>& items) const {
    const std::vector<Json> values = json_.items_at(key);
    items.reserve(values.size());
    for (const Json& value : values) items.push_back(read<Item>(value));
  }

 private:
  explicit FieldReader(const Json& json) : json_(json) {}

  const Json& json_;
};

}  // namespace

std::string schema_json(const Schema& schema, const std::vector<std::string>& order) {
  JsonWriter json;
  json.begin_object().key("schema").take();  // Only the depth is wanted of this.
  JsonWriter line(JsonWriter::Layout::compact);
  FieldWriter members(line);
  FieldWriter tables(json, &members);
  json.begin_object().key("tables").begin_array();
  for (const std::string& name : order) tables.write(schema.tables.at(name));
  return json.end().end().take();
}

RecordedSchema read_schema(const Json& json) {
  RecordedSchema recorded;
  for (const Json& table : json["tables"].items()) recorded.add(FieldReader::read<Table>(table));
  return recorded;
}

}  // namespace varve
