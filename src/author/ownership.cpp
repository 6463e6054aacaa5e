#include "author/ownership.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "apply/source.hpp"
#include "author/dependants.hpp"
#include "author/references.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/likeness.hpp"
#include "diff/soundness.hpp"
#include "engine/rules/rules.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

/// By the table's name in lower case.
using Owners = std::map<std::string, const PackageFile*>;

void follow_owner(Owners& owners, const Effect& effect, const PackageFile& file,
                  std::vector<Diagnostic>& clashes) {
  if (effect.kind != Effect::Kind::table || effect.temporary || effect.verb == Effect::Verb::alter) return;
  if (effect.verb != Effect::Verb::create) {
    const bool was_owned = owners.erase(lower(effect.name)) > 0;
    if (was_owned && effect.verb == Effect::Verb::rename) owners[lower(effect.new_name)] = &file;
    return;
  }
  const PackageFile* first = owners.emplace(lower(effect.name), &file).first->second;
  if (first->package() == file.package()) return;
  clashes.push_back({.code = "table-owned",
                     .message = fmt::format("the packages {} and {} both create the table {}",
                                            first->package(), file.package(), effect.name),
                     .hint = "an application can have only one of them",
                     .location = Location{.file = file.name}});
}

Owners owners_of(Dialect dialect, std::span<const PackageFile> packages, std::vector<Diagnostic>& clashes) {
  Owners owners;
  for (const PackageFile& file : packages) {
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      for (const Effect& effect : effects_of(dialect, statement.sql).changes)
        follow_owner(owners, effect, file, clashes);
    });
  }
  return owners;
}

/// What a package drops or renames of the tables that models declare.
std::vector<Diagnostic> model_tables_changed_by(Dialect dialect, const PackageFile& file,
                                                const Schema& models) {
  std::vector<Diagnostic> found;
  for_each_statement(dialect, file, [&](const SourceStatement& statement) {
    for (const Effect& effect : effects_of(dialect, statement.sql).changes) {
      const Table* table = find_in(models.tables, effect.table);
      if (table == nullptr || (effect.verb != Effect::Verb::drop && effect.verb != Effect::Verb::rename))
        continue;
      const bool is_column =
          effect.kind == Effect::Kind::column && find_named(table->columns, effect.name) != nullptr;
      if (!is_column && effect.kind != Effect::Kind::table) continue;
      found.push_back(
          {.code = "table-owned",
           .message = fmt::format("the package {} drops or renames {}{}, which belongs to the application",
                                  file.package(), table->name, is_column ? "." + effect.name : ""),
           .hint = "a package may only add to the application's tables",
           .location = Location{.file = file.name, .line = statement.line}});
    }
  });
  return found;
}

Diagnostic breaks(const PackageFile& file, const std::string& problem) {
  return {
      .code = "breaks-package",
      .message = fmt::format("on a fresh install, the package {} {}", file.package(), problem),
      .hint = "its files run after all of the application's, so the application must keep what they refer to",
      .location = Location{.file = file.name}};
}

Diagnostic explain(const EarlyReference& reference) {
  if (reference.creator != nullptr) return describe(reference);
  return breaks(PackageFile{*reference.file},
                fmt::format("would need the table {}, which would not exist", reference.table));
}

bool mixes_text_and_integer(Dialect dialect, const Table& child, const ForeignKey& key,
                            const Schema& schema) {
  const Table* parent = find_in(schema.tables, key.target);
  if (parent == nullptr) return false;
  const std::vector<std::string>& targets =
      key.target_columns.empty() ? parent->primary_key.columns : key.target_columns;
  const Column* from = find_named(child.columns, key.columns.front());
  const Column* to = targets.empty() ? nullptr : find_named(parent->columns, targets.front());
  if (from == nullptr || to == nullptr) return false;
  const auto is = [dialect](const Column* column, TypeKind kind) {
    return Likeness{dialect, Strictness::meaning}.same_type(column->type, {.kind = kind});
  };
  return (is(from, TypeKind::text) && is(to, TypeKind::integer)) ||
         (is(from, TypeKind::integer) && is(to, TypeKind::text));
}

/// SQLite accepts any key, and only complains at the first write.
std::vector<Diagnostic> unsound_keys(Dialect dialect, const Schema& schema, const Owners& owners) {
  std::vector<Diagnostic> flaws;
  for (const auto& [name, table] : schema.tables) {
    const auto* owner = find_in(owners, lower(name));
    if (owner == nullptr) continue;
    for (const ForeignKey& key : table.foreign_keys) {
      const Table* parent = find_in(schema.tables, key.target);
      const std::string subject = fmt::format("would have a key from {} to {} ({})", name, key.target,
                                              join(key.target_columns, ", "));
      if (parent != nullptr && !is_key_of(*parent, key.target_columns))
        flaws.push_back(breaks(**owner, subject + ", which is no unique key"));
      if (mixes_text_and_integer(dialect, table, key, schema))
        flaws.push_back(breaks(**owner, subject + ", which has another type"));
    }
  }
  return flaws;
}

}  // namespace

std::vector<Diagnostic> ownership_violations(Dialect dialect, std::span<const PackageFile> packages,
                                             const Desired& desired) {
  std::vector<Diagnostic> found;
  const Owners owners = owners_of(dialect, packages, found);
  for (const PackageFile& file : packages)
    append(found, model_tables_changed_by(dialect, file, desired.schema));
  if (owners.empty()) return found;
  for (const std::string& name : desired.order) {
    const Table& table = desired.schema.tables.at(name);
    if (const auto* owner = find_in(owners, lower(table.name))) {
      found.push_back(
          {.code = "table-owned",
           .message = fmt::format("this model claims the table {}, which belongs to the package {}",
                                  table.name, (*owner)->package()),
           .hint = "give the model another table",
           .location = declared_at(desired.origins, table.name)});
    }
    for (const ForeignKey& key : table.foreign_keys) {
      const auto* owner = find_in(owners, lower(key.target));
      if (owner == nullptr) continue;
      found.push_back(
          {.code = "key-into-package",
           .message = fmt::format("{}.{} refers to the table {}, which belongs to the package {}", table.name,
                                  key.columns.front(), key.target, (*owner)->package()),
           .hint = "on a fresh install that table is made last; keep the column and set `foreignKey: false`",
           .location = declared_at(desired.origins, table.name, key.columns.front())});
    }
  }
  return found;
}

void run_packages(Rehearsal& rehearsal, std::span<const PackageFile> packages) {
  if (packages.empty()) return;
  const std::vector<Migration> files = as_migrations(packages);
  const std::vector<EarlyReference> early =
      early_references(rehearsal.dialect(), files, rehearsal.db().table_names());
  std::vector<Diagnostic> errors;
  for (const EarlyReference& reference : early) {
    if (reference.certain) errors.push_back(explain(reference));
  }
  throw_if_any(std::move(errors));
  const bool is_lax = !capabilities_of(rehearsal.dialect()).checks_references;
  const auto broken_before = broken_objects(rehearsal.db(), is_lax ? rehearsal.db().introspect() : Schema());
  for (const PackageFile& file : packages) {
    try {
      rehearsal.run(file);
    } catch (const Error& error) {
      const auto* cause =
          find_where(early, [&](const EarlyReference& each) { return each.file->name == file.name; });
      throw with_context(error,
                         cause != nullptr ? explain(*cause) : breaks(file, "would fail with this error"));
    }
  }
  if (!is_lax) return;
  std::vector<Diagnostic> clashes;
  const Schema schema = rehearsal.db().introspect();
  std::vector<Diagnostic> flaws =
      unsound_keys(rehearsal.dialect(), schema, owners_of(rehearsal.dialect(), packages, clashes));
  for (auto& [object, problem] : broken_objects(rehearsal.db(), schema)) {
    if (!broken_before.contains(object)) flaws.push_back(std::move(problem));
  }
  throw_if_any(std::move(flaws));
}

}  // namespace varve
