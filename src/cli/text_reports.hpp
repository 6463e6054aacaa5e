#pragma once

#include <string>
#include <string_view>

#include "cli/results.hpp"
#include "cli/style.hpp"

namespace varve::cli {

struct TextOptions {
  Style style;
  bool done = true;  ///< False when the result is only what would happen.
};

// Each returns whole lines, of which the last is a summary.
std::string describe(const InitResult& result, const TextOptions& options);
std::string describe(const GenerateResult& result, const TextOptions& options);
std::string describe(const MigrateResult& result, const TextOptions& options);
std::string describe(const LintResult& result, const TextOptions& options);
std::string describe(const FreshResult& result, const TextOptions& options);
std::string describe(const RollbackResult& result, const TextOptions& options);
std::string describe(const SealResult& result, const TextOptions& options);
std::string describe(const ResolveResult& result, const TextOptions& options);
std::string describe(const RegenerateResult& result, const TextOptions& options);
std::string describe(const PullResult& result, const TextOptions& options);

}  // namespace varve::cli
