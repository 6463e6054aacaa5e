#pragma once

#include <string>
#include <string_view>

#include "cli/results.hpp"
#include "cli/style.hpp"

namespace varve::cli {

struct Telling {
  Style style;
  bool done = true;  ///< False when the result is only what would happen.
};

std::string_view name_of(MigratedFile::Outcome outcome);

// Each is whole lines, and the last of them sums up.
std::string describe(const InitResult& result, const Telling& telling);
std::string describe(const GenerateResult& result, const Telling& telling);
std::string describe(const MigrateResult& result, const Telling& telling);
std::string describe(const FreshResult& result, const Telling& telling);
std::string describe(const RollbackResult& result, const Telling& telling);
std::string describe(const SealResult& result, const Telling& telling);
std::string describe(const ResolveResult& result, const Telling& telling);
std::string describe(const RegenerateResult& result, const Telling& telling);
std::string describe(const PullResult& result, const Telling& telling);

}  // namespace varve::cli
