#pragma once

#include <string>
#include <string_view>

namespace varve::cli {

/// The script that completes varve's command line in `shell`. Throws a `UsageError` for an unknown one.
std::string completions(std::string_view shell);

}  // namespace varve::cli
