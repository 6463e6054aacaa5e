#include "diff/clearance.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/partition_indexes.hpp"
#include "diff/postponement.hpp"
#include "diff/soundness.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/built_on.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

using ColumnNames = std::set<std::pair<std::string, std::string>>;

/// No engine turns one kind of generated column into another in place.
bool must_be_made_again(Dialect dialect, const Column& column, const Column* wanted) {
  if (wanted == nullptr || (column.generated.empty() && wanted->generated.empty())) return false;
  return !same_expression(dialect, column.generated, wanted->generated) || column.stored != wanted->stored ||
         column.type != wanted->type;
}

class Clearing {
 public:
  Clearing(Dialect dialect, const Schema& target, const std::vector<Object>& dropped,
           const std::vector<Object>& redefined)
      : dialect_(dialect),
        engine_(capabilities_of(dialect)),
        target_(target),
        dropped_(dropped),
        redefined_(redefined) {}

  Schema run(const Schema& real) {
    Schema schema = real;
    note_wanted_names(schema);
    for (auto& [name, table] : schema.tables) {
      const Table* wanted = find_in(target_.tables, name);
      const auto* uses = find_in(schema.table_uses, name);
      used_dropped_ = used_among(dropped_, uses);
      used_redefined_ = used_among(redefined_, uses);
      const bool is_in_a_family = table.options.starts_with("PARTITION BY") || !table.lineage.bound.empty();
      if (used_dropped_.empty() && used_redefined_.empty() && wanted != nullptr && *wanted == table &&
          !is_in_a_family)
        continue;
      const Table before = table;
      // The engine carries its parent's changes over to a partition.
      if (table.lineage.bound.empty()) clear_table(table, wanted);
      if (engine_.records_dependencies) clear_misattached_indexes(table, real, target_);
      if (must_be_detached(before, real)) table.lineage = {};
      give_up_names(table);
      if (table.indexes != before.indexes || table.primary_key != before.primary_key) lost_keys_.insert(name);
    }
    for (const Object& object : dropped_) {
      if (object.kind == ObjectKind::constraint) lost_keys_.insert(object.table);
    }
    for (auto& [name, table] : schema.tables) clear_foreign_keys(table, schema);
    return schema;
  }

 private:
  static std::vector<const Object*> used_among(const std::vector<Object>& objects,
                                               const std::vector<ObjectId>* uses) {
    std::vector<const Object*> used;
    for (const Object& object : objects) {
      if (uses != nullptr && contains(*uses, object.id())) used.push_back(&object);
    }
    return used;
  }

  [[nodiscard]] bool refers_to_any(std::string_view sql, const std::vector<const Object*>& objects) const {
    return std::ranges::any_of(objects,
                               [&](const Object* object) { return refers_to(dialect_, sql, *object); });
  }

  [[nodiscard]] bool goes_stale(std::string_view sql) const {
    return refers_to_any(sql, used_dropped_) || refers_to_any(sql, used_redefined_);
  }

  void clear_table(Table& table, const Table* wanted) {
    std::vector<std::string> gone;
    std::vector<std::string> converted;
    for (Column& column : table.columns) {
      if (contains(table.lineage.inherited, column.name)) continue;
      const bool loses_type = refers_to_any(column.type.name + " " + column.collation, used_dropped_);
      const auto is_read = [&](const std::string& name) {
        return mentions(dialect_, column.generated, name);
      };
      if (must_be_made_again(dialect_, column,
                             wanted != nullptr ? find_named(wanted->columns, column.name) : nullptr) ||
          (!column.generated.empty() &&
           (loses_type || goes_stale(column.generated) || std::ranges::any_of(gone, is_read)))) {
        gone.push_back(column.name);
      } else if (loses_type) {
        column = {.name = column.name, .nullable = column.nullable};
        converted.push_back(column.name);
      } else if (refers_to_any(column.default_sql, used_dropped_)) {
        column.default_sql.clear();
      }
    }
    const auto is_bound = [&](const Definition& part, const std::string& sql) {
      return std::ranges::any_of(
                 gone, [&](const std::string& name) { return is_built_on(dialect_, part, name); }) ||
             std::ranges::any_of(converted,
                                 [&](const std::string& name) { return mentions(dialect_, sql, name); });
    };
    std::erase_if(table.columns, [&](const Column& column) {
      return contains(gone, column.name) || is_bound(column, column.generated);
    });
    std::erase_if(table.indexes, [&](const Index& index) {
      const std::string sql = index.where + join(index.parts, "", [](const IndexPart& part) {
                                return " " + part.expression + " " + part.extra;
                              });
      return is_bound(index, sql) || goes_stale(sql);
    });
    std::erase_if(table.checks, [&](const Check& check) {
      return !contains(table.lineage.inherited, check.name) &&
             (is_bound(check, check.expression) || refers_to_any(check.expression, used_dropped_));
    });
    if (is_bound(table.primary_key, "")) table.primary_key = {};
    append(converted, std::move(gone));
    for (std::string& name : converted) unsettled_.emplace(table.name, std::move(name));
  }

  /// To get other bounds; or since tables are dropped last, and another partition may need its bounds. Nor
  /// can a partition be dropped while a key points at its parent.
  [[nodiscard]] bool must_be_detached(const Table& table, const Schema& real) const {
    const Lineage& lineage = table.lineage;
    if (lineage.bound.empty() || !target_.tables.contains(lineage.parents.front()) ||
        is_repartitioned(dialect_, real, target_, table.name))
      return false;
    if (const Table* wanted = find_in(target_.tables, table.name))
      return wanted->lineage.bound != lineage.bound;
    return std::ranges::any_of(target_.tables, [&](const auto& entry) {
      const Table* old = find_in(real.tables, entry.first);
      const Lineage& other = entry.second.lineage;
      return (other.parents == lineage.parents && (old == nullptr || old->lineage.bound != other.bound)) ||
             std::ranges::count(entry.second.foreign_keys, lineage.parents.front(), &ForeignKey::target) > 0;
    });
  }

  /// The lists of a table whose names must be unique in all of its schema.
  void for_each_shared_list(const auto& visit) const {
    if (!engine_.index_names_per_table) visit(&Table::indexes);
    if (engine_.constraint_names_per_table || !engine_.alters_constraints) return;
    visit(&Table::foreign_keys);
    visit(&Table::checks);
  }

  void note_wanted_names(const Schema& real) {
    for (const auto& [name, table] : target_.tables) {
      const Table* old = find_in(real.tables, name);
      if (old != nullptr && *old == table) continue;
      const auto want = [&](const std::string& member) {
        if (!member.empty()) wanted_names_[{table.schema, member}] = table.name;
      };
      want(table.primary_key.name);
      for_each_shared_list([&](auto list) {
        for (const auto& member : table.*list) want(member.name);
      });
    }
  }

  void give_up_names(Table& table) const {
    const auto is_anothers = [&](const auto& member) {
      const std::string* owner = find_in(wanted_names_, std::pair(table.schema, member.name));
      return owner != nullptr && *owner != table.name;
    };
    if (is_anothers(table.primary_key)) table.primary_key = {};
    for_each_shared_list([&](auto list) { std::erase_if(table.*list, is_anothers); });
  }

  void clear_foreign_keys(Table& table, const Schema& schema) const {
    const auto is_unsettled = [this](const std::string& name, const std::vector<std::string>& columns) {
      return std::ranges::any_of(
          columns, [&](const std::string& column) { return unsettled_.contains({name, column}); });
    };
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
      return is_unsettled(table.name, key.columns) ||
             (engine_.checks_references && (is_unsettled(key.target, key.target_columns) ||
                                            (lost_keys_.contains(key.target) &&
                                             !is_key_of(schema.tables.at(key.target), key.target_columns))));
    });
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Schema& target_;
  const std::vector<Object>& dropped_;
  const std::vector<Object>& redefined_;
  // By the table at hand.
  std::vector<const Object*> used_dropped_;
  std::vector<const Object*> used_redefined_;
  ColumnNames unsettled_;
  std::set<std::string> lost_keys_;  ///< The tables that may have lost a unique key.
  std::map<std::pair<std::string, std::string>, std::string>
      wanted_names_;  ///< By schema and name, the table.
};

}  // namespace

bool refers_to(Dialect dialect, std::string_view sql, const Object& object) {
  // These are named in strings, and an operator is no name at all.
  const bool may_hide = object.kind == ObjectKind::sequence || object.kind == ObjectKind::operator_symbol ||
                        object.kind < ObjectKind::type;
  return may_hide ? sql.find(object.bare_name()) != std::string_view::npos
                  : mentions_table(dialect, sql, object.bare_name());
}

Table with_ancestors_cleared(Table table, const Schema& real, const Schema& cleared) {
  for (const std::string& name : std::vector(table.lineage.parents)) {
    const Table& before = real.tables.at(name);
    const Table after = with_ancestors_cleared(cleared.tables.at(name), real, cleared);
    const auto is_gone = [&](auto list, const std::string& member) {
      return find_named(before.*list, member) != nullptr && find_named(after.*list, member) == nullptr;
    };
    std::erase_if(table.columns, [&](const Column& column) { return is_gone(&Table::columns, column.name); });
    std::erase_if(table.checks, [&](const Check& check) { return is_gone(&Table::checks, check.name); });
    std::erase_if(table.indexes, [&](const Index& index) {
      const std::string* whole = find_in(table.lineage.attached, index.name);
      return whole != nullptr && is_gone(&Table::indexes, *whole);
    });
    for (Column& column : table.columns) {
      const Column* old = find_named(before.columns, column.name);
      if (old != nullptr) column = altered(column, {name, *old, *find_named(after.columns, column.name)});
    }
  }
  return table;
}

Schema cleared(Dialect dialect, const Schema& real, const Schema& target, const std::vector<Object>& dropped,
               const std::vector<Object>& redefined) {
  return Clearing(dialect, target, dropped, redefined).run(real);
}

}  // namespace varve
