#pragma once

#include <optional>
#include <string>

#include "engine/session/target.hpp"
#include "project/environment.hpp"
#include "project/settings.hpp"
#include "varve/context.hpp"

namespace varve {

/// Decides which engine and database are meant: flags beat the environment, which beats `.env` files,
/// which beat `varve.toml`. It reads only the variables that an answer needs.
class DatabaseChoice {
 public:
  DatabaseChoice(const Context& context, const Environment& environment, const Settings& settings,
                 const std::string& root)
      : context_(context), environment_(environment), settings_(settings), root_(root) {}

  [[nodiscard]] Dialect dialect() const;
  /// The dialect that the project states for itself, whatever the flags say.
  [[nodiscard]] std::optional<Dialect> configured_dialect() const;
  [[nodiscard]] Target target() const;
  /// A relative path starts at the folder that varve was started in.
  [[nodiscard]] Target at(std::string_view url, std::string_view source) const;
  /// The database set aside for rehearsals, if there is one.
  [[nodiscard]] std::optional<Target> scratch() const;

 private:
  [[nodiscard]] std::optional<Target> url_variable() const;
  [[nodiscard]] std::optional<Target> last_resort() const;
  [[nodiscard]] std::optional<Dialect> dialect_variable() const;
  [[nodiscard]] Target from_variables(Dialect dialect) const;
  void require_dialect(const Target& target, std::string_view source) const;

  const Context& context_;
  const Environment& environment_;
  const Settings& settings_;
  const std::string& root_;
};

}  // namespace varve
