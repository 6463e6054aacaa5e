#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/facts.hpp"
#include "source/typescript/settings.hpp"

namespace varve::stacks {

/// What the Stacks profile needs to know of an application. Nothing is read until it is asked for.
struct Application {
  std::string root;
  std::string models_folder;
  ReadSource read;
  ReadVariable variable;
  /// The models at any depth of a folder.
  std::function<const std::vector<ModelFacts>&(const std::string& folder)> models_in;

  [[nodiscard]] const std::vector<ModelFacts>& own_models() const { return models_in(models_folder); }
  /// The framework's default models, whether they are in scope or not.
  [[nodiscard]] const std::vector<ModelFacts>& default_models() const;
  [[nodiscard]] std::string defaults_folder() const;

  /// A value from `config/NAME.ts`.
  [[nodiscard]] std::optional<Setting> setting(std::string_view name,
                                               const std::vector<std::string>& keys) const;
};

/// Whether the project at `root` has a `buddy` file or depends on `stacks`.
bool is_stacks_application(const std::string& root);

}  // namespace varve::stacks
