#include "diff/rolling_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/fills.hpp"
#include "diff/twins.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/built_on.hpp"
#include "engine/rules/rules.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"
#include "schema/hints.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// Whether the default gives the same value each time that one statement asks for it.
bool is_steady(Dialect dialect, std::string_view default_sql) {
  constexpr std::array kSteady{"now",     "current_timestamp", "localtimestamp", "utc_timestamp",
                               "curdate", "json_array",        "json_object"};
  for (Cursor sql(dialect, default_sql); !sql.at_end();) {
    const Token token = sql.next();
    if (token.is_name() && sql.at("(") && !contains(kSteady, lower(token.text))) return false;
  }
  return true;
}

bool is_referred_to(const Schema& schema, const std::string& table, const std::string& column) {
  return std::ranges::any_of(schema.tables, [&](const auto& entry) {
    return std::ranges::any_of(entry.second.foreign_keys, [&](const ForeignKey& key) {
      return key.target == table && contains(key.target_columns, column);
    });
  });
}

class RollingPlanner {
 public:
  RollingPlanner(Dialect dialect, const Schema& real, const Schema& target, const Changes& changes)
      : dialect_(dialect),
        rules_(*rules_of(dialect).rolling()),
        real_(real),
        target_(target),
        changes_(changes) {
    for (const Change& change : changes) hints_.add(change);
  }

  RollingPlan plan() && {
    for (const auto& [name, table] : real_.tables) {
      const Table* wanted = find_in(target_.tables, name);
      if (wanted == nullptr || *wanted == table) continue;
      for (const Column& column : wanted->columns) sort_out(table, *wanted, column);
      for (const Column& column : table.columns) {
        if (find_named(wanted->columns, column.name) == nullptr && column.default_sql.empty() &&
            has_rule(column.type, "NOT NULL"))
          refuse_rolling(name + "." + column.name,
                         "its domain is NOT NULL, so the new release cannot leave it out");
      }
      for (const std::string& key : table.primary_key.columns) {
        if (find_named(wanted->columns, key) == nullptr)
          refuse_rolling(name + "." + key, "it is part of the primary key");
      }
    }
    for (const Change& change : changes_) {
      const auto* alter = std::get_if<AlterColumn>(&change);
      if (alter != nullptr && !alter->renamed_values.empty()) {
        refuse_rolling(
            alter->table + "." + alter->after.name, "one column cannot show each release its own values",
            "rename the column too, by hand; or add the new value in one release, move the rows in "
            "batches, and remove the old value in the next");
      }
      if (!backfill_of(change).empty()) add_fill(change);
    }
    return std::move(plan_);
  }

 private:
  void sort_out(const Table& table, const Table& wanted, const Column& column) {
    const ColumnHint* hint = find_in(hints_.columns, std::pair(table.name, column.name));
    const Column* source = hint != nullptr ? find_named(table.columns, hint->renamed_from) : nullptr;
    const Column* same = find_named(table.columns, column.name);
    if (source != nullptr && source != same) {
      const Twin twin{table.name, *source, column};
      const bool only_case =
          !capabilities_of(dialect_).case_sensitive_names && equal_ignoring_case(source->name, column.name);
      if (same != nullptr || only_case || find_named(wanted.columns, source->name) != nullptr)
        refuse(twin, "the two releases would mean different columns by one name");
      plan_.renames.push_back(vetted(table, twin));
    } else if (same != nullptr && same->generated.empty() && column.generated.empty()) {
      const AlterColumn change{table.name, *same, column};
      if (!converts_values(change) || rules_.retypes_in_place(table, change)) return;
      (holds_every_value(same->type, column.type) ? plan_.widenings : plan_.narrowings)
          .push_back(vetted(table, spare_twin(dialect_, change)));
    }
  }

  [[noreturn]] static void refuse(const Twin& twin, const std::string& reason) {
    refuse_rolling(twin.table + "." + twin.original.name, reason);
  }

  [[nodiscard]] Twin vetted(const Table& table, const Twin& twin) const {
    const Column& original = twin.original;
    const auto refuse_if = [&](bool found, const std::string& reason) {
      if (found) refuse(twin, reason);
    };
    for (const std::string& obstacle :
         {obstacle_to_batches(dialect_, real_, table.name, ""), rules_.obstacle_to(twin)})
      refuse_if(!obstacle.empty(), obstacle);
    refuse_if(contains(table.primary_key.columns, original.name), "it is part of the primary key");
    refuse_if(has_counter(original) || has_counter(twin.column), "the engine numbers it");
    refuse_if(!original.generated.empty() || !twin.column.generated.empty(), "it is generated");
    refuse_if(is_referred_to(real_, table.name, original.name) ||
                  is_referred_to(target_, table.name, original.name),
              "a foreign key refers to it");
    refuse_if(!table.lineage.parents.empty() || with_descendants(real_, table.name).size() > 1 ||
                  table.options.starts_with("PARTITION BY"),
              "its table has partitions, heirs or a parent");
    for (const Column& other : table.columns)
      refuse_if(is_built_on(dialect_, other, original.name),
                fmt::format("{} is computed from it", other.name));
    refuse_if(has_rule(original.type, "DEFAULT") || has_rule(twin.column.type, "DEFAULT") ||
                  has_rule(original.type, "NOT NULL") || has_rule(twin.column.type, "NOT NULL"),
              "its domain has a default or is NOT NULL, so its twin cannot start empty");
    if (twin.is_spare()) return twin;

    refuse_if(gains_a_cascade(table, twin),
              "it gains a key whose action fires no trigger, and so would reach only one of the two");
    refuse_if(is_read_by_a_trigger(table.name, original.name), "a trigger of its table names it");
    const Column loose = loosest(dialect_, table, original, twin.column);
    refuse_if(
        loose.nullable && !is_steady(dialect_, loose.default_sql),
        "it is optional and its default varies, so a trigger cannot tell which release has left it out");
    refuse_if(loose.default_sql.empty() && !twin.column.default_sql.empty(),
              "it gains a default along with a new name and type");
    return twin;
  }

  /// Whether the type is a domain with this clause, or is built on one.
  [[nodiscard]] bool has_rule(const ColumnType& type, std::string_view clause) const {
    const auto has_clause = [&](const Object& object) {
      return object.kind == ObjectKind::domain && Cursor(dialect_, object.definition).reaches({clause});
    };
    const std::string name = Cursor(dialect_, type.name).qualified_name().name;
    return !type.name.empty() && !type.name.ends_with(']') &&
           std::ranges::any_of(std::array{&real_, &target_}, [&](const Schema* schema) {
             return std::ranges::any_of(
                 with_dependants(schema->objects, has_clause), [&](const Object& object) {
                   return object.kind == ObjectKind::domain && object.bare_name() == name;
                 });
           });
  }

  [[nodiscard]] bool gains_a_cascade(const Table& table, const Twin& twin) const {
    return capabilities_of(dialect_).cascades_past_triggers &&
           std::ranges::any_of(target_.tables.at(table.name).foreign_keys, [&](const ForeignKey& key) {
             const auto acts_alike = [&](const ForeignKey& old) {
               return contains(old.columns, twin.original.name) &&
                      std::tie(old.target, old.on_delete, old.on_update) ==
                          std::tie(key.target, key.on_delete, key.on_update);
             };
             return contains(key.columns, twin.column.name) &&
                    (key.on_delete == "SET NULL" || !key.on_update.empty()) &&
                    std::ranges::none_of(table.foreign_keys, acts_alike);
           });
  }

  [[nodiscard]] bool is_read_by_a_trigger(const std::string& table, const std::string& column) const {
    return std::ranges::any_of(real_.objects, [&](const Object& trigger) {
      if (trigger.kind != ObjectKind::trigger || trigger.table != table) return false;
      return may_use(dialect_, trigger, table, column) ||
             std::ranges::any_of(real_.objects, [&](const Object& routine) {
               return routine.is_routine() && contains(trigger.uses, routine.id()) &&
                      mentions(dialect_, routine.body, column);
             });
    });
  }

  void add_fill(const Change& change) {
    const std::string& table = table_of(change);
    const auto* alter = std::get_if<AlterColumn>(&change);
    const auto* add = std::get_if<AddColumn>(&change);
    const std::string& name = alter != nullptr
                                  ? alter->after.name
                                  : (add != nullptr ? add->column : std::get<FillColumn>(change).column).name;
    const Table* old = find_in(real_.tables, table);
    const Table* wanted = find_in(target_.tables, table);
    const Column* column = wanted != nullptr ? find_named(wanted->columns, name) : nullptr;
    if (old == nullptr || column == nullptr) return;
    const Column* before = find_named(old->columns, name);
    const FillColumn fill{table, *column, std::string(backfill_of(change))};
    if (contains(plan_.fills, fill) || (before != nullptr && !before->generated.empty())) return;
    if (const std::string obstacle = obstacle_to_batches(dialect_, real_, table, fill.backfill);
        !obstacle.empty())
      refuse_rolling(table + "." + name, obstacle);
    const auto is_read_and_dropped = [&](const Column& each) {
      return find_named(wanted->columns, each.name) == nullptr &&
             mentions(dialect_, fill.backfill, each.name);
    };
    for (const Column& other : wanted->columns) {
      const bool comes_later =
          !other.generated.empty() || (has_counter(other) && capabilities_of(dialect_).counts_after_triggers);
      if (comes_later && (!column->nullable || std::ranges::any_of(old->columns, is_read_and_dropped)) &&
          mentions(dialect_, fill.backfill, other.name))
        refuse_rolling(
            table + "." + name,
            fmt::format("its backfill reads {}, which has no value yet when a trigger sees a new row",
                        other.name));
    }
    plan_.fills.push_back(fill);
  }

  Dialect dialect_;
  const RollingRules& rules_;
  const Schema& real_;
  const Schema& target_;
  const Changes& changes_;
  Hints hints_;
  RollingPlan plan_;
};

}  // namespace

const Twin* RollingPlan::rename_of(const std::string& table, const std::string& column) const {
  return find_where(renames, [&](const Twin& twin) {
    return twin.table == table && (twin.original.name == column || twin.column.name == column);
  });
}

bool only_adds(const Changes& changes) {
  return std::ranges::all_of(changes, [&](const Change& change) {
    if (const auto* add = std::get_if<AddColumn>(&change))
      return !needs_a_value(add->column) && add->backfill.empty();
    if (const auto* object = std::get_if<ChangeObject>(&change)) return !object->before;
    return is_one_of<CreateTable, AddIndex, AddForeignKey>(change);
  });
}

RollingPlan plan_rolling(Dialect dialect, const Schema& real, const Schema& target, const Changes& changes,
                         const std::function<bool(const std::string&)>& may_fire_triggers) {
  RollingPlan plan = RollingPlanner(dialect, real, target, changes).plan();
  for (const std::vector<Twin>* twins : {&plan.renames, &plan.widenings, &plan.narrowings}) {
    for (const Twin& twin : *twins) {
      const std::vector<const Object*> fired = triggers_on_update(dialect, real, twin.table);
      if (fired.empty() || may_fire_triggers(twin.table)) continue;
      refuse_rolling(twin.table + "." + twin.original.name,
                     fmt::format("copying it would fire the {} for each row", fired.front()->title()),
                     fmt::format("if that does no harm, pass `--allow rewrites:{}`", twin.table));
    }
  }
  return plan;
}

std::set<std::string> views_that_shrink(const ViewColumns& before, const ViewColumns& after) {
  const auto has_more = [](const std::vector<std::string>& a, const std::vector<std::string>& b) {
    return std::ranges::any_of(a, [&](const std::string& column) { return !contains(b, column); });
  };
  std::set<std::string> late;
  for (const auto& [view, old] : before) {
    const std::vector<std::string>* wanted = find_in(after, view);
    if (wanted == nullptr || !has_more(old, *wanted)) continue;
    if (has_more(*wanted, old))
      refuse_rolling("the view " + view, "it both loses and gains a column",
                     "let it have both for one release");
    late.insert(view);
  }
  return late;
}

void refuse_rolling(const std::string& subject, const std::string& reason, std::string hint) {
  throw Error({.code = "cannot-roll",
               .message = fmt::format("{} cannot change while both releases run: {}", subject, reason),
               .hint = hint.empty() ? "generate this change by itself, without --rolling, and apply it while "
                                      "no release needs the table"
                                    : std::move(hint)});
}

}  // namespace varve
