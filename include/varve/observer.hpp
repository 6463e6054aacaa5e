#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "varve/diagnostic.hpp"

namespace varve {

/// Hears what a command does as it runs. This base class ignores it all and answers no question.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void warn(const Diagnostic& /*warning*/) {}
  /// A line for a person who is waiting.
  virtual void progress(std::string_view /*line*/) {}
  /// A line for a person who asked for every detail.
  virtual void detail(std::string_view /*line*/) {}
  /// The answer that a person typed, or nothing when there is nobody to ask.
  virtual std::optional<std::string> ask(std::string_view /*question*/) { return std::nullopt; }
  /// Polled during long work, which stops at the next safe point once this is true.
  virtual bool cancelled() { return false; }
  /// How many of a fleet's databases have had their turn. `stage` is `checked` or `done`.
  virtual void advance(std::string_view /*stage*/, std::size_t /*count*/, std::size_t /*total*/) {}
};

}  // namespace varve
