#include "engine/common/ddl.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "schema/hazard.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {

std::string phrase(std::initializer_list<std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) {
    if (!word.empty()) text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

std::string clause(std::string_view keyword, std::string_view value) {
  return value.empty() ? "" : phrase({keyword, value});
}

std::string enclosed(std::string_view sql) { return sql.empty() ? "" : fmt::format("({})", sql); }

std::string_view when(bool condition, std::string_view sql) { return condition ? sql : ""; }

std::string Ddl::name(std::string_view bare) const { return bare.empty() ? "" : quote_name(dialect, bare); }
std::string Ddl::table_name(std::string_view table) const { return in_schema(without_schema(table, schema)); }
std::string Ddl::in_schema(std::string_view bare) const {
  return schema.empty() ? name(bare) : name(schema) + "." + name(bare);
}

std::string Ddl::names(const std::vector<std::string>& bare) const {
  return enclosed(quote_names(dialect, bare));
}
std::string Ddl::text(std::string_view value) const { return quote_text(dialect, value); }
std::string Ddl::texts(const std::vector<std::string>& values) const {
  return "(" + quote_texts(dialect, values) + ")";
}

std::string Ddl::parts(const Index& index) const {
  return enclosed(join(index.parts, ", ", [this](const IndexPart& part) {
    const std::string prefix = part.prefix > 0 ? fmt::format("({})", part.prefix) : "";
    return phrase({name(part.column) + prefix, enclosed(part.expression), part.extra});
  }));
}

std::string Ddl::references(const ForeignKey& key) const {
  // MATCH goes before the actions, and every other clause after them.
  const std::string_view match = when(key.extra.starts_with("MATCH FULL"), "MATCH FULL");
  return phrase({"REFERENCES", name(key.target), names(key.target_columns), match,
                 clause("ON DELETE", key.on_delete), clause("ON UPDATE", key.on_update),
                 trim(std::string_view(key.extra).substr(match.size()))});
}

std::string Ddl::constraint(const PrimaryKey& key) const {
  return phrase({clause("CONSTRAINT", name(key.name)), "PRIMARY KEY", names(key.columns), key.extra});
}

std::string Ddl::constraint(const ForeignKey& key) const {
  return phrase({clause("CONSTRAINT", name(key.name)), "FOREIGN KEY", names(key.columns), references(key)});
}

std::string Ddl::constraint(const Check& check) const {
  return phrase({clause("CONSTRAINT", name(check.name)), "CHECK", enclosed(check.expression), check.extra});
}

std::string Ddl::constraint(const Index& unique) const {
  return phrase({clause("CONSTRAINT", name(unique.name)), "UNIQUE", parts(unique), unique.extra});
}

std::string Ddl::create_table(std::string_view table, const std::vector<std::string>& members,
                              std::string_view options) const {
  return phrase({"CREATE TABLE", table_name(table), "(\n  " + join(members, ",\n  ") + "\n)", options});
}

std::string Ddl::create_index(std::string_view table, const Index& index, bool concurrently) const {
  return phrase({"CREATE", when(index.unique, "UNIQUE"), "INDEX", when(concurrently, "CONCURRENTLY"),
                 name(index.name), "ON", table_name(table), clause("USING", index.method), parts(index),
                 index.extra, clause("WHERE", index.where)});
}

std::string Ddl::alter_table(std::string_view table, std::string_view action) const {
  return phrase({"ALTER TABLE", table_name(table), action});
}

std::string Ddl::rename_table(const RenameTable& change) const {
  return alter_table(change.from, "RENAME TO " + name(without_schema(change.to, schema)));
}

std::string Ddl::rename_column(const RenameColumn& change) const {
  return phrase({"RENAME COLUMN", name(change.from), "TO", name(change.to)});
}

std::string Ddl::backfill(std::string_view table, std::string_view column, std::string_view sql) const {
  return fmt::format("UPDATE {0} SET {1} = ({2}) WHERE {1} IS NULL", table_name(table), name(column), sql);
}

std::string Ddl::renamed(const AlterColumn& change, const std::string& value) const {
  if (change.renamed_values.empty()) return value;
  const std::string cases = join(change.renamed_values, " ", [this](const auto& rename) {
    return phrase({"WHEN", text(rename.first), "THEN", text(rename.second)});
  });
  return phrase({"CASE", value, cases, "ELSE", value, "END"});
}

std::string Ddl::accepted_values(const AlterColumn& change) const {
  std::vector<std::string> values = change.after.type.values;
  for (const auto& [from, to] : change.renamed_values) values.push_back(from);
  return texts(values);
}

bool may_misfit(const AlterColumn& change) {
  return std::ranges::any_of(hazards_of(change),
                             [](const Hazard& hazard) { return hazard.kind == HazardKind::data_loss; });
}

Check not_null_check(Dialect dialect, const std::string& table, const std::string& column) {
  return {capped_name(table + "_" + column + "_required"), quote_name(dialect, column) + " IS NOT NULL"};
}

// SQLite's own rule.
Affinity affinity_of(const ColumnType& type) {
  if (type.kind == TypeKind::integer) return Affinity::integer;
  if (type.kind != TypeKind::other) return type.kind == TypeKind::real ? Affinity::real : Affinity::text;
  const std::string name = upper(type.name);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("INT")) return Affinity::integer;
  if (has("CHAR") || has("CLOB") || has("TEXT")) return Affinity::text;
  if (has("BLOB") || name.empty()) return Affinity::none;
  return has("REAL") || has("FLOA") || has("DOUB") ? Affinity::real : Affinity::numeric;
}

std::string_view partitioning_in(Dialect dialect, std::string_view options) {
  Cursor sql(dialect, options);
  sql.skip_to({"PARTITION BY"});
  return sql.skip_to({"USING", "WITH ("});
}

bool is_textual(const ColumnType& type) {
  return type.kind == TypeKind::string || type.kind == TypeKind::text || type.kind == TypeKind::enumeration;
}

bool is_numeric(const ColumnType& type) {
  return type.kind >= TypeKind::integer && type.kind <= TypeKind::decimal;
}

std::string misfit_number(const ColumnType& type, const std::string& number) {
  if (type.kind == TypeKind::decimal) {
    const std::string limit =
        "1" + std::string(static_cast<std::size_t>(std::max(type.size - type.scale, 0)), '0');
    return fmt::format("{0} <> round({0}, {1}) OR abs({0}) >= {2}", number, type.scale, limit);
  }
  return fmt::format("{0} <> round({0}) OR {0} NOT BETWEEN {1}", number,
                     type.kind == TypeKind::integer ? "-2147483648 AND 2147483647"
                                                    : "-9223372036854775808 AND 9223372036854775807");
}

}  // namespace varve
