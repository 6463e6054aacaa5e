#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "engine/session/target.hpp"

namespace varve {

/// What an engine, or the way to it, reported.
struct Failure {
  enum class Cause : std::uint8_t {
    statement,
    lock_timeout,  ///< Also a deadlock: either may pass at another attempt.
    connection_lost,
    cancelled,
    no_database,
  };

  Cause cause = Cause::statement;
  std::string message;
  std::string hint;
  std::string state;                  ///< The SQLSTATE, where the engine has them.
  std::optional<std::size_t> offset;  ///< The byte of the statement that the engine points at.
};

class EngineError : public Error {
 public:
  explicit EngineError(Failure failure, std::optional<Location> location = std::nullopt);

  [[nodiscard]] const Failure& failure() const { return failure_; }
  [[nodiscard]] bool is(Failure::Cause cause) const { return failure_.cause == cause; }

 private:
  Failure failure_;
};

/// Throws once the observer wants the work to stop.
void stop_if_cancelled(Observer& observer);

[[noreturn]] void fail_to_connect(const Target& target, std::string_view reason);
[[noreturn]] void fail_for_missing_database(const Target& target);

/// A client library's message, which may have several lines, as one.
std::string on_one_line(std::string_view message);

}  // namespace varve
