#include "author/dependants.hpp"

#include <fmt/core.h>

#include <cctype>
#include <functional>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/session/engine_error.hpp"
#include "schema/dependencies.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr const char* kHint = "drop or replace it first in a hand-written migration (`varve new`)";

/// Code builds statements in strings, and a trigger's arguments are strings too.
std::string words_in_strings(Dialect dialect, const std::string& body) {
  std::string words = strings_in(dialect, body);
  const auto is_punctuation = [](char c) {
    return std::ispunct(static_cast<unsigned char>(c)) != 0 && c != '_';
  };
  std::ranges::replace_if(words, is_punctuation, ' ');
  return words;
}

bool reads_from_its_row(Dialect dialect, const Object& trigger, const std::string& column) {
  for (Cursor sql(dialect, trigger.body); !sql.at_end(); sql.next()) {
    if (sql.accept_any({"NEW .", "OLD ."}) && equal_ignoring_case(value_of(dialect, sql.peek()), column))
      return true;
  }
  const bool has_row_tables = trigger.definition.find(" REFERENCING ") != std::string::npos;
  return mentions(dialect, words_in_strings(dialect, trigger.body), column) ||
         (has_row_tables && mentions(dialect, trigger.body, column));
}

/// `code` is the object's body with the words of its strings.
bool may_use_column(Dialect dialect, const Object& object, const std::string& code, const ObjectId& column) {
  if (object.table == column.table && reads_from_its_row(dialect, object, column.name)) return true;
  const bool takes_its_rows =
      object.is_routine() && contains(object.uses, ObjectId{ObjectKind::table, column.table});
  return (takes_its_rows || mentions_table(dialect, code, column.table)) &&
         mentions(dialect, code, column.name);
}

/// The name that the change takes away from this object, if any.
std::string name_taken(Dialect dialect, const Change& change, const Object& object, const std::string& code) {
  const std::string& table = table_of(change);
  if (const auto* rename = std::get_if<RenameTable>(&change))
    return mentions_table(dialect, code, rename->from) ? rename->from : "";
  if (std::holds_alternative<DropTable>(change)) {
    const bool uses_it = mentions_table(dialect, code, table) ||
                         (object.kind == ObjectKind::trigger && uses_table(object, table));
    return uses_it && object.table != table ? table : "";
  }
  ObjectId column{.kind = ObjectKind::column, .table = table};
  if (const auto* rename = std::get_if<RenameColumn>(&change)) column.name = rename->from;
  if (const auto* drop = std::get_if<DropColumn>(&change)) column.name = drop->column.name;
  // The engine would drop these along with any one of their columns.
  const bool goes_with_it = std::holds_alternative<DropColumn>(change) && contains(object.uses, column) &&
                            (object.kind == ObjectKind::constraint || object.kind == ObjectKind::statistics);
  return goes_with_it || (!column.name.empty() && may_use_column(dialect, object, code, column))
             ? table + "." + column.name
             : "";
}

/// The SQL of the table's checks, indexes and generated columns that the changes leave, by their titles.
std::map<std::string, std::string> lasting_rules(const std::string& name, const Changes& changes,
                                                 Schema schema) {
  for (const Change& change : changes) {
    if (is_one_of<RenameTable, DropCheck, DropIndex, DropColumn>(change)) apply(change, schema);
  }
  std::map<std::string, std::string> rules;
  const Table& table = schema.tables[name];
  for (const Check& check : table.checks) rules["the check " + check.name] += check.expression + " ";
  for (const Column& column : table.columns) rules["the column " + column.name] = column.generated;
  for (const Index& index : table.indexes)
    rules["the index " + index.name] =
        index.where + " " + join(index.parts, " ", [](const IndexPart& part) { return part.expression; });
  return rules;
}

/// The SQL that reads the column and would not follow a move of its values, by title.
std::map<std::string, std::string> readers_of(Dialect dialect, const AlterColumn& change,
                                              const Changes& changes, const Schema& schema) {
  // A value of a named type is renamed wherever the engine has parsed it, which it has not in a body.
  const bool follows = edits_enum_in_place(change);
  std::map<std::string, std::string> readers;
  if (!follows) readers = lasting_rules(change.table, changes, schema);
  for (const Object& object : schema.objects) {
    std::string sql = follows ? object.body : object.body + "\n" + object.definition;
    if (!object.is_property() &&
        (uses_table(object, change.table) || mentions_table(dialect, object.body, change.table)))
      readers["the " + object.title()] = std::move(sql);
  }
  std::erase_if(readers,
                [&](const auto& reader) { return !mentions(dialect, reader.second, change.after.name); });
  return readers;
}

/// Statements that fail if the object is broken, and change nothing, by what they stand for. SQLite
/// compiles a trigger along with the statement that would fire it.
std::map<std::string, std::string> probes_of(Dialect dialect, const Object& object, const Schema& schema) {
  // An engine that knows what a view uses refuses to break it.
  if (object.kind == ObjectKind::view && !capabilities_of(dialect).records_dependencies) {
    return {{"the view " + object.name,
             fmt::format("SELECT * FROM {} WHERE 1 = 0", quote_name(dialect, object.name))}};
  }
  if (object.kind != ObjectKind::trigger || !capabilities_of(dialect).explains_triggers) return {};
  const std::string table = quote_name(dialect, object.table);
  const auto fired_by = [&](const char* event) {
    return fmt::format("a trigger on {} {}", event, object.table);
  };
  std::map<std::string, std::string> probes{
      {fired_by("inserting into"), "EXPLAIN INSERT INTO " + table + " DEFAULT VALUES"},
      {fired_by("deleting from"), "EXPLAIN DELETE FROM " + table}};
  if (const Table* definition = find_in(schema.tables, object.table)) {
    std::vector<std::string> assignments;
    for (const Column& column : definition->columns) {
      if (column.generated.empty()) assignments.push_back(quote_name(dialect, column.name) + " = NULL");
    }
    probes[fired_by("updating")] = fmt::format("EXPLAIN UPDATE {} SET {}", table, join(assignments, ", "));
  }
  return probes;
}

}  // namespace

std::vector<Diagnostic> stranded_objects(Dialect dialect, const Changes& changes, const Schema& schema) {
  Changes takers = changes;
  std::erase_if(takers, std::not_fn(is_one_of<RenameTable, DropTable, RenameColumn, DropColumn>));
  std::vector<Diagnostic> stranded;
  for (Object object : takers.empty() ? std::vector<Object>() : schema.objects) {
    const std::string code = object.body + "\n" + words_in_strings(dialect, object.body);
    for (const Change& change : takers) {
      const auto* rename = std::get_if<RenameTable>(&change);
      if (const std::string name = name_taken(dialect, change, object, code); !name.empty()) {
        stranded.push_back(
            {.code = "breaks-object",
             .message = fmt::format("the {} uses {}, which would be gone", object.title(), name),
             .hint = kHint});
      }
      if (rename != nullptr && object.table == rename->from) object.table = rename->to;
    }
  }
  return stranded;
}

std::vector<Diagnostic> stale_labels(Dialect dialect, const Changes& changes, const Schema& schema) {
  std::vector<Diagnostic> stale;
  for (const Change& change : changes) {
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (alter == nullptr || alter->renamed_values.empty()) continue;
    for (const auto& [title, sql] : readers_of(dialect, *alter, changes, schema)) {
      const std::string strings = "\n" + strings_in(dialect, sql);
      for (const auto& [from, to] : alter->renamed_values) {
        const bool names_both =
            strings.find("\n" + to + "\n") != std::string::npos && !alter->renamed_values.contains(to);
        if (strings.find("\n" + from + "\n") == std::string::npos || names_both) continue;
        stale.push_back(
            {.code = "breaks-object",
             .message = fmt::format("{} names `{}`, but those rows of {}.{} move to `{}`", title, from,
                                    alter->table, alter->after.name, to),
             .hint = "change it too, in the model or first in a hand-written migration (`varve new`)"});
      }
    }
  }
  return stale;
}

std::map<std::string, Diagnostic> broken_objects(Connection& db, const Schema& schema) {
  std::map<std::string, Diagnostic> broken;
  for (const Object& object : schema.objects) {
    for (const auto& [use, sql] : probes_of(db.dialect(), object, schema)) {
      try {
        db.query(sql);
      } catch (const EngineError& error) {
        broken[use] = {
            .code = "breaks-object",
            .message = fmt::format("{} would stop working: {}", use, error.diagnostics().front().message),
            .hint = kHint};
      }
    }
  }
  return broken;
}

}  // namespace varve
