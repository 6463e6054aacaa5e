#include "author/pulled_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/compare.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

/// The tables, and all that they need or that is attached to them.
class Selection {
 public:
  Selection(const Schema& live, const std::vector<std::string>& tables) : live_(live) {
    for (const Object& object : live.objects) {
      // What a body needs is not recorded, so a trigger may need any routine, sequence or extension.
      const bool is_callable =
          object.is_routine() || object.kind == ObjectKind::sequence || object.kind == ObjectKind::extension;
      if (is_callable && !needs_a_table(object)) take(object.id());
    }
    for (const std::string& table : tables) take({ObjectKind::table, table});
  }

  [[nodiscard]] bool has(const ObjectId& id) const { return taken_.contains(id); }

 private:
  void take(const ObjectId& id) {
    if (!id.table.empty()) take({ObjectKind::table, id.table});
    if (!taken_.insert(id).second) return;
    if (const Table* table = id.kind == ObjectKind::table ? find_in(live_.tables, id.name) : nullptr)
      take_parts(*table);
    for (const Object& object : live_.objects) {
      if (object.id() == id) {
        for (const ObjectId& used : object.uses) take(used);
      } else if ((object.is_property() && object.subject() == id) ||
                 (object.table == id.name && id.table.empty())) {
        take(object.id());
      }
    }
  }

  void take_parts(const Table& table) {
    for (const ForeignKey& key : table.foreign_keys) take({ObjectKind::table, key.target});
    for (const std::string& child : with_descendants(live_, table.name)) take({ObjectKind::table, child});
    if (const auto* uses = find_in(live_.table_uses, table.name)) {
      for (const ObjectId& used : *uses) take(used);
    }
  }

  const Schema& live_;
  std::set<ObjectId> taken_;
};

std::string unexpressed_line(Dialect dialect, const Table& live, const Difference& difference) {
  std::string line = describe(difference);
  const Column* column = find_named(live.columns, difference.name);
  if (difference.kind == Difference::Kind::extra)
    return replace_all(line, " is extra", " is not in the model");
  if (column != nullptr && difference.aspect == "type")
    return fmt::format("{}: it is {}", line, rules_of(dialect).type_sql(column->type));
  if (column != nullptr && difference.aspect == "default")
    return fmt::format("{}: it is {}", line, column->default_sql);
  return line;
}

}  // namespace

void name_key_targets(Schema& schema) {
  for (auto& [name, table] : schema.tables) {
    for (ForeignKey& key : table.foreign_keys) {
      const Table* target = find_in(schema.tables, key.target);
      if (key.target_columns.empty() && target != nullptr) key.target_columns = target->primary_key.columns;
    }
  }
}

Schema baseline_of(const Schema& live, const Schema& built, const std::vector<std::string>& chosen) {
  std::optional<Selection> selection;
  if (!chosen.empty()) selection.emplace(live, chosen);
  std::set<ObjectId> made;
  for (const Object& object : built.objects) made.insert(object.id());
  const auto is_wanted = [&](const ObjectId& id) {
    return !made.contains(id) && (!selection || selection->has(id));
  };

  Schema baseline{.table_uses = live.table_uses};
  for (const auto& [name, table] : live.tables) {
    if (!built.tables.contains(name) && is_wanted({ObjectKind::table, name}))
      baseline.tables.emplace(name, table);
  }
  for (const auto& [name, values] : live.enums) {
    if (!built.enums.contains(name) && is_wanted({ObjectKind::type, name}))
      baseline.enums.emplace(name, values);
  }
  std::ranges::copy_if(live.objects, std::back_inserter(baseline.objects), is_wanted, &Object::id);
  return baseline;
}

void remove_privileges(Schema& schema) {
  std::erase_if(schema.objects, [](const Object& object) {
    return object.kind == ObjectKind::owner || object.kind == ObjectKind::grant ||
           object.kind == ObjectKind::default_privileges;
  });
  for (Object& object : schema.objects) object.role.clear();
}

std::set<std::string> roles_in(const Schema& schema) {
  std::set<std::string> roles;
  for (const Object& object : schema.objects) {
    if (!object.role.empty() && object.role != "PUBLIC") roles.insert(object.role);
  }
  return roles;
}

void refuse_unsupported(const Schema& baseline) {
  std::vector<std::string> names;
  for (const Object& object : baseline.objects) {
    if (object.kind == ObjectKind::unsupported) names.push_back(object.name);
  }
  if (names.empty()) return;
  throw Error({.code = "unsupported-object",
               .message = "a baseline cannot make " + join(names, "; "),
               .hint = "nothing was written; pull the tables that do not need it with --table, or first make "
                       "it in a hand-written migration (`varve new`), and add that file's name to the table "
                       "`migrations`"});
}

std::vector<std::string> unexpressed_in(Dialect dialect, const Table& live, const Table& modelled) {
  std::vector<std::string> lines;
  for (const Difference& difference : differences(live, modelled, {dialect, Strictness::structure})) {
    // What the model has in place of something is told once, by the line for that.
    if (difference.kind != Difference::Kind::missing)
      lines.push_back(unexpressed_line(dialect, live, difference));
  }
  for (const Column& column : live.columns) {
    if (!column.extra.empty())
      lines.push_back(fmt::format("column {}.{} has {}", live.name, column.name, column.extra));
  }
  return lines;
}

}  // namespace varve
