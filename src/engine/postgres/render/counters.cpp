#include "engine/postgres/render/counters.hpp"

#include <fmt/core.h>

#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"

namespace varve::postgres {
namespace {

enum class Counter : std::uint8_t { none, serial, identity };

Counter counter_of(const Column& column) {
  if (!has_counter(column)) return Counter::none;
  return column.sequence.empty() ? Counter::identity : Counter::serial;
}

std::string_view identity_kind(const Column& column) {
  return column.auto_increment ? "BY DEFAULT" : "ALWAYS";
}

std::string_view identity_options(const Column& column) {
  Cursor sql(Dialect::postgres, column.extra);
  sql.skip_to({"("});
  return sql.parenthesized().value_or("");
}

/// A clause for each option, also for those that go back to their usual values.
std::string identity_settings(const Column& column) {
  const auto given = [&](std::string_view option) {
    Cursor sql(Dialect::postgres, identity_options(column));
    sql.skip_to({option});
    sql.accept(option);
    const Token first = sql.peek();
    sql.accept("-");
    sql.next();
    return std::string(sql.text_from(first));
  };
  const auto setting = [&](std::string_view option, const std::string& usual) {
    const std::string value = given(option);
    return "SET " + (value.empty() ? usual : phrase({option, value}));
  };
  const bool descends = given("INCREMENT BY").starts_with('-');
  std::string start = given(descends ? "MAXVALUE" : "MINVALUE");
  if (start.empty()) start = descends ? "-1" : "1";
  return phrase({setting("INCREMENT BY", "INCREMENT BY 1"), setting("MINVALUE", "NO MINVALUE"),
                 setting("MAXVALUE", "NO MAXVALUE"), setting("START WITH", "START WITH " + start),
                 setting("CACHE", "CACHE 1"),
                 identity_options(column).ends_with("CYCLE") ? "SET CYCLE" : "SET NO CYCLE"});
}

/// Whether the column has no counter of its own, but draws from the serial column's sequence.
bool draws_from(const Column& column, const Column& serial) {
  return column.default_sql.starts_with("nextval(") &&
         column.default_sql.find(serial.sequence) != std::string::npos;
}

std::string alter_sql(const Ddl& ddl, const AlterColumn& change, std::string_view action) {
  return ddl.alter_table(change.table, phrase({"ALTER COLUMN", ddl.name(change.after.name), action}));
}

void edit_counter(Script& script, const Ddl& ddl, const AlterColumn& change) {
  const Column& before = change.before;
  const Column& after = change.after;
  if (before.sequence != after.sequence)
    script.add(
        phrase({"ALTER SEQUENCE", ddl.in_schema(before.sequence), "RENAME TO", ddl.name(after.sequence)}));
  if (before.auto_increment != after.auto_increment)
    script.add(alter_sql(ddl, change, clause("SET GENERATED", identity_kind(after))));
  if (identity_options(before) != identity_options(after))
    script.add(restarting_if_unused(sequence_of(ddl.table_name(change.table), after),
                                    alter_sql(ddl, change, identity_settings(after))));
}

}  // namespace

std::string sequence_of(const std::string& table, const Column& column) {
  return fmt::format("pg_get_serial_sequence({}, {})", kDdl.text(table), kDdl.text(column.name));
}

std::string restarting_if_unused(const std::string& sequence, const std::string& alter) {
  return do_block(
      "DECLARE unused boolean;\n",
      fmt::format(
          "  EXECUTE format('SELECT NOT is_called AND last_value = seqstart FROM %1$s, pg_sequence '\n"
          "    'WHERE seqrelid = %1$L::regclass', {0}) INTO unused;\n"
          "  IF unused THEN\n    {1} RESTART;\n  ELSE\n    {1};\n  END IF;\n",
          sequence, alter));
}

void stop_counting(Script& script, const Schema& schema, const AlterColumn& change) {
  const Counter from = counter_of(change.before);
  if (from == Counter::none || from == counter_of(change.after)) return;
  const Ddl ddl = ddl_for(schema, change.table);
  const std::string sequence = ddl.in_schema(change.before.sequence);
  if (has_counter(change.after)) {
    script.add(fmt::format("SELECT set_config('varve.next', nextval({})::text, false)",
                           sequence_of(ddl.table_name(change.table), change.before)),
               {}, "The new counter goes on from the old one.");
  }
  if (from == Counter::identity) {
    script.add(alter_sql(ddl, change, "DROP IDENTITY"));
  } else if (draws_from(change.after, change.before)) {
    script.add(phrase({"ALTER SEQUENCE", sequence, "OWNED BY NONE"}));
  } else {
    script.add(alter_sql(ddl, change, "DROP DEFAULT"));
    script.add("DROP SEQUENCE " + sequence);
  }
}

void start_counting(Script& script, const Schema& schema, const AlterColumn& change) {
  const Column& after = change.after;
  const Counter to = counter_of(after);
  const Ddl ddl = ddl_for(schema, change.table);
  const std::string table = ddl.table_name(change.table);
  if (to == Counter::none) return;
  if (to == counter_of(change.before)) {
    edit_counter(script, ddl, change);
    return;
  }
  if (to == Counter::identity) {
    script.add(alter_sql(
        ddl, change,
        phrase({"ADD GENERATED", identity_kind(after), "AS IDENTITY", enclosed(identity_options(after))})));
  } else {
    const bool exists = draws_from(change.before, after);
    const std::string sequence = ddl.in_schema(after.sequence);
    script.add(phrase({exists ? "ALTER SEQUENCE" : "CREATE SEQUENCE", sequence,
                       exists ? "" : "AS " + kRules.type_sql(after.type), "OWNED BY",
                       table + "." + ddl.name(after.name)}));
    script.add(alter_sql(ddl, change, fmt::format("SET DEFAULT nextval({})", ddl.text(sequence))));
    if (exists) return;
  }
  if (!has_counter(change.before)) {
    count_on_from_highest(script, schema, change);
    return;
  }
  script.add(fmt::format(
      "SELECT setval(seqrelid, next, false) FROM pg_sequence, int8(current_setting('varve.next')) AS next\n"
      "  WHERE seqrelid = {}::regclass AND (next - seqstart) * sign(seqincrement) > 0",
      sequence_of(table, after)));
}

// The sequence is named after the table, which may have had another name then.
void name_sequence(Script& script, const Ddl& ddl, const std::string& table, const Column& column) {
  const std::string usual = without_schema(table, ddl.schema) + "_" + column.name + "_seq";
  if (!column.sequence.empty() && column.sequence != usual && usual.size() <= kLongestName)
    script.add(phrase({"ALTER SEQUENCE", ddl.in_schema(usual), "RENAME TO", ddl.name(column.sequence)}));
}

}  // namespace varve::postgres
