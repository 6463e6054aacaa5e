#include "engine/sqlite/render/rebuild.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/sqlite/render/sqlite.hpp"

namespace varve::sqlite {
namespace {

/// Statements between a savepoint and its release. A guard stores a condition in a column whose CHECK wants
/// it true. The sqlite3 shell carries on after an error, so only the last guard rolls back, having counted
/// the others: after an earlier rollback, the statements that follow would run unprotected.
class GuardedBlock {
 public:
  Script body;

  /// `query` gives one row, which is true if the rule holds.
  void guard(const std::string& rule, const std::string& query) {
    if (rules_.empty()) first_guard_ = body.statements.size();
    if (!contains(rules_, rule)) rules_.push_back(rule);
    body.add(fmt::format("INSERT INTO varve_guard ({}) {}", rule, query));
    ++guards_;
  }

  /// With foreign keys on, dropping a table deletes rows of its children. Inside another runner's
  /// transaction they cannot be turned off.
  void guard_keys_off() { guard("keys_off", "SELECT NOT foreign_keys FROM pragma_foreign_keys"); }

  void write_to(Script& script) {
    rules_.emplace_back("all_passed");
    const std::string columns =
        join(rules_, ", ", [](const std::string& rule) { return fmt::format("{0} CHECK ({0})", rule); });
    body.statements.insert(
        body.statements.begin() + static_cast<std::ptrdiff_t>(first_guard_),
        {.sql = fmt::format("CREATE TEMP TABLE varve_guard ({})", columns),
         .comment = "If a guard fails, the last one undoes everything, under any runner."});
    script.add("PRAGMA foreign_keys = OFF");
    script.add("SAVEPOINT varve");
    append(script.statements, std::move(body.statements));
    script.add(fmt::format(
        "INSERT OR ROLLBACK INTO varve_guard (all_passed) SELECT count(*) = {} FROM varve_guard", guards_));
    script.add("DROP TABLE temp.varve_guard");
    script.add("RELEASE varve");
    script.add("PRAGMA foreign_keys = ON");
  }

 private:
  std::vector<std::string> rules_;
  std::size_t first_guard_ = 0;
  int guards_ = 0;
};

template <class Kind>
const Kind* change_to(std::span<const Change> changes, const std::string& column, Column Kind::* side) {
  for (const Change& change : changes) {
    const auto* found = std::get_if<Kind>(&change);
    if (found != nullptr && (found->*side).name == column) return found;
  }
  return nullptr;
}

// Unqualified, the name of a missing column would be read as a string and copied into every row.
std::string old_value(const Table& table, const std::string& column) {
  return kDdl.name(table.name) + "." + kDdl.name(column);
}

/// The SQL for a column's value in the copy. Empty leaves it to the default.
std::string copied_value(const Table& before, const Column& column, std::span<const Change> changes) {
  if (!column.generated.empty()) return "";
  if (const auto* added = change_to(changes, column.name, &AddColumn::column))
    return enclosed(added->backfill);
  std::string value = old_value(before, column.name);
  const auto* altered = change_to(changes, column.name, &AlterColumn::after);
  if (altered == nullptr) return value;
  const bool maps_any_value = !altered->renamed_values.empty() && altered->before.type.values.empty();
  value =
      kDdl.renamed(*altered, maps_any_value ? fmt::format("CAST({} AS TEXT) COLLATE BINARY", value) : value);
  return altered->backfill.empty() ? value : fmt::format("coalesce({}, ({}))", value, altered->backfill);
}

bool is_without_rowid(const Table& table) { return upper(table.options).find("ROWID") != std::string::npos; }

bool is_strict(const Table& table) { return upper(table.options).find("STRICT") != std::string::npos; }

bool has_hidden_rowid(const Table& table) {
  const auto stands_for_it = [&](const Column& column) {
    return equal_ignoring_case(column.name, "rowid") ||
           (column.type.kind == TypeKind::integer && table.primary_key.columns == std::vector{column.name});
  };
  return !is_without_rowid(table) && std::ranges::none_of(table.columns, stands_for_it);
}

std::string copy_rows(const Table& before, const Table& after, const std::string& copy,
                      std::span<const Change> changes) {
  std::vector<std::string> columns;
  std::vector<std::string> values;
  for (const Column& column : after.columns) {
    std::string value = copied_value(before, column, changes);
    if (value.empty()) continue;
    columns.push_back(column.name);
    values.push_back(std::move(value));
  }
  if (has_hidden_rowid(after) && !is_without_rowid(before)) {  // Full-text indexes point at it.
    columns.emplace_back("rowid");
    values.push_back(old_value(before, "rowid"));
  }
  if (columns.empty()) {  // No column survives, yet the rows do.
    columns = {"rowid"};
    values = {"rowid"};
  }
  return fmt::format("INSERT INTO {} {}\n  SELECT {} FROM {}", kDdl.name(copy), kDdl.names(columns),
                     join(values, ", "), kDdl.name(before.name));
}

/// Only what keeps rows and values. varve itself compares every definition before it runs the file.
void guard_the_copy(GuardedBlock& block, const Table& before, const Table& after, const std::string& copy,
                    std::span<const Change> changes) {
  block.guard_keys_off();
  block.guard("all_columns", fmt::format("SELECT count(*) = {} FROM pragma_table_xinfo({})",
                                         before.columns.size(), kDdl.text(before.name)));
  block.guard("all_rows", fmt::format("SELECT count(*) = (SELECT count(*) FROM {}) FROM {}",
                                      kDdl.name(before.name), kDdl.name(copy)));
  Changes conversions(changes.begin(), changes.end());
  // Only in a STRICT table does ANY leave values as they are.
  for (const Column& column : before.columns) {
    const Column* kept = find_named(after.columns, column.name);
    if (kept != nullptr && is_strict(before) && equal_ignoring_case(column.type.name, "ANY") &&
        !(is_strict(after) && kept->type == column.type))
      conversions.emplace_back(
          AlterColumn{before.name, {.name = column.name, .type = {.kind = TypeKind::other}}, *kept});
  }
  for (const Change& change : conversions) {
    const auto* altered = std::get_if<AlterColumn>(&change);
    if (altered == nullptr) continue;
    const std::string value = old_value(before, altered->before.name);
    std::string misfit = kRules.misfit_condition(*altered, value);
    // An INTEGER PRIMARY KEY invents a number for NULL.
    if (altered->after.auto_increment && !altered->before.auto_increment && altered->backfill.empty())
      misfit = phrase({value, "IS NULL", clause("OR", misfit)});
    if (misfit.empty()) continue;
    block.guard("values_fit",
                fmt::format("SELECT count(*) = 0 FROM {}\n  WHERE {}", kDdl.name(before.name), misfit));
  }
}

/// The pragma checks all of a table's keys, and fails on one whose parent a later file has yet to change.
std::string has_no_orphans(const std::string& table, const ForeignKey& key) {
  if (key.target_columns.empty()) {
    return fmt::format("SELECT count(*) = 0 FROM pragma_foreign_key_check({}) WHERE parent = {}",
                       kDdl.text(table), kDdl.text(key.target));
  }
  const auto set = join(key.columns, " AND ",
                        [](const std::string& name) { return "child." + kDdl.name(name) + " IS NOT NULL"; });
  const auto of = [](const std::string& row, const std::vector<std::string>& columns) {
    return enclosed(
        join(columns, ", ", [&](const std::string& name) { return row + "." + kDdl.name(name); }));
  };
  return fmt::format(
      "SELECT count(*) = 0 FROM {} AS child\n"
      "  WHERE {} AND NOT EXISTS (SELECT 1 FROM {} AS parent WHERE {} = {})",
      kDdl.name(table), set, kDdl.name(key.target), of("parent", key.target_columns),
      of("child", key.columns));
}

/// Orphans of the keys that stay as they are were there before, and are not this file's to refuse.
void guard_changed_keys(GuardedBlock& block, const Table& after, std::span<const Change> changes) {
  for (const ForeignKey& key : after.foreign_keys) {
    const auto is_altered = [&](const std::string& column) {
      return change_to(changes, column, &AlterColumn::after) != nullptr;
    };
    if (!contains(changes, Change(AddForeignKey{after.name, key})) &&
        std::ranges::none_of(key.columns, is_altered))
      continue;
    block.guard("no_orphans", has_no_orphans(after.name, key));
  }
}

bool counts_ids(const Table& table) { return std::ranges::any_of(table.columns, &Column::auto_increment); }

std::vector<Hazard> hazards_of_rebuild(const std::string& table, std::span<const Change> changes) {
  std::vector<Hazard> hazards;
  for (const Change& change : changes) append(hazards, hazards_on(Dialect::sqlite, change));
  hazards.push_back({HazardKind::rewrites, table, "SQLite makes this change by copying the table"});
  return hazards;
}

}  // namespace

Rebuild contents_of(const Schema& schema, const std::string& table) {
  Rebuild contents{.table = table};
  const Table& definition = table_in(schema, table);
  for (const Column& column : definition.columns) contents.columns.push_back(column.name);
  for (const Index& index : definition.indexes) {
    if (!index.constraint) contents.objects.push_back(index.name);
  }
  for (const Object& object : schema.objects) {
    if (object.table == table) contents.objects.push_back(object.name);
  }
  return contents;
}

void rebuild(Script& script, std::span<const Change> changes, Schema& schema) {
  const std::string& name = table_of(changes.front());
  const std::string copy = "varve_new_" + name;
  const Table before = table_in(schema, name);
  GuardedBlock block;
  for (const Change& change : changes) follow(Dialect::sqlite, change, schema);
  schema.tables.at(name).remarks = {};
  const Table& after = table_in(schema, name);

  Script& body = block.body;
  body.add(table_sql(after, copy));
  if (counts_ids(before) && counts_ids(after)) {
    body.add(fmt::format(
        "INSERT INTO sqlite_sequence (name, seq) SELECT {}, seq FROM sqlite_sequence WHERE name = {}",
        kDdl.text(copy), kDdl.text(name)));
  }
  body.add(copy_rows(before, after, copy, changes), hazards_of_rebuild(name, changes));
  guard_the_copy(block, before, after, copy, changes);
  body.add("DROP TABLE " + kDdl.name(name));
  // Otherwise a view or trigger that names the table would stop the rename.
  body.add("PRAGMA legacy_alter_table = ON");
  body.add(kDdl.rename_table({copy, name}));
  body.add("PRAGMA legacy_alter_table = OFF");
  create_indexes(body, after);
  for (const Object& object : schema.objects) {
    if (object.table == name) body.add(object.definition);
  }
  if (std::ranges::any_of(changes,
                          [](const Change& change) { return std::holds_alternative<DropColumn>(change); })) {
    const std::string& column = after.columns.front().name;
    body.add(kDdl.alter_table(name, kDdl.rename_column({name, column, column})), {},
             "This changes nothing, but fails if a view or trigger reads a column that is gone.");
  }
  guard_changed_keys(block, after, changes);
  block.write_to(script);
}

void drop_table(Script& script, const DropTable& change) {
  const std::string& name = change.definition.name;
  GuardedBlock block;
  block.guard_keys_off();
  block.guard(
      "no_children",
      fmt::format("SELECT count(*) = 0 FROM sqlite_master AS t, pragma_foreign_key_list(t.name) AS k\n"
                  "  WHERE t.type = 'table' AND t.name <> {0} AND k.\"table\" = {0} COLLATE NOCASE",
                  kDdl.text(name)));
  block.body.add("DROP TABLE " + kDdl.name(name), hazards_of(change));
  block.write_to(script);
}

}  // namespace varve::sqlite
