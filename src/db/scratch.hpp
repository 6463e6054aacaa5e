#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "db/common/connection.hpp"
#include "db/common/target.hpp"

namespace varve {

/// An empty database to rehearse on. It is left empty, or dropped, when this goes away.
class Scratch {
 public:
  static std::unique_ptr<Scratch> in_memory();
  /// A database set aside for this. Refused unless it is empty and is not `target`.
  static std::unique_ptr<Scratch> at(const Target& scratch, const std::optional<Target>& target);
  /// A uniquely named database on the target's server. Its connection refuses any statement that
  /// reaches outside that database.
  static std::unique_ptr<Scratch> beside(const Target& target);

  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  virtual ~Scratch() = default;

  virtual Connection& connection() = 0;

  /// The whole database as bytes, where the engine can give them.
  virtual std::optional<std::string> image() { return std::nullopt; }
  /// Replaces the database with an `image`. False if that cannot be done.
  virtual bool restore(std::string_view /*image*/) { return false; }
};

}  // namespace varve
