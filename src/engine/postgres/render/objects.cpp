#include "engine/postgres/render/objects.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/render/counters.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "sql/cursor.hpp"

namespace varve::postgres {
namespace {

/// Stands after the AS of a type, a domain or a sequence.
Cursor past_as(const Object& object) {
  Cursor sql(Dialect::postgres, object.definition);
  sql.skip_to({"AS"});
  sql.next();
  return sql;
}

std::string altering(const Object& object, std::string_view action) {
  return phrase({"ALTER", object.identity, action});
}

/// The arguments and the result, neither of which CREATE OR REPLACE can change.
std::string_view heading_of(const Object& routine) {
  return std::string_view(routine.definition).substr(0, routine.definition.find("\n LANGUAGE "));
}

std::vector<std::string> labels_of(const Object& type) {
  Cursor sql = past_as(type);
  sql.accept("ENUM");
  const std::string_view list = sql.parenthesized().value_or("");
  return list.empty() ? std::vector<std::string>() : names_in(Dialect::postgres, list);
}

std::vector<std::string_view> attributes_of(const Object& type) {
  std::vector<std::string_view> attributes =
      split_list(Dialect::postgres, past_as(type).parenthesized().value_or(""));
  std::erase(attributes, "");
  return attributes;
}

/// An enum can gain values anywhere. A composite type can lose attributes, and gain some at its end.
bool type_changes_in_place(const Object& before, const Object& after) {
  if (past_as(before).at("ENUM") && past_as(after).at("ENUM")) {
    const std::vector<std::string> old = labels_of(before);
    std::vector<std::string> kept = labels_of(after);
    std::erase_if(kept, [&](const std::string& label) { return !contains(old, label); });
    return kept == old;
  }
  if (!past_as(before).at("(") || !past_as(after).at("(")) return false;
  std::vector<std::string_view> kept = attributes_of(before);
  std::erase_if(kept, [&](std::string_view each) {
    return !contains(after.shape, Cursor(Dialect::postgres, each).name());
  });
  const std::vector<std::string_view> wanted = attributes_of(after);
  return std::ranges::mismatch(kept, wanted).in1 == kept.end();
}

void change_type(Script& script, const Object& before, const Object& after) {
  if (past_as(after).at("ENUM")) {
    add_enum_values(script, after.identity, labels_of(before), labels_of(after));
    return;
  }
  for (const std::string& name : before.shape) {
    if (!contains(after.shape, name))
      script.add(altering(after, "DROP ATTRIBUTE " + kDdl.name(name) + " CASCADE"));
  }
  for (const std::string_view attribute : attributes_of(after)) {
    if (!contains(attributes_of(before), attribute))
      script.add(altering(after, phrase({"ADD ATTRIBUTE", attribute, "CASCADE"})));
  }
}

struct Domain {
  explicit Domain(const Object& object) {
    Cursor sql = past_as(object);
    base = sql.skip_to({"DEFAULT", "NOT NULL", "CONSTRAINT"});
    if (sql.accept("DEFAULT")) default_sql = sql.skip_to({"NOT NULL", "CONSTRAINT"});
    required = sql.accept("NOT NULL");
    while (sql.accept("CONSTRAINT")) {
      const std::string_view name = sql.next().text;
      checks[name] = sql.skip_to({"CONSTRAINT"});
    }
  }

  std::string_view base;  ///< With its collation.
  std::string_view default_sql;
  bool required = false;
  std::map<std::string_view, std::string_view> checks;
};

void change_domain(Script& script, const Object& before, const Object& after) {
  const Domain old(before);
  const Domain wanted(after);
  if (old.default_sql != wanted.default_sql)
    script.add(altering(
        after, wanted.default_sql.empty() ? "DROP DEFAULT" : clause("SET DEFAULT", wanted.default_sql)));
  if (old.required != wanted.required)
    script.add(altering(after, wanted.required ? "SET NOT NULL" : "DROP NOT NULL"));
  for (const auto& check : old.checks) {
    if (!contains(wanted.checks, check)) script.add(altering(after, clause("DROP CONSTRAINT", check.first)));
  }
  for (const auto& check : wanted.checks) {
    if (!contains(old.checks, check))
      script.add(altering(after, phrase({"ADD CONSTRAINT", check.first, check.second})));
  }
}

void change_sequence(Script& script, const Object& before, const Object& after) {
  const auto is_logged = [](const Object& sequence) {
    return sequence.definition.starts_with("CREATE SEQUENCE");
  };
  if (is_logged(before) != is_logged(after))
    script.add(altering(after, is_logged(after) ? "SET LOGGED" : "SET UNLOGGED"));
  const std::string name = after.identity.substr(after.identity.find(' ') + 1);
  if (past_as(before).rest() != past_as(after).rest())
    script.add(restarting_if_unused(kDdl.text(name), altering(after, clause("AS", past_as(after).rest()))));
}

void change_extension(Script& script, const Object& before, const Object& after) {
  const auto schema_of = [](const Object& extension) {
    Cursor sql(Dialect::postgres, extension.definition);
    sql.skip_to({"SCHEMA"});
    return sql.accept("SCHEMA") ? sql.name() : "public";
  };
  if (schema_of(before) != schema_of(after))
    script.add(altering(after, "SET SCHEMA " + kDdl.name(schema_of(after))));
  if (before.shape != after.shape)
    script.add(altering(after, "UPDATE TO " + kDdl.text(join(after.shape, ""))));
}

}  // namespace

bool PostgresRules::changes_in_place(const Object& before, const Object& after) const {
  switch (before.kind) {
    case ObjectKind::function:
    case ObjectKind::procedure:
      return heading_of(before) == heading_of(after);
    case ObjectKind::view:
      return std::ranges::mismatch(before.shape, after.shape).in1 == before.shape.end();
    case ObjectKind::type:
      return type_changes_in_place(before, after);
    case ObjectKind::domain:
      return Domain(before).base == Domain(after).base;
    case ObjectKind::sequence:
    case ObjectKind::extension:
      return true;
    default:
      // A sequence would be dropped with the column that owned it so far.
      return before.is_property() && before.aspect() != "OWNED BY of";
  }
}

void drop_object(Script& script, const Object& object) {
  Cursor sql(Dialect::postgres, object.definition);
  if (object.kind == ObjectKind::constraint) {
    const std::string constraint = "CONSTRAINT " + kDdl.name(object.name);
    script.add(
        phrase({"ALTER TABLE", object.identity.substr((constraint + " ON ").size()), "DROP", constraint}));
  } else if (object.kind == ObjectKind::published_table) {
    const std::string_view start = sql.skip_to({"ADD TABLE"});
    sql.next();
    script.add(phrase({start, "DROP", sql.skip_to({"(", "WHERE"})}));
  } else if (object.kind == ObjectKind::default_privileges) {
    unset_property(script, {}, object);
  } else {
    script.add(ChangeObject{.before = object});
  }
}

void change_in_place(Script& script, const Schema& schema, const Object& before, const Object& after) {
  const std::size_t first = script.statements.size();
  if (after.is_property()) {
    if (after.kind != ObjectKind::comment && after.kind != ObjectKind::owner &&
        after.aspect() != "sequence of")
      unset_property(script, schema, before);
    set_property(script, after);
  } else if (after.kind == ObjectKind::view) {
    script.add("CREATE OR REPLACE" + after.definition.substr(after.definition.find(' ')));
  } else if (after.kind == ObjectKind::type) {
    change_type(script, before, after);
  } else if (after.kind == ObjectKind::domain) {
    change_domain(script, before, after);
  } else if (after.kind == ObjectKind::sequence) {
    change_sequence(script, before, after);
  } else if (after.kind == ObjectKind::extension) {
    change_extension(script, before, after);
  } else {
    script.add(after.definition);
  }
  if (first < script.statements.size())
    script.statements[first].hazards = hazards_of(ChangeObject{before, after});
}

}  // namespace varve::postgres
