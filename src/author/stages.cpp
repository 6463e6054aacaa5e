#include "author/stages.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/rolling_plan.hpp"
#include "diff/transition.hpp"
#include "engine/common/working_schema.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// Preparations, the changes themselves, and what the engine has left to do after them.
constexpr int kMostAttempts = 8;

/// MySQL's keys are set aside for any change to their columns, and checking them again blocks writers. A
/// change that is made in place needs neither.
void leave_keys_in_place(std::vector<Changes>& files) {
  const Changes changes = joined(files);
  const auto disturbs_keys = [](const Change& change) {
    const auto* alter = std::get_if<AlterColumn>(&change);
    const auto* drop = std::get_if<DropIndex>(&change);
    return (alter != nullptr && converts_values(*alter)) || (drop != nullptr && drop->index.unique) ||
           is_one_of<DropPrimaryKey, CarryRows>(change);
  };
  if (std::ranges::any_of(changes, disturbs_keys)) return;
  for (Changes& file : files) {
    std::erase_if(file, [&](const Change& change) {
      return is_one_of<AddForeignKey, DropForeignKey>(change) && contains(changes, inverse({change}).front());
    });
  }
  std::erase(files, Changes());
}

/// The engine quotes names only where it must.
void keep_spelling_of_defaults(Dialect dialect, const Schema& now, Schema& goal) {
  for (auto& [name, table] : goal.tables) {
    const Table* present = find_in(now.tables, name);
    for (Column& column : table.columns) {
      const Column* old = present != nullptr ? find_named(present->columns, column.name) : nullptr;
      if (old != nullptr && same_expression(dialect, old->default_sql, column.default_sql))
        column.default_sql = old->default_sql;
    }
  }
}

}  // namespace

Stages::Stages(Drafter& drafter, const Drafter::Position& start, Rehearsal& rehearsal,
               RenderOptions rendering)
    : drafter_(drafter),
      rehearsal_(rehearsal),
      rendering_(rendering),
      at_once_(drafter.changes_since(start)),
      target_(read()) {
  drafter.take_back(start);
  now_ = read();
}

Schema Stages::read() {
  Schema schema = with_enums_as_objects(rehearsal_.db().introspect(), drafter_.declared_enums());
  std::erase_if(schema.objects,
                [](const Object& object) { return object.name.find(kTriggerPrefix) != std::string::npos; });
  return schema;
}

const Column& Stages::column(const std::string& table, const std::string& name) const {
  return *find_named(table_in(now_, table).columns, name);
}

void Stages::write_files(std::vector<Changes> files, RenderOptions options) {
  drafter_.add(std::move(files), now_, options);
  now_ = read();
}

void Stages::write(Changes changes) {
  if (!changes.empty()) write_files({std::move(changes)}, rendering_);
}

void Stages::write_proven(const Changes& changes) {
  if (changes.empty()) return;
  for (const Change& change : changes) drafter_.rule_out_failure(change);
  RenderOptions options = rendering_;
  options.keys_hold = true;
  write_files(cut_at_commits(dialect(), changes, now_, /*online=*/true), options);
}

void Stages::reach(Schema goal) {
  for (int round = 0;; ++round) {
    keep_spelling_of_defaults(dialect(), now_, goal);
    std::vector<Changes> files = preparations(dialect(), now_, goal);
    if (files.empty()) files = transition(dialect(), now_, goal, {}, table_names(goal), /*online=*/true);
    if (files.empty()) return;
    if (round == kMostAttempts)
      refuse_rolling(table_of(files.front().front()),
                     "varve finds no steps that lead there: " + join(files.front(), "; ", summarize));
    leave_keys_in_place(files);
    for (Changes& file : files)
      std::ranges::for_each(file, [this](Change& change) { spell_as_declared(change); });
    write_files(std::move(files), rendering_);
  }
}

// The engine's spelling is noisier, and MySQL's would not do for MariaDB.
void Stages::spell_as_declared(Change& change) const {
  auto* create = std::get_if<CreateTable>(&change);
  if (create == nullptr) return;
  for (const Change& each : std::views::join(at_once_)) {
    if (!is_one_of<CreateTable>(each) || table_of(each) != table_of(change)) continue;
    Table table = std::get<CreateTable>(each).definition;
    table.foreign_keys = create->definition.foreign_keys;
    create->definition = std::move(table);
  }
}

std::vector<Object> Stages::objects_made_by(const std::vector<std::string>& statements) {
  Connection& db = rehearsal_.db();
  const auto objects = [&db] { return db.introspect(std::vector<std::string>()).objects; };
  std::set<ObjectId> known;
  for (const Object& object : objects()) known.insert(object.id());
  std::vector<Object> made;
  for (const std::string& sql : statements) {
    db.execute(sql);
    std::ranges::copy_if(objects(), std::back_inserter(made),
                         [&](const Object& object) { return known.insert(object.id()).second; });
  }
  for (const Object& object : std::views::reverse(made)) {
    if (!object.is_property()) db.execute("DROP " + object.identity);
  }
  return made;
}

}  // namespace varve
