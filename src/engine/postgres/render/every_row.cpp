#include "engine/postgres/render/every_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/conversion.hpp"
#include "engine/postgres/render/counters.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "sql/expression.hpp"

namespace varve::postgres {
namespace {

/// The tables that the SQL names, and whose policies bind even their owner.
std::vector<std::string> forced_tables(const Schema& schema, const std::string& sql) {
  std::vector<std::string> tables;
  for (const Object& object : schema.objects) {
    if (object.definition.ends_with("FORCE ROW LEVEL SECURITY") &&
        mentions_table(Dialect::postgres, sql, object.table.substr(object.table.find('.') + 1)))
      tables.push_back(ddl_for(schema, object.table).table_name(object.table));
  }
  return tables;
}

/// One statement, so that no runner can leave a table unprotected.
void add_with_policies_lifted(Script& script, const std::vector<std::string>& tables,
                              const std::string& body) {
  const auto for_each = [](std::string_view setting) {
    return fmt::format(
        "  FOREACH varve_table IN ARRAY varve_forced LOOP\n"
        "    EXECUTE format('ALTER TABLE %s {} ROW LEVEL SECURITY', varve_table);\n  END LOOP;\n",
        setting);
  };
  const std::string declarations = fmt::format(
      "DECLARE\n  varve_table regclass;\n  varve_forced regclass[] := ARRAY(SELECT oid FROM pg_class\n"
      "    WHERE relforcerowsecurity AND oid = ANY (ARRAY[{}]::regclass[]));\n",
      join(tables, ", ", [](const std::string& table) { return kDdl.text(table); }));
  script.add(do_block(declarations, for_each("NO FORCE") + body + for_each("FORCE")), {},
             "Row security would hide rows, so it is lifted for the owner during this statement.");
}

/// A table cannot be altered while checks of its rows are still due.
bool defers_checks(const Schema& schema, const std::string& table) {
  const auto is_deferred = [](const std::string& sql) {
    return sql.find("INITIALLY DEFERRED") != std::string::npos;
  };
  return std::ranges::any_of(table_in(schema, table).foreign_keys, is_deferred, &ForeignKey::extra) ||
         std::ranges::any_of(schema.objects, [&](const Object& object) {
           return object.table == table && is_deferred(object.definition);
         });
}

bool backfills(const Change& change) { return !backfill_of(change).empty(); }

/// Fails if a row is left that the backfill has a value for. A required column has its NOT NULL for that.
std::string proof_of_backfill(const std::string& table, const AlterColumn& change) {
  const std::string& column = change.after.name;
  if (!change.after.nullable) return "";
  // Such a backfill may say otherwise when asked again, so it is only where an UPDATE can be stopped at all.
  const bool may_vary =
      is_volatile(Dialect::postgres, change.backfill) || mentions(Dialect::postgres, change.backfill, column);
  const std::string can_be_stopped = fmt::format(
      "EXISTS (SELECT FROM pg_class c WHERE c.oid = {}::regclass AND (relhasrules OR "
      "row_security_active(c.oid)\n"
      "    OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled <> "
      "'D')))\n  AND ",
      kDdl.text(table));
  return fmt::format(
      "  IF {}EXISTS (SELECT FROM {} WHERE {} IS NULL AND ({}) IS NOT NULL) THEN\n"
      "    RAISE EXCEPTION USING MESSAGE = {},\n"
      "      HINT = 'disable the trigger or rule that stops the UPDATE, and migrate again';\n"
      "  END IF;\n",
      when(may_vary, can_be_stopped), table, kDdl.name(column), change.backfill,
      kDdl.text(fmt::format("the backfill of {}.{} left rows unfilled", change.table, column)));
}

}  // namespace

std::string quoted_block(const std::string& declarations, const std::string& body) {
  std::string quote = "$varve$";
  while ((declarations + body).find(quote) != std::string::npos) quote.insert(quote.size() - 1, "_");
  return fmt::format("{0}\n#variable_conflict use_column\n{1}BEGIN\n{2}END {0}", quote, declarations, body);
}

std::string do_block(const std::string& declarations, const std::string& body) {
  return "DO " + quoted_block(declarations, body);
}

Statement fill(const Schema& schema, const FillColumn& change) {
  const Ddl ddl = ddl_for(schema, change.table);
  if (!change.source.empty())
    return in_batches(
        fmt::format("UPDATE {0} SET {1} = {1}", ddl.table_name(change.table), ddl.name(change.source)));
  const AlterColumn same{change.table, change.column, change.column, change.backfill};
  return in_batches(
      ddl.backfill(change.table, change.column.name, backfill_value(table_in(schema, change.table), same)));
}

void backfill(Script& script, const Schema& schema, const AlterColumn& change) {
  const Ddl ddl = ddl_for(schema, change.table);
  std::vector<std::string> statements{
      ddl.backfill(change.table, change.after.name, backfill_value(table_in(schema, change.table), change))};
  if (defers_checks(schema, change.table)) statements.emplace_back("SET CONSTRAINTS ALL IMMEDIATE");
  const std::string proof = proof_of_backfill(ddl.table_name(change.table), change);
  if (const std::vector<std::string> forced = forced_tables(schema, statements.front()); !forced.empty()) {
    add_with_policies_lifted(script, forced, "  " + join(statements, ";\n  ") + ";\n" + proof);
    return;
  }
  for (std::string& sql : statements) script.add(std::move(sql));
  if (!proof.empty())
    script.add(do_block("", proof), {}, "Stop if a trigger or rule kept a row from its value.");
}

void count_on_from_highest(Script& script, const Schema& schema, const AlterColumn& change) {
  const std::string table = ddl_for(schema, change.table).table_name(change.table);
  const std::string sequence = sequence_of(table, change.after);
  const std::string column = kDdl.name(change.after.name);
  const std::string call =
      !change.after.extra.ends_with(')')
          ? fmt::format("setval({}, greatest(max({}), 0) + 1, false) FROM {}", sequence, column, table)
          : fmt::format(
                "setval(seqrelid, CASE WHEN seqincrement > 0 THEN high ELSE low END)\n"
                "  FROM pg_sequence, (SELECT max({1}) AS high, min({1}) AS low FROM {2}) AS used WHERE "
                "seqrelid = {0}::regclass\n"
                "  AND CASE WHEN seqincrement > 0 THEN high >= seqstart ELSE low <= seqstart END",
                sequence, column, table);
  if (const std::vector<std::string> forced = forced_tables(schema, table); !forced.empty()) {
    add_with_policies_lifted(script, forced, "  PERFORM " + call + ";\n");
  } else {
    script.add("SELECT " + call);
  }
}

Changes with_backfills_before_dropped_keys(const Changes& changes) {
  Changes ordered;
  Changes held;  // The key's drop, and what must follow it.
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    if (std::none_of(change, changes.end(), backfills)) {
      append(ordered, std::exchange(held, {}));
    } else if (std::holds_alternative<DropPrimaryKey>(*change)) {
      held.push_back(*change);
      continue;
    }
    auto* alter = std::get_if<AlterColumn>(&ordered.emplace_back(*change));
    if (held.empty() || alter == nullptr || alter->before.nullable || !alter->after.nullable) continue;
    const Column optional = alter->after;
    alter->after.nullable = false;
    held.emplace_back(AlterColumn{alter->table, alter->after, optional});
  }
  append(ordered, std::move(held));
  return ordered;
}

}  // namespace varve::postgres
