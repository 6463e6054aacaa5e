#include "engine/mysql/memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

std::string variable(std::string_view name) { return "@" + quote_name(Dialect::mysql, lower(name)); }

/// The variable that keeps the text of a prepared statement.
std::string variable_for_text_of(const std::string& prepared) { return variable("varve " + prepared); }

bool changes_a_setting(Cursor sql) {
  if (sql.at("USE")) return true;
  if (!sql.accept("SET") || sql.at_any({"GLOBAL", "PERSIST", "PERSIST_ONLY", "@ @ GLOBAL", "@ @ PERSIST",
                                        "PASSWORD", "STATEMENT", "DEFAULT ROLE", "TRANSACTION"})) {
    return false;
  }
  return std::ranges::any_of(split_list(Dialect::mysql, sql.rest()), [](std::string_view item) {
    return !item.starts_with('@') || item.starts_with("@@");
  });
}

/// Without the sum, a switch would read OFF; with it, a decimal would gain zeros. Only a double has no
/// fraction after a product with 0.0, and only an exponent makes it a double again.
std::string literal_of_number(const std::string& variable) {
  if (variable.starts_with("@@")) return fmt::format("CAST({} + 0 AS BINARY)", variable);
  return fmt::format(
      "CAST({0} AS BINARY), IF(CAST({0} * 0.0 AS BINARY) LIKE '%.%' OR CAST({0} AS BINARY) LIKE '%e%', "
      "_binary'', _binary'e0')",
      variable);
}

/// Gives "null:", "number:DIGITS" or "COLLATION:HEX". HEX of a number is not that of its digits.
std::string encoded(const std::string& variable) {
  return fmt::format(
      "CASE WHEN {0} IS NULL THEN _binary'null:' "
      "WHEN HEX({0}) <> HEX(CAST({0} AS BINARY)) THEN CONCAT(_binary'number:', {1}) "
      "ELSE CONCAT(CAST(COLLATION({0}) AS BINARY), _binary':', CAST(HEX({0}) AS BINARY)) END",
      variable, literal_of_number(variable));
}

[[noreturn]] void fail_on_damage() {
  throw Error({.code = "damaged-progress",
               .message = "the session that varve_progress has saved for this file cannot be read",
               .hint = "undo the file's first statements by hand, and delete its row from that table"});
}

std::string_view checked(std::string_view text, std::string_view allowed) {
  if (text.find_first_not_of(allowed) != std::string_view::npos) fail_on_damage();
  return text;
}

std::string decoded_literal(std::string_view encoded) {
  const std::vector<std::string_view> parts = split(encoded, ':');
  if (parts.size() != 2) fail_on_damage();
  if (parts[0] == "null") return "NULL";
  if (parts[0] == "number") return std::string(checked(parts[1], "0123456789.+-e"));
  const std::string_view collation = checked(parts[0], "abcdefghijklmnopqrstuvwxyz0123456789_");
  return fmt::format("_{} X'{}' COLLATE `{}`", collation.substr(0, collation.find('_')),
                     checked(parts[1], "0123456789ABCDEF"), collation);
}

void note_variables(std::string_view statement, std::set<std::string>& names) {
  if (statement.find('@') == std::string_view::npos) return;
  for (Cursor sql(Dialect::mysql, statement); !sql.at_end();) {
    if (sql.accept("@ @") || !sql.next().is("@")) continue;
    std::string name = sql.name();
    while (sql.accept(".")) name += "." + sql.name();
    if (!name.empty()) names.insert(variable(name));
  }
}

std::string in_hex(std::string_view text) { return upper(to_hex(text)); }

}  // namespace

std::string SessionMemory::observe(std::string_view statement) {
  note_variables(statement, variables_);
  Cursor sql(Dialect::mysql, statement);
  // The next INSERT uses this one up, so only its value tells whether it still holds.
  if (changes_a_setting(sql) && !mentions(Dialect::mysql, statement, "insert_id"))
    settings_.emplace_back(statement);
  if (sql.accept_any({"DEALLOCATE PREPARE", "DROP PREPARE"})) prepared_.erase(lower(sql.name()));
  if (!sql.accept("PREPARE")) return "";
  const std::string name = lower(sql.name());
  if (!sql.accept("FROM") || sql.at_end()) return "";
  prepared_.insert(name);
  variables_.insert(variable_for_text_of(name));
  const Token first = sql.peek();
  sql.skip_to({";"});
  return fmt::format("SET {} = {}", variable_for_text_of(name), sql.text_from(first));
}

void SessionMemory::observe_routine(std::string_view body) { note_variables(body, named_); }

std::string SessionMemory::values_sql() const {
  std::string sql = "CONCAT_WS(_binary',', CONCAT(_binary'number:', LAST_INSERT_ID())";
  for (const std::string& name : variables_) sql += ", " + encoded(name);
  for (const std::string& name : named_)
    sql += fmt::format(", CONCAT(_binary'{}=', {})", in_hex(name), encoded(name));
  return sql + ")";
}

std::string SessionMemory::assignments(const std::vector<std::string_view>& items) const {
  if (items.size() != variables_.size() + 1) fail_on_damage();
  auto item = items.begin();
  std::string sql = fmt::format("DO LAST_INSERT_ID({})", decoded_literal(*item));
  for (const std::string& name : variables_)
    sql += fmt::format("; SET {} = {}", name, decoded_literal(*++item));
  return sql;
}

void SessionMemory::restore(Session& db, std::string_view values) const {
  std::vector<std::string_view> items = split(values, ',');
  std::map<std::string_view, std::string_view> by_name;
  std::erase_if(items, [&](std::string_view item) {
    const std::size_t sign = item.find('=');
    if (sign != std::string_view::npos) by_name[item.substr(0, sign)] = item.substr(sign + 1);
    return sign != std::string_view::npos;
  });

  // Twice, since a statement that changes a setting may both read and overwrite variables.
  const std::string assigning = assignments(items);
  db.query(assigning);
  for (const std::string& setting : settings_) db.query(setting);
  db.query(assigning);
  for (const std::string& name : named_) {
    const std::string_view* value = find_in(by_name, in_hex(name));
    // MySQL would take an `insert_id` of 0 for an id. A setting that fails here is not the session's.
    if (value != nullptr && (name != "@@insert_id" || *value != "number:0"))
      db.try_query(fmt::format("SET {} = {}", name, decoded_literal(*value)));
  }
  // Its tables may be gone by now. If the file still needs it, that EXECUTE fails.
  for (const std::string& name : prepared_)
    db.try_query(
        fmt::format("PREPARE {} FROM {}", quote_name(Dialect::mysql, name), variable_for_text_of(name)));
}

}  // namespace varve::mysql
