#include "diff/renaming.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/clearance.hpp"
#include "diff/commits.hpp"
#include "diff/hints.hpp"
#include "diff/schedule.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

bool is_broken_by(Dialect dialect, const Object& view, const Change& change) {
  if (const auto* rename = std::get_if<RenameTable>(&change)) return may_use(dialect, view, rename->from);
  const auto* rename = std::get_if<RenameColumn>(&change);
  return rename != nullptr && may_use(dialect, view, rename->table, rename->from);
}

/// With the new names after NEW and OLD, which are all that the engine looks at when it creates a trigger.
Object with_rows_renamed(Dialect dialect, Object trigger, const Changes& changes) {
  const std::string text = std::exchange(trigger.definition, {});
  const char* copied = text.data();
  for (Cursor sql(dialect, text); !sql.at_end();) {
    const bool is_of_row = sql.accept_any({"NEW .", "OLD ."});
    const Token token = sql.next();
    for (const Change& change : is_of_row ? std::span(changes) : std::span<const Change>()) {
      const auto* rename = std::get_if<RenameColumn>(&change);
      if (rename == nullptr || rename->table != trigger.table ||
          !equal_ignoring_case(rename->from, value_of(dialect, token)))
        continue;
      trigger.definition.append(copied, token.text.begin()).append(quote_name(dialect, rename->to));
      copied = token.text.end();
      break;
    }
  }
  trigger.definition.append(copied);
  return trigger;
}

/// A later round declares them anew. Until then no write slips past a trigger, and each file can be reversed.
Changes around_objects(Dialect dialect, const Schema& real, Changes renames,
                       const std::function<bool(const Object&)>& is_declared) {
  std::set<std::string> stale_tables;
  for (const Object& object : real.objects) {
    if (object.kind == ObjectKind::trigger && is_declared(object) &&
        with_rows_renamed(dialect, object, renames) != object)
      stale_tables.insert(object.table);
  }
  const auto is_stale = [&](const Object& object) {
    // All of a table's triggers, to keep their order.
    if (object.kind == ObjectKind::trigger) return stale_tables.contains(object.table);
    return object.is_view() && std::ranges::any_of(renames, [&](const Change& change) {
             return is_broken_by(dialect, object, change);
           });
  };
  Changes drops;
  Changes creations;
  for (const Object& object : with_dependants(real.objects, is_stale)) {
    const bool is_trigger = object.kind == ObjectKind::trigger;
    if (is_trigger || is_declared(object)) drops.insert(drops.begin(), ChangeObject{.before = object});
    if (is_trigger)
      creations.emplace_back(ChangeObject{.after = with_rows_renamed(dialect, object, renames)});
  }
  return joined({std::move(drops), std::move(renames), std::move(creations)});
}

/// MySQL renames no column that a generated column or an index's expression reads.
Schema without_readers(Dialect dialect, const Schema& real, const Hints& hints) {
  Schema target = real;
  std::vector<std::pair<std::string, std::string>> columns;
  for (const Change& change : rename_columns(dialect, hints, target))
    columns.emplace_back(table_of(change), std::get<RenameColumn>(change).from);
  // Their expressions differ now, which has them cleared.
  Schema bare = cleared(dialect, real, target, {}, {});
  for (const auto& column : columns) {
    std::erase_if(bare.tables.at(column.first).indexes, [&](const Index& index) {
      return std::ranges::any_of(index.parts, [&](const IndexPart& part) {
        return mentions(dialect, part.expression, column.second);
      });
    });
  }
  return bare;
}

std::vector<Changes> files_between(Dialect dialect, const Schema& from, const Schema& to,
                                   const Hints& hints) {
  return schedule(dialect, changes_between(dialect, from, to, hints), from, {}, /*online=*/false);
}

const Table* table_called(Dialect dialect, const Schema& schema, const std::string& name) {
  const Table* table = find_in(schema.tables, name);
  if (table != nullptr || capabilities_of(dialect).case_sensitive_tables) return table;
  const auto* entry =
      find_where(schema.tables, [&](const auto& each) { return equal_ignoring_case(each.first, name); });
  return entry != nullptr ? &entry->second : nullptr;
}

/// The name in `old` of a column that is to get another. MySQL reports letter case, though it ignores it.
std::string former_name(Dialect dialect, const Table& old, const std::string& column,
                        const ColumnHint* hint) {
  const Capabilities& engine = capabilities_of(dialect);
  const auto called = [&](const std::string& name) {
    return find_where(old.columns, [&](const Column& each) {
      return engine.case_sensitive_names ? each.name == name : equal_ignoring_case(each.name, name);
    });
  };
  if (const Column* same = called(column))
    return same->name == column || engine.keeps_sql_text ? "" : same->name;
  const Column* source = hint != nullptr ? called(hint->renamed_from) : nullptr;
  return source != nullptr ? source->name : "";
}

}  // namespace

Hints renames_due(Dialect dialect, const Desired& declared, const Schema& real) {
  Hints renames;
  for (const auto& [name, table] : declared.schema.tables) {
    const Table* same = table_called(dialect, real, name);
    const std::string* from = find_in(declared.hints.tables_renamed_from, name);
    const Table* old = same == nullptr && from != nullptr ? table_called(dialect, real, *from) : same;
    if (old == nullptr) continue;
    if (same == nullptr) renames.tables_renamed_from[name] = old->name;
    for (const Column& column : table.columns) {
      std::string former = former_name(dialect, *old, column.name,
                                       find_in(declared.hints.columns, std::pair(name, column.name)));
      if (!former.empty())
        renames.columns[{same != nullptr ? same->name : name, column.name}].renamed_from = std::move(former);
    }
  }
  return renames;
}

std::vector<Changes> next_renames(Dialect dialect, const Schema& real, Hints hints,
                                  const std::function<bool(const Object&)>& is_declared) {
  std::erase_if(hints.tables_renamed_from,
                [&](const auto& each) { return !real.tables.contains(each.second); });
  std::erase_if(hints.columns, [](const auto& each) { return each.second.renamed_from.empty(); });
  if (hints.tables_renamed_from.empty() && hints.columns.empty()) return {};
  for (auto& [column, hint] : hints.columns) hint = {.renamed_from = hint.renamed_from};
  if (capabilities_of(dialect).renames_reach_views)
    return files_between(dialect, real, renamed(dialect, hints, real), hints);
  // The engine does give a trigger its table's new name, which must be read back first.
  const Hints of_tables{.tables_renamed_from = hints.tables_renamed_from};
  std::vector<Changes> files = files_between(dialect, real, renamed(dialect, of_tables, real), of_tables);
  if (!files.empty()) return {around_objects(dialect, real, joined(std::move(files)), is_declared)};
  const Schema bare = without_readers(dialect, real, hints);
  const Schema halfway = renamed(dialect, hints, bare);
  const Changes renames = joined(files_between(dialect, bare, halfway, hints));
  if (renames.empty()) return {};
  files = files_between(dialect, real, bare, {});
  files.push_back(around_objects(dialect, real, renames, is_declared));
  append(files, files_between(dialect, halfway, renamed(dialect, hints, real), {}));
  return files;
}

}  // namespace varve
