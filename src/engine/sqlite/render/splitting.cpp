#include "engine/sqlite/render/sqlite.hpp"

namespace varve::sqlite {
namespace {

/// Only a trigger has a body, and it ends at the first END that follows a semicolon.
class TriggerBodies final : public SplittingRules {
 public:
  void start_statement() override { state_ = State::start; }

  bool follow(const Token& token) override {
    switch (state_) {
      case State::start:
        state_ = State::creating;
        return token.is("CREATE");
      case State::creating:
        if (token.is("TRIGGER")) state_ = State::body;
        return token.is("TRIGGER") || token.is("TEMP") || token.is("TEMPORARY");
      case State::after_semicolon:
        if (token.is("END")) return false;
        break;
      case State::body:
        break;
    }
    state_ = token.is(";") ? State::after_semicolon : State::body;
    return true;
  }

  [[nodiscard]] bool in_body() const override {
    return state_ == State::body || state_ == State::after_semicolon;
  }

 private:
  enum class State : std::uint8_t { start, creating, body, after_semicolon };
  State state_ = State::start;
};

}  // namespace

std::unique_ptr<SplittingRules> SqliteRules::splitting_rules() const {
  return std::make_unique<TriggerBodies>();
}

}  // namespace varve::sqlite
