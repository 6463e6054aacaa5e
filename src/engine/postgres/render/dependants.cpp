#include "engine/postgres/render/dependants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/objects.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/dependencies.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve::postgres {
namespace {

/// Gives the SQL that restores an object's owner and privileges, and takes away those that a new object
/// gets by default. `{source}` selects its name, its owner, and each list of privileges with its column.
constexpr std::string_view kRememberPrivileges = R"(SELECT set_config({setting}, concat_ws('; ',
    format('ALTER {kind} %s OWNER TO %s', name, owner::regrole),
    format('REVOKE ALL ON {kind} %s FROM PUBLIC, %s', name, concat_ws(', ', owner::regrole, (SELECT
      string_agg(DISTINCT grantee::regrole::text, ', ') FROM pg_default_acl, aclexplode(defaclacl) WHERE grantee <> 0))),
    string_agg('GRANT ' || privilege_type || format('%s ON {kind} %s TO %s%s', part, name,
      coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), '; ')), false)
  FROM ({source}) AS old (name, owner, acl, part)
  LEFT JOIN aclexplode(nullif(acl, '{{}}')) ON true GROUP BY name, owner)";
constexpr std::string_view kRelationPrivileges =
    R"(SELECT oid::regclass, relowner, coalesce(relacl, acldefault('r', relowner)), '' FROM pg_class WHERE oid = {0}::regclass
    UNION ALL SELECT oid::regclass, relowner, attacl, format(' (%I)', attname) FROM pg_class JOIN pg_attribute ON attrelid = oid
    WHERE oid = {0}::regclass AND NOT attisdropped)";
constexpr std::string_view kRoutinePrivileges =
    R"(SELECT oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner)), '' FROM pg_proc
    WHERE oid = {0}::regprocedure)";

/// `name(types)`, without the names of the arguments that its identity has.
std::string signature_of(const Object& routine) {
  const std::string& identity = routine.identity;
  const std::size_t start = identity.find(' ') + 1;
  return identity.substr(start, identity.find('(') - start) + routine.name.substr(routine.name.find('('));
}

class SettingAside {
 public:
  SettingAside(Script& script, const Schema& schema, const AlterColumn& change)
      : script_(script),
        schema_(schema),
        table_(table_in(schema, change.table)),
        ddl_{Dialect::postgres, table_.schema},
        column_(change.before.name),
        replaces_enum_(!enum_type_of(change.before).empty()) {}

  Script run() {
    for (const Column& column : table_.columns) {
      if (reads(column.generated, column_)) generated_.push_back(column.name);
    }
    if (!generated_.empty())
      privileges_.add(remember_privileges(script_, table_.name, ddl_.table_name(table_.name), false));
    take_members();
    const std::vector<Object> objects = find_objects();
    for (const Object& object : std::views::reverse(objects)) drop(object);
    append(script_.statements, std::move(member_drops_.statements));
    for (const Object& object : objects) {
      if (object.kind == ObjectKind::owner || object.kind == ObjectKind::grant) continue;
      back_.add(ChangeObject{.after = object});
      script_.remade.push_back(object);
    }
    append(back_.statements, std::move(privileges_.statements));
    return std::move(back_);
  }

 private:
  static bool reads(const std::string& sql, const std::string& column) {
    return mentions(Dialect::postgres, sql, column);
  }

  /// An expression holds the values of an enum by their type, which is about to be replaced.
  [[nodiscard]] bool is_bound(const std::string& sql) const {
    return (replaces_enum_ && reads(sql, column_)) ||
           std::ranges::any_of(generated_, [&](const std::string& column) { return reads(sql, column); });
  }

  [[nodiscard]] bool has_generated(const std::vector<std::string>& columns) const {
    return std::ranges::find_first_of(columns, generated_) != columns.end();
  }

  void take_constraint(const std::string& name, const std::string& definition) {
    member_drops_.add(ddl_.alter_table(table_.name, "DROP CONSTRAINT " + kDdl.name(name)));
    back_.add(ddl_.alter_table(table_.name, "ADD " + definition));
    members_.insert(name);
  }

  void take_members() {
    for (const std::string& name : generated_) {
      back_.add(ddl_.alter_table(table_.name, "ADD COLUMN " + column_sql(*find_named(table_.columns, name))),
                {{HazardKind::rewrites, table_.name + "." + name,
                  "the generated column is made again, as the table's last"}});
    }
    if (has_generated(table_.primary_key.columns))
      take_constraint(table_.primary_key.name, kDdl.constraint(table_.primary_key));
    for (const Index& index : table_.indexes) {
      const auto computes = [&](const IndexPart& part) { return is_bound(part.expression); };
      if (!has_generated(columns_of(index)) && !is_bound(index.where) &&
          std::ranges::none_of(index.parts, computes) && (generated_.empty() || !is_bound(index.extra)))
        continue;
      if (index.constraint) {
        take_constraint(index.name, kDdl.constraint(index));
        continue;
      }
      member_drops_.add("DROP INDEX " + ddl_.in_schema(index.name));
      back_.add(ddl_.create_index(table_.name, index));
      members_.insert(index.name);
    }
    for (const Check& check : table_.checks) {
      if (is_bound(check.expression)) take_constraint(check.name, kDdl.constraint(check));
    }
    for (const ForeignKey& key : table_.foreign_keys) {
      if (has_generated(key.columns)) take_constraint(key.name, kDdl.constraint(key));
    }
    for (const std::string& name : generated_)
      member_drops_.add(ddl_.alter_table(table_.name, "DROP COLUMN " + kDdl.name(name)));
  }

  [[nodiscard]] std::vector<Object> find_objects() const {
    const std::vector<std::string> family = with_descendants(schema_, table_.name);
    return with_dependants(schema_.objects, [&](const Object& object) {
      return std::ranges::any_of(object.uses, [&](const ObjectId& used) {
        if (!contains(family, used.table)) return false;
        if (used.kind != ObjectKind::column)
          return members_.contains(used.name) && used.kind != ObjectKind::trigger;
        const bool is_in_the_way =
            object.blocks_retyping() || (replaces_enum_ && object.kind == ObjectKind::constraint);
        return contains(generated_, used.name) || (used.name == column_ && is_in_the_way);
      });
    });
  }

  void drop(const Object& object) {
    if (object.is_view() || object.is_routine()) privileges_.add(remember_privileges(script_, object));
    drop_object(script_, object);
    if (object.is_view())
      script_.statements.back().hazards = {{HazardKind::rewrites, object.name, "the view is made again"}};
  }

  Script& script_;
  const Schema& schema_;
  const Table& table_;
  Ddl ddl_;
  const std::string& column_;
  bool replaces_enum_;
  std::vector<std::string> generated_;  ///< The columns that are computed from the one that changes.
  std::set<std::string> members_;       ///< The indexes and constraints that go.
  Script member_drops_;
  Script back_;
  Script privileges_;
};

}  // namespace

std::string remember_privileges(Script& script, const std::string& name, const std::string& sql_name,
                                bool is_routine) {
  const std::string setting = kDdl.text("varve.grants_" + fingerprint(name));
  const std::string source =
      fmt::format(fmt::runtime(is_routine ? kRoutinePrivileges : kRelationPrivileges), kDdl.text(sql_name));
  script.add(fmt::format(fmt::runtime(kRememberPrivileges), fmt::arg("setting", setting),
                         fmt::arg("kind", is_routine ? "ROUTINE" : "TABLE"), fmt::arg("source", source)),
             {}, "Remember the owner and the privileges.");
  return fmt::format("DO $$ BEGIN EXECUTE current_setting({}); END $$", setting);
}

std::string remember_privileges(Script& script, const Object& object) {
  return remember_privileges(
      script, object.name,
      object.is_routine() ? signature_of(object) : object.identity.substr(name_of(object.kind).size() + 1),
      object.is_routine());
}

Script set_dependants_aside(Script& script, const Schema& schema, const AlterColumn& change) {
  return SettingAside(script, schema, change).run();
}

void restore_properties(Script& script, const Schema& schema, const std::string& table,
                        const std::string& name) {
  for (const Object& object : schema.objects) {
    if (!object.is_property()) continue;
    const auto& [kind, member, holder] = object.subject();
    if ((kind == ObjectKind::index || kind == ObjectKind::constraint) && member == name && holder == table) {
      script.add(object.definition);
      script.remade.push_back(object);
    }
  }
}

}  // namespace varve::postgres
