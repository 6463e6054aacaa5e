#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/session/connection.hpp"
#include "engine/session/target.hpp"

namespace varve {

/// An empty database to rehearse on, with the target's encoding, collation and settings where the target
/// can be reached. It is left as it was found, or dropped, when this goes away; after a kill, by the next.
class Scratch {
 public:
  /// A SQLite database that no other process can open.
  static std::unique_ptr<Scratch> embedded();
  /// A database set aside for this. Refused unless it is empty and is not `target`. On the
  /// target's server it is confined as `beside` is.
  static std::unique_ptr<Scratch> at(const Target& scratch, const std::optional<Target>& target);
  /// A uniquely named database on the target's server. Its connection refuses any statement that
  /// reaches outside that database.
  static std::unique_ptr<Scratch> beside(const Target& target);

  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  virtual ~Scratch() = default;

  virtual Connection& connection() = 0;

  /// The whole database as bytes, where the engine can give them and it holds few rows.
  virtual std::optional<std::string> image() { return std::nullopt; }
  /// Replaces the database with an `image`. False if that cannot be done.
  virtual bool restore(std::string_view /*image*/) { return false; }
};

}  // namespace varve
