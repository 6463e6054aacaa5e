#pragma once

// Shared by the files that implement `Project`, and by nothing else.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/database_choice.hpp"
#include "project/project.hpp"
#include "project/silencing.hpp"
#include "stacks/application.hpp"

namespace varve {

struct Project::State {
  explicit State(Context given);

  [[nodiscard]] DatabaseChoice database() const { return {context, environment, settings, root}; }
  /// A path that the configuration gives, or else the usual one.
  [[nodiscard]] std::string path(const std::string& given, std::string_view usual) const;

  const Context context;
  const std::string root;
  const Settings settings;
  const bool has_stacks_profile;
  const Environment environment;
  const Cache cache;
  const std::string models_folder;
  SilencingObserver observer{context.observer, settings.silenced};

  /// Set under the Stacks profile.
  std::unique_ptr<stacks::Application> stacks;

  std::optional<Target> aim;

  // Filled when first needed.
  std::optional<Dialect> dialect;
  std::optional<std::vector<SchemaFile>> schema_files;
  std::string schema_digest;
  std::string snapshot_file;
  std::string migrations_folder;
  /// Set when the flat folder is another dialect's, and this one has no history beside it yet.
  std::optional<Dialect> only_history;
  std::map<std::string, std::vector<ModelFacts>> models_by_folder;
};

}  // namespace varve
