#include "base/text.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "sql/cursor.hpp"

namespace varve::postgres {
namespace {

/// Most bodies are strings. The others are a rule's actions, in parentheses, and BEGIN ATOMIC, which ends
/// at the first END that stands where a statement could.
class UnquotedBodies final : public SplittingRules {
 public:
  void start_statement() override {
    state_ = State::start;
    depth_ = 0;
  }

  bool follow(const Token& token) override {
    switch (state_) {
      case State::start:
        state_ = State::creating;
        return token.is("CREATE");
      case State::creating:
        if (token.is("OR") || token.is("REPLACE")) return true;
        state_ = token.is("RULE") ? State::rule : State::routine;
        return token.is("RULE") || token.is("FUNCTION") || token.is("PROCEDURE");
      case State::rule:
        if (token.is("(")) ++depth_;
        if (token.is(")") && depth_ > 0) --depth_;
        return true;
      case State::after_begin:
        state_ = token.is("ATOMIC") ? State::between_statements : State::routine;
        return true;
      case State::routine:
        if (token.is("BEGIN")) state_ = State::after_begin;
        return true;
      case State::between_statements:
        if (token.is("END")) return false;
        break;
      case State::body:
        break;
    }
    state_ = token.is(";") ? State::between_statements : State::body;
    return true;
  }

  [[nodiscard]] bool in_body() const override {
    return depth_ > 0 || state_ == State::body || state_ == State::between_statements;
  }

  Quoting quoting_after(std::string_view statement, Quoting quoting) override {
    Cursor sql(Dialect::postgres, statement);
    if (sql.at_any({"RESET ALL", "DISCARD ALL", "RESET standard_conforming_strings"})) {
      quoting.backslash_escapes = false;
    } else if (sql.accept_any({"SET SESSION", "SET LOCAL", "SET", "SELECT set_config (",
                               "SELECT pg_catalog . set_config ("}) &&
               lower(sql.name()) == "standard_conforming_strings" && sql.accept_any({"=", "TO", ","})) {
      const std::string value = lower(value_of(Dialect::postgres, sql.peek()));
      quoting.backslash_escapes = value == "off" || value == "false" || value == "no" || value == "0";
    }
    return quoting;
  }

 private:
  enum class State : std::uint8_t { start, creating, rule, routine, after_begin, between_statements, body };
  State state_ = State::start;
  std::size_t depth_ = 0;
};

}  // namespace

std::unique_ptr<SplittingRules> PostgresRules::splitting_rules() const {
  return std::make_unique<UnquotedBodies>();
}

}  // namespace varve::postgres
