#include "engine/postgres/render/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/values.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/counters.hpp"
#include "engine/postgres/render/dependants.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/objects.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

/// What CREATE TABLE cannot say of a column.
void finish_column(Script& script, const Table& table, const Column& column) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const auto alter = [&](const std::string& action) {
    script.add(ddl.alter_table(table.name, phrase({"ALTER COLUMN", ddl.name(column.name), action})));
  };
  if (contains(table.lineage.inherited, column.name)) {
    if (!column.nullable) alter("SET NOT NULL");
    if (column.generated.empty())
      alter(column.default_sql.empty() ? "DROP DEFAULT" : "SET DEFAULT " + column.default_sql);
  }
  name_sequence(script, ddl, table.name, column);
}

std::string_view storage_options(std::string_view options) {
  Cursor sql(Dialect::postgres, options);
  sql.skip_to({"WITH ("});
  sql.next();
  return sql.parenthesized().value_or("");
}

std::map<std::string_view, std::string_view> storage_values(std::string_view options) {
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view option : split_list(Dialect::postgres, storage_options(options))) {
    Cursor sql(Dialect::postgres, option);
    const std::string_view name = sql.skip_to({"="});
    if (sql.accept("=")) values[name] = sql.rest();
  }
  return values;
}

std::string access_method(std::string_view options) {
  Cursor sql(Dialect::postgres, options);
  sql.skip_to({"USING"});
  return sql.accept("USING") ? sql.name() : "heap";
}

void change_lineage(Script& script, const std::string& table, const Lineage& lineage, bool joins) {
  if (!lineage.bound.empty()) {
    script.add(phrase({"ALTER TABLE", lineage.parents_sql, joins ? "ATTACH PARTITION" : "DETACH PARTITION",
                       table, when(joins, lineage.bound)}));
  } else if (!lineage.parents.empty()) {
    for (const std::string_view parent : split_list(Dialect::postgres, lineage.parents_sql))
      script.add(phrase({"ALTER TABLE", table, joins ? "INHERIT" : "NO INHERIT", parent}));
  }
}

std::string holder_of(const Table& table) { return "varve_rows_" + fingerprint(table.name); }

std::string position_setting(const Table& table, const Column& column) {
  return kDdl.text("varve.next_" + fingerprint(table.name + "." + column.name));
}

}  // namespace

void create_table(Script& script, const Table& table) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const Lineage& lineage = table.lineage;
  std::vector<std::string> members;
  Script after;
  for (const Column& column : table.columns) {
    if (!contains(lineage.inherited, column.name)) members.push_back(column_sql(column));
    finish_column(after, table, column);
  }
  // Attaching takes any index that fits one of the parent's, so a partition's other indexes come afterwards.
  Script local;
  const auto is_local = [&](const std::string& index) {
    return !lineage.attached.empty() && !lineage.attached.contains(index);
  };
  const auto add_constraint = [&](const std::string& name, std::string sql) {
    if (is_local(name)) {
      local.add(ddl.alter_table(table.name, "ADD " + sql));
    } else {
      members.push_back(std::move(sql));
    }
  };
  if (!table.primary_key.columns.empty())
    add_constraint(table.primary_key.name, ddl.constraint(table.primary_key));
  for (const Check& check : table.checks) {
    if (!contains(lineage.inherited, check.name)) members.push_back(ddl.constraint(check));
  }
  for (const Index& index : table.indexes) {
    if (index.constraint) {
      add_constraint(index.name, ddl.constraint(index));
    } else {
      (is_local(index.name) ? local : after).add(ddl.create_index(table.name, index));
    }
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.target == table.name &&
        key.target_columns != table.primary_key.columns) {  // It needs its index first.
      local.add(ddl.alter_table(table.name, "ADD " + ddl.constraint(key)));
    } else {
      members.push_back(ddl.constraint(key));
    }
  }
  // Attaching keeps the names of the partition's own indexes, which PARTITION OF would make up.
  if (!lineage.bound.empty())
    after.add(phrase(
        {"ALTER TABLE", lineage.parents_sql, "ATTACH PARTITION", ddl.table_name(table.name), lineage.bound}));
  const std::string inherits = lineage.bound.empty() ? clause("INHERITS", enclosed(lineage.parents_sql)) : "";
  script.add(ddl.create_table(table.name, members, phrase({inherits, table.options})));
  append(script.statements, std::move(after.statements));
  append(script.statements, std::move(local.statements));
}

void rename_table(Script& script, const Ddl& ddl, const RenameTable& change) {
  if (change.from_schema == change.to_schema) {
    script.add(ddl.rename_table(change));
    return;
  }
  const std::string name = without_schema(change.to, change.to_schema);
  if (name != without_schema(change.from, change.from_schema))
    script.add(ddl.alter_table(change.from, "RENAME TO " + ddl.name(name)));
  const std::string move = phrase({"ALTER TABLE", ddl.in_schema(name), "SET SCHEMA"});
  script.add(change.to_schema.empty()
                 ? do_block("", fmt::format("  EXECUTE {} || quote_ident(current_schema());\n",
                                            ddl.text(move + " ")))
                 : phrase({move, ddl.name(change.to_schema)}));
}

void alter_table(Script& script, const Table& table, const AlterTable& change) {
  const std::string name = Ddl{Dialect::postgres, table.schema}.table_name(table.name);
  const auto& [before, after] = std::tie(change.before, change.after);
  const std::size_t first = script.statements.size();
  if (before.lineage.parents != after.lineage.parents || before.lineage.bound != after.lineage.bound) {
    change_lineage(script, name, before.lineage, /*joins=*/false);
    change_lineage(script, name, after.lineage, /*joins=*/true);
    script.statements[first].hazards = hazards_of(change);
    if (!after.lineage.bound.empty()) script.statements[first].hazards.push_back(blocks_writes(table.name));
  }
  if (access_method(before.options) != access_method(after.options)) {
    script.add(phrase({"ALTER TABLE", name, "SET ACCESS METHOD", kDdl.name(access_method(after.options))}),
               {{HazardKind::rewrites, table.name, "the table is locked while it is copied"}});
  }
  const std::string_view old = storage_options(before.options);
  const std::string_view wanted = storage_options(after.options);
  if (old != wanted && !old.empty()) script.add(phrase({"ALTER TABLE", name, "RESET", option_names(old)}));
  if (old != wanted && !wanted.empty()) script.add(phrase({"ALTER TABLE", name, "SET", enclosed(wanted)}));
}

// All of them are set again together, which keeps their order.
bool PostgresRules::overwrites_options(const AlterTable& change, std::string_view live) const {
  auto before = storage_values(change.before.options);
  auto after = storage_values(change.after.options);
  if (before == after) return false;
  auto found = storage_values(live);
  auto named = before;
  named.insert(after.begin(), after.end());
  return std::ranges::any_of(named, [&](const auto& option) {
    const std::string_view name = option.first;
    return found[name] != before[name] && found[name] != after[name];
  });
}

std::string hold_rows(Script& script, const Table& table, const CarryRows& change) {
  const std::string name = Ddl{Dialect::postgres, table.schema}.table_name(table.name);
  script.add("LOCK TABLE " + name,
             {{HazardKind::rewrites, table.name, "the table is locked while it is made again"}});
  script.add(fmt::format("CREATE TEMP TABLE {} AS SELECT {} FROM {}", holder_of(table),
                         quote_names(Dialect::postgres, change.columns), name));
  for (const Column& column : table.columns) {
    if (!has_counter(column)) continue;
    script.add(fmt::format("SELECT set_config({}, nextval({})::text, false)", position_setting(table, column),
                           sequence_of(name, column)));
  }
  return remember_privileges(script, table.name, name, /*is_routine=*/false);
}

void put_rows_back(Script& script, const Table& table, const CarryRows& change) {
  const std::string name = Ddl{Dialect::postgres, table.schema}.table_name(table.name);
  script.add(fmt::format("INSERT INTO {} {} OVERRIDING SYSTEM VALUE SELECT * FROM {}", name,
                         kDdl.names(change.columns), holder_of(table)));
  script.add("DROP TABLE " + holder_of(table));
  for (const Column& column : table.columns) {
    if (!has_counter(column)) continue;
    script.add(fmt::format("SELECT setval({}, current_setting({}, true)::bigint, false)",
                           sequence_of(name, column), position_setting(table, column)));
  }
}

}  // namespace varve::postgres
