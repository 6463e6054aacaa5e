#include <algorithm>
#include <initializer_list>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"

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

/// Follows what a file's SET statements do to the parts of `sql_mode` that decide where a quote ends.
class SqlModeTracker {
 public:
  Quoting after(std::string_view statement, Quoting before) {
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

 private:
  // A mode is built by joining lists, or by taking a name out of one.
  [[nodiscard]] Quoting mode_in(std::string_view expression, Quoting current) const {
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

  std::map<std::string, Quoting> variables_;  ///< The modes that user variables may hold.
};

bool is_any(const Token& token, std::initializer_list<std::string_view> keywords) {
  return std::ranges::any_of(keywords, [&token](std::string_view keyword) { return token.is(keyword); });
}

/// The server reads a compound statement without any DELIMITER line, so files written for a driver have none.
class CompoundBodies final : public SplittingRules {
 public:
  void start_statement() override {
    state_ = State::start;
    previous_ = Previous::other;
    blocks_.clear();
    depth_ = 0;
  }

  bool follow(const Token& token) override {
    switch (state_) {
      case State::start:
        state_ = token.is("BEGIN") ? State::after_begin : State::defining;
        return is_any(token, {"CREATE", "ALTER", "BEGIN"});
      case State::after_begin:
        // MariaDB's BEGIN NOT ATOMIC. Any other BEGIN starts a transaction.
        if (token.is("NOT")) return true;
        state_ = State::program;
        previous_ = Previous::boundary;
        blocks_.push_back(Block::statements);
        return token.is("ATOMIC");
      case State::defining:
        if (is_any(token, {"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"})) state_ = State::program;
        return !is_any(token, {"TABLE", "INDEX", "VIEW", "DATABASE", "SCHEMA", "USER", "ROLE", "SEQUENCE"});
      case State::program:
        break;
    }
    if (token.is("(")) ++depth_;
    if (token.is(")") && depth_ > 0) --depth_;
    previous_ = depth_ == 0 ? follow_program(token) : Previous::other;
    return true;
  }

  [[nodiscard]] bool in_body() const override { return !blocks_.empty(); }

  Quoting quoting_after(std::string_view statement, Quoting before) override {
    return mode_.after(statement, before);
  }

 private:
  enum class State : std::uint8_t { start, after_begin, defining, program };
  enum class Block : std::uint8_t { statements, expression };
  /// BEGIN and END can be names, and IF and REPEAT functions, so their place decides.
  enum class Previous : std::uint8_t { other, boundary, end, qualifier };

  Previous follow_program(const Token& token) {
    if (previous_ == Previous::qualifier) return Previous::other;
    if (is_any(token, {".", "@"})) return Previous::qualifier;
    const bool starts_statement = previous_ == Previous::boundary;
    const bool in_expression = !blocks_.empty() && blocks_.back() == Block::expression;

    if (token.is("END") && !blocks_.empty() && (starts_statement || in_expression)) {
      blocks_.pop_back();
      return Previous::end;
    }
    if (token.is("UNTIL") && starts_statement && !blocks_.empty()) blocks_.back() = Block::expression;
    if (token.is("CASE") && previous_ != Previous::end) {
      blocks_.push_back(starts_statement ? Block::statements : Block::expression);
    }
    if (token.is("BEGIN") || (starts_statement && is_any(token, {"LOOP", "REPEAT"}))) {
      blocks_.push_back(Block::statements);
      return Previous::boundary;
    }
    if (starts_statement && is_any(token, {"IF", "WHILE", "FOR"})) blocks_.push_back(Block::statements);
    // A DO that starts a statement is followed by an expression.
    const bool leads_in =
        is_any(token, {"THEN", "ELSE", "ROW", ":"}) || (token.is("DO") && !starts_statement);
    const bool boundary = token.is(";") || (leads_in && !in_expression);
    return boundary ? Previous::boundary : Previous::other;
  }

  State state_ = State::start;
  Previous previous_ = Previous::other;
  std::vector<Block> blocks_;
  std::size_t depth_ = 0;
  SqlModeTracker mode_;
};

}  // namespace

std::unique_ptr<SplittingRules> MysqlRules::splitting_rules() const {
  return std::make_unique<CompoundBodies>();
}

}  // namespace varve::mysql
