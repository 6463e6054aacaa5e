#include "diff/meanwhile.hpp"

#include <algorithm>

#include "base/values.hpp"
#include "diff/likeness.hpp"
#include "diff/twins.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/built_on.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

/// Whether rows that only the old release knows of would keep the new one from deleting their parent.
bool holds_parent(const ForeignKey& key) { return key.on_delete.empty() || key.on_delete == "RESTRICT"; }

class TableMeanwhile {
 public:
  TableMeanwhile(Dialect dialect, const Table& now, const Table& wanted, const RollingPlan& plan)
      : like_{dialect, Strictness::meaning},
        now_(now),
        renamed_(as_if_renamed(dialect, now, plan.renames)),
        wanted_(wanted),
        plan_(plan) {}

  [[nodiscard]] Table table() const {
    Table table = now_;
    for (Column& column : table.columns) column = for_both(column);
    for (const Column& column : wanted_.columns) {
      if (find_named(now_.columns, column.name) == nullptr) table.columns.push_back(as_new(column));
    }
    table.indexes =
        members(&Table::indexes, [this](const Index& index) { return !index.unique || is_on_a_null(index); });
    table.foreign_keys = members(&Table::foreign_keys, [this](const ForeignKey& key) {
      return is_on_a_null(key) && !holds_parent(key);
    });
    table.checks = kept(&Table::checks, [](const Check& /*check*/) { return false; });
    return table;
  }

 private:
  [[nodiscard]] Column for_both(Column column) const {
    if (plan_.rename_of(now_.name, column.name) != nullptr) return column;
    const Column* wanted = find_named(wanted_.columns, column.name);
    if (wanted == nullptr) {
      column.nullable = column.nullable || needs_a_value(column);
      return column;
    }
    return column.generated.empty() && wanted->generated.empty()
               ? loosest(like_.dialect, now_, column, *wanted)
               : *wanted;
  }

  /// A default that came with the column would be the value of the existing rows too.
  [[nodiscard]] Column as_new(Column column) const {
    if (std::ranges::any_of(plan_.fills, [&](const FillColumn& fill) {
          return fill.table == now_.name && fill.column.name == column.name;
        }))
      column.default_sql.clear();
    column.nullable = column.nullable || needs_a_value(column);
    return column;
  }

  /// Whether the member is on a column in which the new release leaves NULL, and so binds only the old one.
  [[nodiscard]] bool is_on_a_null(const Definition& member) const {
    return std::ranges::any_of(now_.columns, [&](const Column& column) {
      return column.default_sql.empty() && find_named(wanted_.columns, column.name) == nullptr &&
             plan_.rename_of(now_.name, column.name) == nullptr &&
             is_built_on(like_.dialect, member, column.name);
    });
  }

  [[nodiscard]] bool waits_for_a_type(const Definition& member) const {
    return std::ranges::any_of(plan_.narrowings, [&](const Twin& twin) {
      return twin.table == now_.name && is_built_on(like_.dialect, member, twin.original.name);
    });
  }

  /// Those that the new schema has too, and those that cannot stand in the new release's way.
  template <class Member, class Test>
  [[nodiscard]] std::vector<Member> kept(std::vector<Member> Table::* list, Test is_harmless) const {
    std::vector<Member> members;
    for (std::size_t i = 0; i < (now_.*list).size(); ++i) {
      const Member& member = (now_.*list)[i];
      const auto is_alike = [&](const Member& each) { return like_.same_shape(each, (renamed_.*list)[i]); };
      const bool is_replaced =
          std::ranges::any_of(wanted_.*list, [&](const Member& each) { return each.name == member.name; });
      if (std::ranges::any_of(wanted_.*list, is_alike) ||
          (is_replaced ? waits_for_a_type(member) : is_harmless(member)))
        members.push_back(member);
    }
    return members;
  }

  template <class Member, class Test>
  [[nodiscard]] std::vector<Member> members(std::vector<Member> Table::* list, Test is_harmless) const {
    std::vector<Member> members = kept(list, is_harmless);
    for (const Member& member : wanted_.*list) {
      const auto stands_for_it = [&](const Member& each) {
        return each.name == member.name || like_.same_shape(each, member);
      };
      if (std::ranges::none_of(members, stands_for_it) && !waits_for_a_type(member))
        members.push_back(member);
    }
    return members;
  }

  Likeness like_;
  const Table& now_;
  Table renamed_;
  const Table& wanted_;
  const RollingPlan& plan_;
};

}  // namespace

Schema meanwhile(Dialect dialect, const Schema& now, const Schema& target, const RollingPlan& plan) {
  Schema schema = now;
  for (const auto& [name, wanted] : target.tables) {
    const Table* table = find_in(now.tables, name);
    add_table(schema, table == nullptr || *table == wanted
                          ? wanted
                          : TableMeanwhile(dialect, *table, wanted, plan).table());
  }
  for (auto& [name, table] : schema.tables) {
    if (target.tables.contains(name)) continue;
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
      return target.tables.contains(key.target) && holds_parent(key);
    });
  }
  for (const auto& [table, uses] : target.table_uses) append(schema.table_uses[table], uses);

  const auto must_wait = [&](const Object& object) {
    return object.kind == ObjectKind::constraint ||
           std::ranges::any_of(plan.narrowings, [&](const Twin& twin) {
             return contains(object.uses, ObjectId{ObjectKind::column, twin.original.name, twin.table});
           });
  };
  for (const Object& object : target.objects) {
    Object* old = find_where(schema.objects, [&](const Object& each) {
      return each.name == object.name && each.id() == object.id();
    });
    if (old == nullptr) {
      const SchemaIndex present(schema);
      const bool has_subject = !object.is_property() || present.has(object.subject());
      if (has_subject && object.kind != ObjectKind::constraint) schema.objects.push_back(object);
      continue;
    }
    const bool takes_away =
        (object.kind == ObjectKind::type && !rules_of(dialect).changes_in_place(*old, object)) ||
        (object.is_view() && plan.late_views.contains(object.name));
    if (!takes_away && !must_wait(object)) *old = object;
  }
  schema.objects = in_dependency_order(std::move(schema.objects));
  return schema;
}

}  // namespace varve
