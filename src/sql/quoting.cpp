#include "sql/quoting.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

constexpr Quoting kEmptyMode = Quoting::usual(Dialect::mysql);

bool accept_sql_mode(Cursor& sql) {
  return sql.accept_any({"sql_mode", "SESSION sql_mode", "LOCAL sql_mode", "@ @ sql_mode",
                         "@ @ SESSION . sql_mode", "@ @ LOCAL . sql_mode"});
}

Quoting mode_named(std::string_view names) {
  const std::string text = upper(names);
  return {.backslash_escapes = text.find("NO_BACKSLASH_ESCAPES") == std::string::npos,
          .double_quotes_are_names = text.find("ANSI") != std::string::npos};
}

Quoting with(Quoting mode, Quoting more) {
  return {mode.backslash_escapes && more.backslash_escapes,
          mode.double_quotes_are_names || more.double_quotes_are_names};
}

Quoting without(Quoting mode, Quoting less) {
  return {mode.backslash_escapes || !less.backslash_escapes,
          mode.double_quotes_are_names && !less.double_quotes_are_names};
}

}  // namespace

void QuotingTracker::hear(std::string_view statement) {
  if (dialect_ == Dialect::mysql) hear_mysql(statement);
  if (dialect_ == Dialect::postgres) hear_postgres(statement);
}

void QuotingTracker::hear_mysql(std::string_view statement) {
  Cursor sql(dialect_, statement);
  if (!sql.accept("SET") || sql.at("STATEMENT")) return;
  Quoting next = current_;
  for (const std::string_view assignment : split_list(dialect_, sql.rest())) {
    Cursor item(dialect_, assignment);
    const bool sets_mode = accept_sql_mode(item);
    const std::string variable = !sets_mode && item.accept("@") ? lower(item.name()) : "";
    if ((!sets_mode && variable.empty()) || !item.accept_any({"=", ": ="})) continue;
    (sets_mode ? next : variables_[variable]) = mode_in(item.rest());
  }
  current_ = next;
}

// A mode is built by joining lists, or by taking a name out of one.
Quoting QuotingTracker::mode_in(std::string_view expression) const {
  Cursor sql(dialect_, expression);
  sql.accept("( SELECT");
  const bool removes = sql.at_any({"REPLACE (", "sys . list_drop ("});
  Quoting mode = kEmptyMode;
  while (!sql.at_end()) {
    if (accept_sql_mode(sql)) {
      mode = with(mode, current_);
    } else if (sql.accept("@")) {
      const Quoting* held = find_in(variables_, lower(sql.name()));
      mode = with(mode, held != nullptr ? *held : kEmptyMode);
    } else {
      const Quoting named = mode_named(sql.next().text);
      mode = removes ? without(mode, named) : with(mode, named);
    }
  }
  return mode;
}

void QuotingTracker::hear_postgres(std::string_view statement) {
  Cursor sql(dialect_, statement);
  if (sql.at_any({"RESET ALL", "DISCARD ALL", "RESET standard_conforming_strings"})) {
    current_ = Quoting::usual(dialect_);
  } else if (sql.accept_any({"SET SESSION", "SET LOCAL", "SET", "SELECT set_config (",
                             "SELECT pg_catalog . set_config ("}) &&
             lower(sql.name()) == "standard_conforming_strings" && sql.accept_any({"=", "TO", ","})) {
    const std::string value = lower(value_of(dialect_, sql.peek()));
    current_.backslash_escapes = value == "off" || value == "false" || value == "no" || value == "0";
  }
}

}  // namespace varve
