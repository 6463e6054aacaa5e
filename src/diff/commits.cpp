#include "diff/commits.hpp"

#include <utility>

#include "base/values.hpp"
#include "diff/fills.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

constexpr auto is_rename = is_one_of<RenameTable, RenameColumn>;

/// The engine rewrites views and triggers in a rename, and a later change may have to restate them. So
/// their new text must be read back in between.
Changes take_renames_under_objects(Dialect dialect, Changes& changes, const Schema& schema) {
  const auto* table_rename = std::get_if<RenameTable>(&changes.front());
  const std::string& table = table_rename != nullptr ? table_rename->from : table_of(changes.front());
  const auto names_it = [&](const Object& object) {
    return !object.is_property() && uses_table(object, table);
  };
  const auto end = std::ranges::find_if(changes.rbegin(), changes.rend(), is_rename).base();
  const bool restates = !std::all_of(end, changes.end(), is_one_of<RenameMember, AddIndex, DropIndex>);
  if (!capabilities_of(dialect).renames_reach_views || end == changes.begin() || !restates ||
      std::ranges::none_of(schema.objects, names_it))
    return {};
  Changes renames(changes.begin(), end);
  changes.erase(changes.begin(), end);
  return renames;
}

bool adds_enum_values(const AlterColumn& change) {
  return edits_enum_in_place(change) && change.after.type.values.size() > change.before.type.values.size();
}

bool could_use(Dialect dialect, const Change& change, const std::string& value) {
  const auto has_it = [&](const std::string& sql) {
    return sql.find(Ddl{dialect}.text(value)) != std::string::npos;
  };
  if (const auto* alter = std::get_if<AlterColumn>(&change))
    return has_it(alter->after.default_sql) || !alter->backfill.empty();
  if (const auto* add = std::get_if<AddColumn>(&change)) return has_it(add->backfill);
  if (const auto* add = std::get_if<AddCheck>(&change)) return has_it(add->check.expression);
  const auto* add = std::get_if<AddIndex>(&change);
  return add != nullptr &&
         (has_it(add->index.where) || columns_of(add->index).size() < add->index.parts.size());
}

/// PostgreSQL cannot use an enum's new value in the transaction that adds it.
Changes take_new_enum_values(Dialect dialect, Changes& changes) {
  Changes first;
  for (Change& change : changes) {
    auto* alter = std::get_if<AlterColumn>(&change);
    if (alter == nullptr || !adds_enum_values(*alter)) continue;
    const auto is_used = [&](const std::string& value) {
      return !contains(alter->before.type.values, value) &&
             std::ranges::any_of(changes,
                                 [&](const Change& each) { return could_use(dialect, each, value); });
    };
    if (std::ranges::none_of(alter->after.type.values, is_used)) continue;
    AlterColumn widen{alter->table, alter->before, alter->before};
    widen.after.type.values = alter->before.type.values = alter->after.type.values;
    for (const Change& earlier : changes) {
      const auto* rename = std::get_if<RenameColumn>(&earlier);
      if (rename != nullptr && rename->to == alter->before.name)
        widen.before.name = widen.after.name = rename->from;
    }
    first.emplace_back(std::move(widen));
  }
  if (!first.empty() && is_one_of<RenameTable>(changes.front())) {
    first.insert(first.begin(), std::move(changes.front()));
    changes.erase(changes.begin());
  }
  return first;
}

/// Leaves each column that becomes required nullable for now, under a check that can be validated
/// without blocking writers. Returns the changes that finish the job.
Changes take_not_null(Dialect dialect, Changes& changes) {
  if (std::ranges::any_of(changes, is_one_of<AddPrimaryKey>)) return {};
  Changes proofs;
  Changes finish;
  for (Change& change : changes) {
    auto* alter = std::get_if<AlterColumn>(&change);
    if (alter == nullptr || !alter->before.nullable || alter->after.nullable || alter->after.auto_increment)
      continue;
    const Column required = alter->after;
    const Check proof = not_null_check(dialect, alter->table, required.name);
    alter->after.nullable = true;
    proofs.emplace_back(AddCheck{alter->table, proof});
    finish.emplace_back(AlterColumn{alter->table, alter->after, required});
    finish.emplace_back(DropCheck{alter->table, proof});
  }
  append(changes, std::move(proofs));
  return finish;
}

/// A unique index that replaces another is built in the same transaction, or duplicates could slip in.
std::vector<Changes> cut_for_writers(Dialect dialect, Changes changes) {
  Changes finish = take_not_null(dialect, changes);
  const bool drops_unique = std::ranges::any_of(changes, [](const Change& change) {
    const auto* drop = std::get_if<DropIndex>(&change);
    return drop != nullptr && drop->index.unique;
  });
  Changes indexes = extract(changes, [&](const Change& change) {
    const auto* add = std::get_if<AddIndex>(&change);
    if (add == nullptr || (add->index.unique && drops_unique)) return false;
    return !add->index.constraint || add->index.extra.empty();
  });
  Changes constraints = indexes.empty() ? Changes() : extract(changes, is_one_of<AddCheck, AddForeignKey>);
  std::vector<Changes> files{std::move(changes)};
  // Runners that send a file as one query can build an index concurrently only if it is alone there.
  for (Change& index : indexes) files.push_back({std::move(index)});
  append(files, {std::move(constraints), std::move(finish)});
  return files;
}

bool does_nothing(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && are_identical(alter->before, alter->after) && alter->backfill.empty() &&
         alter->renamed_values.empty();
}

}  // namespace

Changes joined(std::vector<Changes> files) {
  Changes changes;
  for (Changes& file : files) append(changes, std::move(file));
  return changes;
}

std::vector<Changes> cut_at_commits(Dialect dialect, Changes changes, const Schema& schema, bool online) {
  std::vector<Changes> files;
  if (!is_one_of<CreateTable>(changes.front())) {
    files.push_back(take_new_enum_values(dialect, changes));
    files.push_back(take_renames_under_objects(dialect, changes, schema));
  }
  const Capabilities& engine = capabilities_of(dialect);
  if (!online || engine.locks_whole_database) {
    files.push_back(std::move(changes));
  } else if (!engine.concurrent_indexes) {
    append(files, cut_at_backfills(dialect, std::move(changes), schema));
  } else {
    for (Changes& group : cut_at_backfills(dialect, std::move(changes), schema))
      append(files, cut_for_writers(dialect, std::move(group)));
  }
  for (Changes& file : files) std::erase_if(file, does_nothing);
  std::erase_if(files, [](const Changes& file) { return file.empty(); });
  return files;
}

}  // namespace varve
