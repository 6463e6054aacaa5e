#pragma once

// A feature that is switched off hides its tables from the history.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "apply/conventions.hpp"
#include "sql/effects.hpp"
#include "stacks/application.hpp"

namespace varve::stacks {

class FeatureGates {
 public:
  FeatureGates(const Application& application, Dialect dialect)
      : application_(application), dialect_(dialect) {}

  /// If the file is about a hidden table, why it is neither run nor recorded for now.
  [[nodiscard]] std::optional<std::string> holds_back(const Migration& file) const;
  /// Skips a statement about a hidden table, in a file that runs.
  [[nodiscard]] std::optional<Substitution> filter(Connection& db, const Effects& effects) const;

 private:
  /// Why the table is hidden, if it is.
  [[nodiscard]] std::optional<std::string> hides(std::string_view table) const;
  [[nodiscard]] bool is_on(std::string_view feature) const;

  const Application& application_;
  Dialect dialect_;
  mutable std::map<std::string_view, bool> switches_;
};

}  // namespace varve::stacks
