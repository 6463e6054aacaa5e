#include "applications.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include <algorithm>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace varve::testing {
namespace {

using Words = std::vector<std::string>;

int below(std::size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(limit)));
}

template <class Item>
Item one_of(const std::vector<Item>& items) {
  return items[static_cast<std::size_t>(below(items.size()))];
}

bool is_time(const std::string& type) { return contains(Words{"date", "datetime", "timestamptz"}, type); }

/// The types that can take over the values of this one.
Words successors_of(const std::string& type) {
  Words numbers{"integer", "bigint", "float", "double", "decimal", "boolean", "string", "text"};
  if (is_time(type)) return {"date", "datetime", "timestamptz"};
  if (type == "json") return {"json", "text", "string"};
  if (contains(Words{"string", "text"}, type)) numbers.emplace_back("json");
  if (contains(Words{"string", "text", "integer", "bigint", "enum"}, type))
    append(numbers, Words{"enum", "enum", type});
  return numbers;
}

void draw_type(Attribute& attribute, const Words& types) {
  const bool was_enum = attribute.type == "enum";
  attribute.type = one_of(types);
  attribute.size = one_of<int>({12, 40, 500, 700});
  attribute.values.clear();
  if (attribute.type != "enum") return;
  attribute.renames_value = was_enum && one_in(3);
  attribute.values = {"0", attribute.renames_value ? "one" : "1"};
  if (one_in(4)) std::ranges::reverse(attribute.values);
  for (const char* spare : {"a", "it's"}) {
    if (one_in(2)) attribute.values.insert(attribute.values.begin() + below(3), spare);
  }
}

void draw_parent(Attribute& attribute, const std::vector<int>& parents) {
  attribute.parent = parents.empty() || one_in(5) ? -1 : one_of(parents);
  attribute.on_delete = one_of<std::string>({"", "cascade", "set null", "restrict"});
}

void draw_flags(Attribute& attribute) {
  attribute.required = !attribute.is_key() && one_in(3);
  attribute.has_default = !attribute.is_key() && one_in(3);
  attribute.unique = one_in(4);
}

Attribute any_attribute(int id, const std::vector<int>& parents) {
  Attribute attribute{
      .id = id, .name = fmt::format(fmt::runtime(one_in(4) ? "c{}_id" : "c{}"), id), .type = "bigint"};
  if (attribute.is_key()) {
    draw_parent(attribute, parents);
  } else {
    draw_type(attribute, {"string", "string", "text", "integer", "bigint", "float", "double", "decimal",
                          "boolean", "enum", "enum", "json", "date", "datetime", "timestamptz"});
  }
  draw_flags(attribute);
  attribute.second_is_null = !attribute.required && one_in(3);
  return attribute;
}

void add_rules(Model& model) {
  for (const char* name : {"r1", "r2", "r3"}) {
    if (!one_in(3)) continue;
    std::erase_if(model.rules, [&](const Rule& rule) { return rule.name == name; });
    model.rules.push_back(
        {static_cast<Rule::Kind>(below(5)), name, one_of(model.attributes).id, one_of(model.attributes).id});
  }
}

std::vector<int> possible_parents(const Application& application, bool with_rows) {
  std::vector<int> ids;
  for (const Model& model : application) {
    if (!model.composite && !(with_rows && model.old_table.empty())) ids.push_back(model.id);
  }
  return ids;
}

void draw_key(Model& model) {
  model.key_type = one_of<std::string>({"bigint", "bigint", "integer", "string"});
  model.composite = one_in(6);
}

void fill(Model& model, const Application& application) {
  for (int id = below(4); id >= 0; --id)
    model.attributes.push_back(any_attribute(id, possible_parents(application, false)));
  model.stamped = one_in(4);
  add_rules(model);
}

/// Takes back whatever the engines, or the rows, would rightly refuse.
void make_sound(Model& model, const Application& application) {
  const auto find = [&](int id) {
    return find_where(model.attributes, [id](const Attribute& each) { return each.id == id; });
  };
  const auto can_be_unique = [&](const Attribute& each) {
    return model.old_table.empty() || !each.old_name.empty() || (!each.required && !each.has_default);
  };
  for (Attribute& attribute : model.attributes) {
    if (!contains(possible_parents(application, false), attribute.parent)) attribute.parent = -1;
    attribute.unique = attribute.unique && attribute.type != "json" && can_be_unique(attribute);
  }
  std::erase_if(model.rules, [&](const Rule& rule) {
    const Attribute* first = find(rule.first);
    const Attribute* second = find(rule.second);
    if (first == nullptr || second == nullptr || first->type == "json" || second->type == "json") return true;
    if (rule.kind == Rule::Kind::expression && !contains(Words{"string", "text", "integer"}, first->type))
      return true;
    if (rule.kind == Rule::Kind::check) return first->is_key();
    return rule.kind != Rule::Kind::index && !can_be_unique(*first);
  });
}

void change(Attribute& attribute, const Application& application) {
  if (one_in(6)) attribute.name.insert(0, "new_");
  if (one_in(3) && attribute.is_key()) draw_parent(attribute, possible_parents(application, true));
  if (one_in(3) && !attribute.is_key()) draw_type(attribute, successors_of(attribute.type));
  if (one_in(3)) draw_flags(attribute);
}

void change(Model& model, const Application& application) {
  std::erase_if(model.attributes, [](const Attribute&) { return one_in(7); });
  Words free_names;
  for (Attribute& attribute : model.attributes) {
    change(attribute, application);
    if (attribute.name != attribute.old_name) free_names.push_back(attribute.old_name);
  }
  for (int id = 10 + below(3); id > 10 || model.attributes.empty(); --id) {
    Attribute added = any_attribute(id, possible_parents(application, false));
    if (!free_names.empty() && free_names.back().ends_with("_id") == added.is_key())
      added.name = free_names.back();
    free_names.clear();
    model.attributes.push_back(std::move(added));
  }
  std::erase_if(model.rules, [](const Rule&) { return one_in(5); });
  add_rules(model);
  if (one_in(6)) model.stamped = !model.stamped;
}

std::string literal(const Attribute& attribute) {
  if (attribute.type == "boolean") return "true";
  return "'" + (attribute.renames_value ? "one" : attribute.value(2)) + "'";
}

std::string source_of(const Attribute& attribute, const Application& application) {
  const bool is_number =
      contains(Words{"integer", "bigint", "float", "double", "decimal", "boolean"}, attribute.type);
  const std::string value = is_number && attribute.type != "boolean" ? "1" : literal(attribute);
  std::string keys = fmt::format("type: '{}', required: {}, unique: {}", attribute.type, attribute.required,
                                 attribute.unique);
  if (attribute.type == "string")
    keys += fmt::format(", validation: {{ rule: schema.string().max({}) }}", attribute.size);
  if (attribute.type == "decimal") keys += fmt::format(", precision: 12, scale: {}", attribute.size % 7);
  if (attribute.type == "enum")
    keys +=
        fmt::format(", validation: {{ rule: schema.enum([{}]) }}", join(attribute.values, ", ", json_quote));
  if (attribute.has_default)
    keys += ", default: " + (attribute.type == "enum" ? json_quote(attribute.values.front()) : value);
  if (attribute.required) keys += ", backfill: " + json_quote(value);
  if (attribute.renames_value) keys += ", renamedValues: { '1': 'one' }";
  if (!attribute.old_name.empty() && attribute.old_name != attribute.name)
    keys += fmt::format(", renamedFrom: '{}'", attribute.old_name);
  if (const Model* parent =
          find_where(application, [&](const Model& each) { return each.id == attribute.parent; })) {
    const std::string action =
        attribute.on_delete.empty() ? "" : fmt::format(", onDelete: '{}'", attribute.on_delete);
    keys += fmt::format(", foreignKey: {{ table: '{}'{} }}", parent->table, action);
  }
  return fmt::format("    {}: {{ {} }},\n", attribute.name, keys);
}

/// True of the first row at least, and written with a value of the attribute's own type.
std::string condition(const Attribute& attribute) {
  if (attribute.type == "enum") return attribute.name + " = '0'";
  if (attribute.type == "string" || attribute.type == "text") return attribute.name + " <> 'x'";
  if (attribute.type == "integer" || attribute.type == "decimal") return attribute.name + " >= 0";
  return attribute.name + " IS NOT NULL";
}

std::string source_of(const Rule& rule, const Model& model) {
  const auto attribute = [&](int id) { return *std::ranges::find(model.attributes, id, &Attribute::id); };
  const Attribute first = attribute(rule.first);
  const Attribute second = attribute(rule.second);
  if (rule.kind == Rule::Kind::check) {
    return fmt::format("{{ name: '{}', expression: \"{} OR {} IS NULL OR part > 0\" }},", rule.name,
                       condition(first), first.name);
  }
  std::string columns = "'" + first.name + "'";
  if (rule.kind == Rule::Kind::expression) {
    columns =
        fmt::format("{{ expression: '{}({})' }}", first.type == "integer" ? "abs" : "lower", first.name);
  }
  const bool partial = rule.kind == Rule::Kind::partial_unique;
  if (!partial && first.id != second.id) columns += ", '" + second.name + "'";
  return fmt::format("{{ name: '{}', columns: [{}], unique: {}{} }},", rule.name, columns,
                     rule.kind != Rule::Kind::index,
                     partial ? ", where: " + json_quote(condition(second)) : "");
}

}  // namespace

bool one_in(int chances) { return below(static_cast<std::size_t>(chances)) == chances - 1; }

std::string Attribute::value(int row) const {
  if (is_time(type)) return fmt::format("2020-01-0{}", row);
  return std::to_string(is_key() ? row : row - 1);
}

Application any_application() {
  Application application;
  for (int id = below(3); id >= 0; --id)
    draw_key(application.emplace_back(Model{.id = id, .table = fmt::format("t{}", id)}));
  for (Model& model : application) fill(model, application);
  for (Model& model : application) make_sound(model, application);
  return application;
}

Application any_successor(Application application) {
  std::erase_if(application, [](const Model&) { return one_in(8); });
  std::string free_name = "t9";
  for (Model& model : application) {
    model.old_table = model.table;
    for (Attribute& attribute : model.attributes) attribute.old_name = attribute.name;
    if (one_in(7)) free_name = std::exchange(model.table, "new_" + model.table);
    if (one_in(6)) draw_key(model);
  }
  if (application.empty() || one_in(3))
    draw_key(application.emplace_back(Model{.id = 9, .table = free_name}));
  for (Model& model : application) {
    if (model.old_table.empty()) {
      fill(model, application);
    } else if (!one_in(5)) {
      change(model, application);
    }
  }
  for (Model& model : application) make_sound(model, application);
  return application;
}

std::string source_of(const Model& model, const Application& application) {
  const auto rules = [&](bool checks) {
    return join(model.rules, "", [&](const Rule& rule) {
      return (rule.kind == Rule::Kind::check) == checks ? source_of(rule, model) : "";
    });
  };
  const bool renamed = !model.old_table.empty() && model.old_table != model.table;
  return fmt::format(
      "export default defineModel({{\n  name: 'M{}', table: '{}', {}\n  primaryKey: {}, traits: {{ "
      "useTimestamps: {} }},\n"
      "  indexes: [{}],\n  checks: [{}],\n  attributes: {{\n    id: {{ type: '{}' }}, part: {{ type: "
      "'integer' }},\n{}  }},\n}})\n",
      model.id, model.table, renamed ? "renamedFrom: '" + model.old_table + "'," : "",
      model.composite ? "['id', 'part']" : "'id'", model.stamped, rules(false), rules(true), model.key_type,
      join(model.attributes, "",
           [&](const Attribute& attribute) { return source_of(attribute, application); }));
}

}  // namespace varve::testing
