#include "engine/mysql/render/sql_mode.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve::mysql {
namespace {

constexpr Quoting kEmptyMode{.backslash_escapes = true, .double_quotes_are_names = false};

bool accept_sql_mode(Cursor& sql) {
  return sql.accept_any({"sql_mode", "SESSION sql_mode", "LOCAL sql_mode", "@ @ sql_mode",
                         "@ @ SESSION . sql_mode", "@ @ LOCAL . sql_mode"});
}

Quoting mode_named(std::string_view names) {
  const std::string text = upper(names);
  return {.backslash_escapes = text.find("NO_BACKSLASH_ESCAPES") == std::string::npos,
          .double_quotes_are_names = text.find("ANSI") != std::string::npos};
}

Quoting mode_with(Quoting mode, Quoting more) {
  return {mode.backslash_escapes && more.backslash_escapes,
          mode.double_quotes_are_names || more.double_quotes_are_names};
}

Quoting mode_without(Quoting mode, Quoting less) {
  return {mode.backslash_escapes || !less.backslash_escapes,
          mode.double_quotes_are_names && !less.double_quotes_are_names};
}

}  // namespace

Quoting SqlModeTracker::after(std::string_view statement, Quoting before) {
  Cursor sql(Dialect::mysql, statement);
  if (!sql.accept("SET") || sql.at("STATEMENT")) return before;
  Quoting next = before;
  for (const std::string_view assignment : split_list(Dialect::mysql, sql.rest())) {
    Cursor item(Dialect::mysql, assignment);
    const bool sets_mode = accept_sql_mode(item);
    const std::string variable = !sets_mode && item.accept("@") ? lower(item.name()) : "";
    if ((!sets_mode && variable.empty()) || !item.accept_any({"=", ": ="})) continue;
    (sets_mode ? next : variables_[variable]) = mode_in(item.rest(), before);
  }
  return next;
}

// A mode is built by joining lists, or by taking a name out of one.
Quoting SqlModeTracker::mode_in(std::string_view expression, Quoting current) const {
  Cursor sql(Dialect::mysql, expression);
  sql.accept("( SELECT");
  const bool removes = sql.at_any({"REPLACE (", "sys . list_drop ("});
  Quoting mode = kEmptyMode;
  while (!sql.at_end()) {
    if (accept_sql_mode(sql)) {
      mode = mode_with(mode, current);
    } else if (sql.accept("@")) {
      const Quoting* held = find_in(variables_, lower(sql.name()));
      mode = mode_with(mode, held != nullptr ? *held : kEmptyMode);
    } else {
      const Quoting named = mode_named(sql.next().text);
      mode = removes ? mode_without(mode, named) : mode_with(mode, named);
    }
  }
  return mode;
}

}  // namespace varve::mysql
