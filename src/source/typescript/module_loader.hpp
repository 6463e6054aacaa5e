#pragma once

// Finding and loading the files that a model imports.

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/module.hpp"
#include "source/typescript/source_text.hpp"

namespace varve::models {

/// The files that `specifier` may mean when `importer` imports it, best first. None for a package.
std::vector<std::string> import_candidates(std::string_view importer, std::string_view specifier);

/// Parses each imported file once. One thread uses it at a time.
class ModuleLoader {
 public:
  struct Loaded {
    std::unique_ptr<Module> module;  ///< Null when there is no such file.
    std::string digest;              ///< See `digest_of`.
  };

  explicit ModuleLoader(const ReadSource& read) : read_(read) {}

  const Loaded& load(const std::string& path);

 private:
  const ReadSource& read_;
  std::map<std::string, Loaded> loaded_;
};

/// Identifies a file's text. Empty for a file that is missing.
std::string digest_of(const std::optional<std::string>& text);

}  // namespace varve::models
