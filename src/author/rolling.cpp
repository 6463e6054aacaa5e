#include "author/rolling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "author/consent.hpp"
#include "author/rolling_tables.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/likeness.hpp"
#include "diff/meanwhile.hpp"
#include "diff/twins.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/catalog.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

template <class Item>
std::map<std::string, std::vector<Item>> by_table(const std::vector<Item>& items) {
  std::map<std::string, std::vector<Item>> groups;
  for (const Item& item : items) groups[item.table].push_back(item);
  return groups;
}

Column& column_of(Schema& schema, const std::string& table, const std::string& name) {
  return *find_named(schema.tables.at(table).columns, name);
}

ViewColumns columns_of_views(Connection& db) {
  ViewColumns columns;
  for (const Object& view : db.introspect(std::vector<std::string>()).objects) {
    if (!view.is_view()) continue;
    for (const Row& row :
         db.try_query(rules_of(db.dialect()).columns_query(view)).value_or(std::vector<Row>()))
      columns[view.name].push_back(field(row, 0));
  }
  return columns;
}

class RollingAuthor {
 public:
  RollingAuthor(Stages& stages, RollingPlan plan)
      : stages_(stages),
        dialect_(stages.dialect()),
        rules_(*rules_of(dialect_).rolling()),
        plan_(std::move(plan)) {}

  void expand() {
    for (const Twin& twin : plan_.widenings) retype(twin);
    Schema loose = stages_.now();
    for (const Twin& twin : plan_.renames)
      column_of(loose, twin.table, twin.original.name) =
          loosest(dialect_, loose.tables.at(twin.table), twin.original, twin.column);
    stages_.reach(std::move(loose));
    for (auto& [table, twins] : by_table(plan_.renames)) renamed_.push_back(build(table, twins));
    stages_.reach(meanwhile(dialect_, stages_.now(), stages_.target(), plan_));
    fill();
  }

  void contract() {
    stages_.write(removal_of(fill_triggers_));
    Schema with_originals = stages_.target();
    for (const Twins& built : renamed_) hand_over(built, with_originals.tables.at(built.table));
    for (const Twin& twin : plan_.narrowings) retype(twin);
    stages_.reach(std::move(with_originals));
    for (const Twins& built : renamed_) {
      Changes last = removal_of(built.triggers);
      for (const Twin& twin : built.twins) {
        last.emplace_back(DropColumn{twin.table, stages_.column(twin.table, twin.original.name),
                                     stages_.column(twin.table, twin.column.name)});
      }
      stages_.write(std::move(last));
    }
    stages_.reach(stages_.target());
  }

 private:
  /// A table's twins, filled and in step.
  struct Twins {
    std::string table;
    std::vector<Twin> twins;
    MemberCopies members;
    std::vector<Object> triggers;
  };

  std::vector<Object> start_trigger(const std::string& table, std::string_view job, const std::string& column,
                                    Upkeep upkeep) {
    upkeep.name = capped_name(fmt::format("{}{}_{}_{}", kTriggerPrefix, job, replace_all(table, ".", "_"),
                                          replace_all(column, kSparePrefix, "")));
    std::vector<Object> objects =
        stages_.objects_made_by(rules_.create_trigger(stages_.now().tables.at(table), upkeep));
    stages_.write(creation_of(objects));
    return objects;
  }

  Twins build(const std::string& table, std::vector<Twin> twins) {
    state_implicit_defaults(twins);
    Changes additions;
    Changes copies;
    for (Twin& twin : twins) {
      twin.original = stages_.column(table, twin.original.name);
      twin.column = as_added(dialect_, twin);
      additions.emplace_back(AddColumn{table, twin.column, "", twin.original});
      Column filled = twin.column;
      filled.nullable = twin.original.nullable;
      copies.emplace_back(FillColumn{table, filled, "", twin.original.name});
    }
    Twins built{
        table, twins,
        copy_members(dialect_, stages_.now().tables.at(table), stages_.target().tables.at(table), twins)};
    stages_.write(std::move(additions));
    built.triggers = start_trigger(table, "copy", twins.front().column.name, {.twins = twins});
    // Where a key's ON DELETE fires no trigger, the twin needs its own key before it has values.
    const bool keys_first = capabilities_of(dialect_).cascades_past_triggers &&
                            std::ranges::any_of(built.members.additions, is_one_of<AddForeignKey>);
    if (keys_first) stages_.write_proven(built.members.additions);
    stages_.write(std::move(copies));
    if (!keys_first) stages_.write_proven(built.members.additions);
    loosen_originals(twins);
    return built;
  }

  /// MySQL gives a required enum its first value, but a trigger does not see that.
  void state_implicit_defaults(const std::vector<Twin>& twins) {
    if (capabilities_of(dialect_).enums != EnumForm::column_type) return;
    Schema goal = stages_.now();
    for (const Twin& twin : twins) {
      Column& original = column_of(goal, twin.table, twin.original.name);
      if (needs_a_value(original) && !original.type.values.empty())
        original.default_sql = quote_text(dialect_, original.type.values.front());
    }
    stages_.reach(std::move(goal));
  }

  /// MariaDB refuses an INSERT ... SELECT that leaves out a required column, whatever a trigger would give
  /// it. And without transactions, an original outlives its trigger for a moment.
  void loosen_originals(const std::vector<Twin>& twins) {
    if (capabilities_of(dialect_).transactional_ddl) return;
    Schema goal = stages_.now();
    for (const Twin& twin : twins)
      column_of(goal, twin.table, twin.original.name).nullable =
          twin.original.nullable || needs_a_value(twin.original);
    stages_.reach(std::move(goal));
  }

  void retype(const Twin& planned) {
    const Twins built = build(planned.table, {planned});
    Twin twin = built.twins.front();
    twin.column.nullable = twin.original.nullable || planned.column.nullable;
    twin.column.default_sql = planned.column.default_sql;
    Schema goal = stages_.now();
    Column& successor = column_of(goal, twin.table, twin.column.name);
    successor.default_sql = twin.column.default_sql;
    successor.nullable =
        twin.column.nullable || (!capabilities_of(dialect_).transactional_ddl && needs_a_value(twin.column));
    stages_.reach(std::move(goal));
    // The old release may count on a default that the new one does without.
    if (!stages_.drafter().is_past_deploy() && planned.column.default_sql.empty() &&
        !twin.original.default_sql.empty()) {
      const Column& bare = stages_.column(twin.table, twin.column.name);
      AlterColumn keep{twin.table, bare, bare};
      keep.after.default_sql = rules_.converted_default(twin.forth());
      stages_.write({keep});
    }
    Changes changes = take_place(dialect_, stages_.now(), twin, built.members.removals, built.triggers);
    for (const Change& change : changes) stages_.drafter().rule_out_failure(change);
    stages_.write(std::move(changes));
    stages_.write_proven(built.members.renames);
  }

  [[nodiscard]] Refill refill_for(const FillColumn& fill) const {
    Refill refill{fill};
    refill.column.default_sql = stages_.column(fill.table, fill.column.name).default_sql;
    for (const Column& column : stages_.now().tables.at(fill.table).columns) {
      const bool leaves =
          find_named(stages_.target().tables.at(fill.table).columns, column.name) == nullptr &&
          plan_.rename_of(fill.table, column.name) == nullptr;
      if (leaves && mentions(dialect_, fill.backfill, column.name)) refill.leaving.push_back(column);
    }
    if (const Twin* twin = plan_.rename_of(fill.table, fill.column.name))
      refill.twin = Twin{fill.table, stages_.column(fill.table, twin->original.name), fill.column};
    return refill;
  }

  /// New rows get their value first, so that none is missed.
  void fill() {
    Schema with_defaults = stages_.now();
    for (const FillColumn& fill : plan_.fills) {
      Column& column = column_of(with_defaults, fill.table, fill.column.name);
      if (column.default_sql.empty() && column.type == fill.column.type)
        column.default_sql = fill.column.default_sql;
    }
    stages_.reach(std::move(with_defaults));
    for (auto& [table, fills] : by_table(plan_.fills)) {
      Upkeep upkeep;
      for (const FillColumn& fill : fills) upkeep.fills.push_back(refill_for(fill));
      std::erase_if(upkeep.fills,
                    [](const Refill& fill) { return fill.column.nullable && fill.leaving.empty(); });
      if (!upkeep.fills.empty())
        append(fill_triggers_, start_trigger(table, "fill", upkeep.fills.front().column.name, upkeep));
    }
    for (const FillColumn& fill : plan_.fills) stages_.write({fill});
  }

  /// The twins' indexes and keys take over. The originals stay in `goal`, bare.
  void hand_over(const Twins& built, Table& goal) {
    stages_.write(built.members.removals);
    stages_.write_proven(built.members.renames);
    for (const Twin& twin : built.twins)
      goal.columns.push_back(stages_.column(twin.table, twin.original.name));
    const Likeness like{dialect_, Strictness::meaning};
    const Table renamed = as_if_renamed(dialect_, stages_.now().tables.at(built.table), built.twins);
    for (const Check& check : goal.checks) {
      if (std::ranges::any_of(renamed.checks,
                              [&](const Check& each) { return like.same_shape(each, check); }))
        stages_.drafter().rule_out_failure(AddCheck{built.table, check});
    }
  }

  Stages& stages_;
  Dialect dialect_;
  const RollingRules& rules_;
  RollingPlan plan_;
  std::vector<Twins> renamed_;
  std::vector<Object> fill_triggers_;
};

void warn_of_unlike_types(const RollingPlan& plan, Observer& observer) {
  for (const Twin& twin : plan.narrowings) {
    if (holds_every_value(twin.column.type, twin.original.type)) continue;
    observer.warn(as_warning(
        {.code = "retyped-after-deploy",
         .message = fmt::format(
             "{}.{} keeps its old type until after the deploy, so the new release must work with both",
             twin.table, twin.original.name),
         .hint = "give the column a new name too, and each release has it in its own type"}));
  }
}

}  // namespace

void redraft_as_rolling(Drafter& drafter, const Drafter::Position& start, Rehearsal& rehearsal,
                        const GenerateOptions& options, RenderOptions rendering, Observer& observer) {
  const Dialect dialect = rehearsal.dialect();
  const Changes changes = joined(drafter.changes_since(start));
  if (rules_of(dialect).rolling() == nullptr || only_adds(changes)) return;
  const ViewColumns new_views = columns_of_views(rehearsal.db());
  Stages stages(drafter, start, rehearsal, rendering);
  if (std::ranges::any_of(changes, is_one_of<RenameTable>)) {
    roll_table_renames(stages);
    return;
  }
  RollingPlan plan = plan_rolling(
      dialect, stages.now(), stages.target(), changes,
      [&](const std::string& table) { return is_allowed({HazardKind::rewrites, table}, options); });
  plan.late_views = views_that_shrink(columns_of_views(rehearsal.db()), new_views);
  warn_of_unlike_types(plan, observer);
  RollingAuthor author(stages, std::move(plan));
  author.expand();
  drafter.pass_deploy();
  author.contract();
}

}  // namespace varve
