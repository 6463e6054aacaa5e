#include "apply/definition_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "apply/data_checks.hpp"
#include "apply/lost_privileges.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/impact.hpp"
#include "engine/rules/reach.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

std::string column_text(Dialect dialect, const Column& column) {
  const Ddl ddl{dialect};
  const std::string type = rules_of(dialect).type_sql(column.type);
  const bool lists_values = column.type.values.empty() || type.ends_with(')');
  return phrase({ddl.name(column.name), type, lists_values ? "" : ddl.texts(column.type.values),
                 clause("COLLATE", column.collation), when(!column.nullable, "NOT NULL"),
                 clause("DEFAULT", column.default_sql), when(column.auto_increment, "AUTO_INCREMENT"),
                 clause("GENERATED ALWAYS AS", enclosed(column.generated)), when(column.stored, "STORED"),
                 when(column.invisible, "INVISIBLE"), column.extra});
}

/// As SQL, for a person to read.
std::string text_of(Dialect dialect, const std::string& table, const std::optional<Definition>& definition) {
  if (!definition) return "nothing";
  const Ddl ddl{dialect};
  const std::string sql =
      std::visit(Overloaded{
                     [&](const Column& column) { return column_text(dialect, column); },
                     [&](const Index& index) {
                       return index.constraint ? ddl.constraint(index) : ddl.create_index(table, index);
                     },
                     [](const TableOptions& options) { return options.sql; },
                     [](const Object& object) { return object.definition; },
                     [&](const auto& constraint) { return ddl.constraint(constraint); },
                 },
                 *definition);
  return replace_all(sql, "\n", "\n              ");
}

std::string harm_of(const Mismatch& mismatch) {
  if (!mismatch.harm.empty()) return mismatch.harm;
  switch (mismatch.impact) {
    case Impact::retype:
      return "convert its values";
    case Impact::set_default:
      return "replace its default";
    case Impact::edit_values:
      return "edit its enum type";
    case Impact::remake:
      return mismatch.expected ? "define it again" : "lose it in rebuilding the table";
    case Impact::drop:
    case Impact::lose:
    case Impact::affect:
      break;
  }
  return "drop it";
}

/// `--overwrite` is offered only where the file's statements can then run.
std::string way_forward(const Mismatch& mismatch) {
  constexpr std::string_view kAfterwards =
      "migrate, and then make your change again in a migration (`varve new`)";
  if (!mismatch.found) return fmt::format("create it as expected, {}", kAfterwards);
  const auto* object = std::get_if<Object>(&*mismatch.found);
  if (!mismatch.expected && object != nullptr && object->is_property())
    return fmt::format("undo it, {}", kAfterwards);
  if (!mismatch.expected && object != nullptr && mismatch.harm.ends_with(kOvertakes))
    return "drop it, migrate, and create it again. Unless the history makes it, do that in a migration "
           "(`varve new`)";
  if (is_partition(*mismatch.found)) return fmt::format("detach it, {}", kAfterwards);
  if (!mismatch.expected) {
    return fmt::format("{}, {}",
                       mismatch.impact == Impact::affect && std::holds_alternative<Column>(*mismatch.found)
                           ? "undo what ties it to this change"
                           : "save what it holds and drop it",
                       kAfterwards);
  }
  return fmt::format("change it back, {}. Or let the file's definition win, with `--overwrite {}`",
                     kAfterwards, mismatch.subject());
}

Diagnostic refusal_of(Dialect dialect, const Mismatch& mismatch, std::string_view file) {
  const Definition& part = mismatch.definition();
  return {.code = "unexpected-definition",
          .message = fmt::format("the {} {}{} is not as this file expects, and the file would {}\n"
                                 "    expected: {}\n    found:    {}",
                                 kind_of(part), when(name_of(part).empty(), "of "), mismatch.subject(),
                                 harm_of(mismatch), text_of(dialect, mismatch.table, mismatch.expected),
                                 text_of(dialect, mismatch.table, mismatch.found)),
          .hint = way_forward(mismatch),
          .location = Location{.file = std::string(file)}};
}

/// With the targets of its keys, which are compared by name.
std::vector<std::string> tables_named_in(const Header& header) {
  std::vector<std::string> tables;
  if (!header.expectations) return tables;
  for (const Expectation& each : *header.expectations) {
    tables.push_back(each.table);
    if (const auto* key = std::get_if<ForeignKey>(&each.definition)) tables.push_back(key->target);
  }
  return tables;
}

/// What the live table has and a rebuild, which copies only what it knows, would lose.
std::vector<std::string> unknown_parts(const Rebuild& rebuild, const Table& table, const Schema& schema) {
  std::vector<std::string> unknown;
  const auto expect = [&unknown](const std::vector<std::string>& known, std::string_view kind,
                                 const auto& part) {
    const auto is_it = [&part](const std::string& name) { return equal_ignoring_case(name, part.name); };
    if (std::ranges::none_of(known, is_it)) unknown.push_back(fmt::format("the {} {}", kind, part.name));
  };
  for (const Column& column : table.columns) expect(rebuild.columns, "column", column);
  for (const Index& index : table.indexes) {
    if (!index.constraint) expect(rebuild.objects, "index", index);
  }
  for (const Object& object : schema.objects) {
    if (object.table == table.name) expect(rebuild.objects, name_of(object.kind), object);
  }
  return unknown;
}

/// A header in format 1 has only the names of what a rebuilt table holds.
std::vector<Diagnostic> losses_by_name(const Header& header, const Schema& schema, std::string_view file) {
  std::vector<Diagnostic> problems;
  for (const Rebuild& rebuild : header.rebuilds) {
    const Table* table = find_in(schema.tables, rebuild.table);
    if (table == nullptr) continue;
    const std::vector<std::string> unknown = unknown_parts(rebuild, *table, schema);
    if (unknown.empty()) continue;
    problems.push_back(
        {.code = "rebuild-would-lose",
         .message =
             fmt::format("{} has {}, which this file does not know and rebuilding the table would lose",
                         table->name, join(unknown, " and ")),
         .hint = "save what it holds and drop it, migrate, and then add it again in a migration of your own",
         .location = Location{.file = std::string(file)}});
  }
  return problems;
}

}  // namespace

Schema read_affected_tables(Connection& db, const Changes& changes, const Changes& not_yet_run) {
  std::set<std::string> names;
  for (const Change& change : changes) names.insert(table_of(change));
  // A foreign key follows a rename of its target, which is foreseen only in a table that is read.
  for (const Change& change : not_yet_run) {
    if (is_one_of<RenameTable, RenameColumn>(change)) names.insert(table_of(change));
  }
  for (const Changes* each : {&changes, &not_yet_run}) {
    for (const Change& change : std::views::reverse(*each)) {
      const auto* rename = std::get_if<RenameTable>(&change);
      if (rename != nullptr && names.contains(rename->to)) names.insert(rename->from);
    }
  }
  std::vector<std::string> tables(names.begin(), names.end());
  db.prefer_spellings(tables);
  if (std::ranges::any_of(changes, reaches_other_tables)) append(tables, db.tables_depending_on(tables));
  return db.introspect(tables);
}

DefinitionChecker::DefinitionChecker(Connection& db, Conventions& conventions,
                                     std::vector<std::string> overwrite)
    : db_(db), conventions_(conventions), overwrite_(std::move(overwrite)) {}

std::vector<Diagnostic> DefinitionChecker::check(const Header& header, std::string_view file,
                                                 const Changes& not_yet_run) const {
  if (!header.expectations && header.rebuilds.empty()) return {};
  db_.prefer_spellings(tables_named_in(header));
  Schema live =
      with_enums_as_objects(read_affected_tables(db_, header.changes, not_yet_run), header.declared_enums);
  if (header.expectations) {
    std::vector<Diagnostic> problems =
        judge(mismatches(db_.dialect(), header, live, not_yet_run), header, file, not_yet_run);
    for (const Object& object : live.objects) {
      if (!contains(overwrite_, object.name))
        append(problems, lost_privileges(object, header.changes, file, not_yet_run));
    }
    return problems;
  }
  for (const Change& change : not_yet_run) apply(change, live);
  return losses_by_name(header, live, file);
}

std::vector<Diagnostic> DefinitionChecker::check_rest(const Header& header, std::string_view file) const {
  if (!header.expectations) return {};
  db_.prefer_spellings(tables_named_in(header));
  const Schema live = with_enums_as_objects(read_affected_tables(db_, header.changes), header.declared_enums);
  return judge(mismatches_on_resuming(db_.dialect(), header, live), header, file, {});
}

std::vector<Diagnostic> DefinitionChecker::judge(const std::vector<Mismatch>& found, const Header& header,
                                                 std::string_view file, const Changes& not_yet_run) const {
  std::vector<Diagnostic> problems;
  Header overwritten;
  for (const Mismatch& mismatch : found) {
    if (contains(overwrite_, mismatch.subject()) ||
        (!mismatch.table.empty() && contains(overwrite_, mismatch.table))) {
      if (mismatch.conversion) overwritten.changes.emplace_back(*mismatch.conversion);
    } else if (!conventions_.accounts_for(mismatch, header.expectations.value_or(Expectations()))) {
      problems.push_back(refusal_of(db_.dialect(), mismatch, file));
    }
  }
  // A definition may be given up, but no value, and the file's own guards are for the type that it expects.
  append(problems, check_data(db_, overwritten, file, not_yet_run).problems);
  return problems;
}

}  // namespace varve
