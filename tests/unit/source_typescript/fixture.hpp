#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "source/typescript/assemble.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/model_set.hpp"

namespace varve {

using Files = std::map<std::string, std::string>;

inline ReadSource reader_of(const Files& files) {
  return [&files](const std::string& path) -> std::optional<std::string> {
    const auto file = files.find(path);
    return file == files.end() ? std::nullopt : std::optional(file->second);
  };
}

/// Reads the files under `app/Models` as the models.
inline PlanReading plan_of(const Files& files, Dialect dialect = Dialect::sqlite) {
  std::vector<std::string> paths;
  for (const auto& [path, text] : files) {
    if (path.starts_with("app/Models/")) paths.push_back(path);
  }
  const ReadSource read = reader_of(files);
  return models::assemble(models::evaluate_models(read, in_reading_order({paths}), dialect).models, dialect,
                          read);
}

/// The errors of reading them, or else the warnings.
inline std::vector<Diagnostic> diagnostics_of(const Files& files) {
  try {
    return plan_of(files).warnings;
  } catch (const Error& error) {
    return error.diagnostics();
  }
}

/// Their codes, each warning's with a `?`.
inline std::string codes_of(const Files& files) {
  return join(diagnostics_of(files), " ", [](const Diagnostic& each) {
    return each.code + (each.severity == Severity::warning ? "?" : "");
  });
}

inline std::string model(const std::string& name, const std::string& keys) {
  return "export default defineModel({ name: '" + name + "', " + keys + " })";
}

}  // namespace varve
