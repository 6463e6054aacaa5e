#include "catalog.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace varve::testing {
namespace {

// MariaDB names a JSON column's own check after the column, and keeps that name through a rename.
std::vector<std::string> queries_for(Dialect dialect) {
  if (dialect == Dialect::sqlite) {
    return {
        R"(SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk FROM sqlite_master t, pragma_table_xinfo(t.name) c)",
        R"(SELECT t.name, k."from", k."table", k."to", k.on_delete FROM sqlite_master t, pragma_foreign_key_list(t.name) k)",
        R"(SELECT tbl_name, replace(sql, '"', '') FROM sqlite_master WHERE type = 'index')"};
  }
  if (dialect == Dialect::postgres) {
    return {
        R"(SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull, attidentity, pg_get_expr(adbin, adrelid)
               FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (c.oid, attnum)
               WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped)",
        "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'",
        "SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace "
        "= 'public'::regnamespace",
        "SELECT enumtypid::regtype, string_agg(enumlabel, ',' ORDER BY enumsortorder) FROM pg_enum GROUP BY "
        "1"};
  }
  return {
      R"(SELECT table_name, column_name, column_type, is_nullable, column_default, extra, collation_name, generation_expression
             FROM information_schema.columns WHERE table_schema = database())",
      R"(SELECT table_name, index_name, non_unique, seq_in_index, column_name, sub_part
             FROM information_schema.statistics WHERE table_schema = database())",
      R"(SELECT table_name, constraint_name, column_name, referenced_table_name, referenced_column_name
             FROM information_schema.key_column_usage WHERE table_schema = database())",
      R"(SELECT table_name, constraint_name, replace(delete_rule, 'NO ACTION', 'RESTRICT')
             FROM information_schema.referential_constraints WHERE constraint_schema = database())",
      R"(SELECT 'check', if(check_clause LIKE 'json_valid%', '', constraint_name), check_clause
             FROM information_schema.check_constraints WHERE constraint_schema = database())"};
}

/// SQLite has its checks only in a table's text, whose order and layout depend on how it came about.
std::string sorted_words(std::string sql) {
  std::ranges::replace_if(
      sql, [](char c) { return std::string_view("\"(),\n").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string_view> words = split(sql, ' ');
  std::erase(words, "");
  std::ranges::sort(words);
  return join(words, " ");
}

}  // namespace

std::set<std::string> catalog_of(Connection& db) {
  std::set<std::string> facts;
  for (const std::string& query : queries_for(db.dialect())) {
    for (const Row& row : db.query(query))
      facts.insert(join(row, "|", [](const auto& value) { return value.value_or("NULL"); }));
  }
  if (db.dialect() == Dialect::sqlite) {
    for (const std::string& sql : db.column("SELECT sql FROM sqlite_master WHERE type = 'table'"))
      facts.insert(sorted_words(sql));
  }
  return facts;
}

}  // namespace varve::testing
