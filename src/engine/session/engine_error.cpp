#include "engine/session/engine_error.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"

namespace varve {
namespace {

Diagnostic diagnostic_for(Failure::Cause cause) {
  switch (cause) {
    case Failure::Cause::statement:
      break;
    case Failure::Cause::lock_timeout:
      return {.code = "lock-timeout",
              .hint = "end the transaction that holds the lock, or wait longer with --lock-timeout"};
    case Failure::Cause::connection_lost:
      return {.code = "connection-lost",
              .hint = "run the command again: it goes on from what the database has recorded"};
    case Failure::Cause::cancelled:
      return {.code = "cancelled"};
    case Failure::Cause::no_database:
      return {.code = "no-database", .hint = "create it with `varve migrate --create-database`"};
  }
  return {.code = "engine"};
}

Diagnostic diagnose(const Failure& failure, std::optional<Location> location) {
  Diagnostic diagnostic = diagnostic_for(failure.cause);
  // SQLSTATE class 40 is a transaction that the engine rolled back.
  if (failure.cause == Failure::Cause::lock_timeout && failure.state.starts_with("40")) {
    diagnostic = {.code = "deadlock",
                  .hint =
                      "another transaction takes the same locks in the other order; run the command again "
                      "when that one is not at work"};
  }
  diagnostic.message = failure.message;
  if (!failure.hint.empty()) diagnostic.hint = failure.hint;
  diagnostic.location = std::move(location);
  return diagnostic;
}

}  // namespace

EngineError::EngineError(Failure failure, std::optional<Location> location)
    : Error(diagnose(failure, std::move(location))), failure_(std::move(failure)) {}

void stop_if_cancelled(Observer& observer) {
  if (observer.cancelled()) throw EngineError({.cause = Failure::Cause::cancelled, .message = "interrupted"});
}

void fail_to_connect(const Target& target, std::string_view reason) {
  const std::string_view advice = !capabilities_of(target.dialect).has_server
                                      ? "check DB_DATABASE_PATH or --url"
                                      : "check that the server is running, and the DB_* variables or --url";
  throw Error(
      {.code = "cannot-connect",
       .message = fmt::format("cannot open {} ({}); {}", describe(target), on_one_line(reason), advice)});
}

void fail_for_missing_database(const Target& target) {
  throw EngineError({.cause = Failure::Cause::no_database,
                     .message = fmt::format("the database {} does not exist", describe(target))});
}

std::string on_one_line(std::string_view message) { return join(split(trim(message), '\n'), " ", trim); }

}  // namespace varve
