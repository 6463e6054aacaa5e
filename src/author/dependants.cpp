#include "author/dependants.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr const char* kHint = "drop or replace it first in a hand-written migration (`varve new`)";

/// The statements that a trigger runs. On PostgreSQL they are the quoted body of its function.
std::string body_of(Dialect dialect, const Object& trigger, const Schema& schema) {
  if (dialect != Dialect::postgres) return trigger.definition;
  std::string body;
  for (const Object& function : schema.objects) {
    const std::string call = function.name.substr(0, function.name.find('(')) + "(";
    if (function.kind == "function" && trigger.definition.find(call) != std::string::npos)
      body += strings_in(dialect, function.definition);
  }
  return body;
}

bool reads_from_its_row(Dialect dialect, const std::string& body, const std::string& column) {
  for (Cursor sql(dialect, body); !sql.at_end(); sql.next()) {
    if (sql.accept_any({"NEW .", "OLD ."}) && equal_ignoring_case(value_of(dialect, sql.peek()), column))
      return true;
  }
  return false;
}

/// The name that the change takes away from this trigger, if any. SQLite carries renames into triggers,
/// and can be asked about columns.
std::string name_taken(Dialect dialect, const Change& change, const Object& trigger,
                       const std::string& body) {
  const auto* renamed = std::get_if<RenameTable>(&change);
  const std::string& table = renamed != nullptr ? renamed->from : table_of(change);
  const bool is_its_own = trigger.table == table;
  const bool takes_table =
      std::holds_alternative<DropTable>(change) || (renamed != nullptr && dialect != Dialect::sqlite);
  if (takes_table) return !is_its_own && mentions_table(dialect, body, table) ? table : "";

  std::string column;
  if (const auto* rename = std::get_if<RenameColumn>(&change)) column = rename->from;
  if (const auto* drop = std::get_if<DropColumn>(&change)) column = drop->column.name;
  if (column.empty() || dialect == Dialect::sqlite) return "";
  const bool reads_it = is_its_own ? reads_from_its_row(dialect, body, column)
                                   : mentions_table(dialect, body, table) && mentions(dialect, body, column);
  return reads_it ? table + "." + column : "";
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
  // PostgreSQL renames a value wherever it has parsed it, which it has not in a function's body.
  const bool follows = dialect == Dialect::postgres && edits_enum_in_place(change);
  std::map<std::string, std::string> readers;
  if (!follows) readers = lasting_rules(change.table, changes, schema);
  for (const Object& object : schema.objects) {
    const bool is_trigger = object.kind == "trigger";
    if (follows && !is_trigger) continue;
    std::string sql = is_trigger ? body_of(dialect, object, schema) : object.definition;
    if (object.table == change.table || mentions_table(dialect, sql, change.table))
      readers[fmt::format("the {} {}", object.kind, object.name)] = std::move(sql);
  }
  std::erase_if(readers,
                [&](const auto& reader) { return !mentions(dialect, reader.second, change.after.name); });
  return readers;
}

/// Statements that fail if the object is broken, and change nothing, by what they stand for. SQLite
/// compiles a trigger along with the statement that would fire it.
std::map<std::string, std::string> probes_of(Dialect dialect, const Object& object, const Schema& schema) {
  if (object.kind == "view") {
    return {{"the view " + object.name,
             fmt::format("SELECT * FROM {} WHERE 1 = 0", quote_name(dialect, object.name))}};
  }
  if (object.kind != "trigger" || dialect != Dialect::sqlite) return {};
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

std::vector<Diagnostic> stranded_triggers(Dialect dialect, const Changes& changes, const Schema& schema) {
  std::vector<Diagnostic> stranded;
  for (const Object& object : schema.objects) {
    if (object.kind != "trigger") continue;
    const std::string body = body_of(dialect, object, schema);
    for (const Change& change : changes) {
      const std::string name = name_taken(dialect, change, object, body);
      if (name.empty()) continue;
      stranded.push_back(
          {.code = "breaks-object",
           .message = fmt::format("the trigger {} uses {}, which would be gone", object.name, name),
           .hint = kHint});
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
