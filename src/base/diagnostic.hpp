#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "varve/diagnostic.hpp"  // IWYU pragma: export
#include "varve/observer.hpp"    // IWYU pragma: export

namespace varve {

/// The place of the bytes [begin, end) of `text`, which is the content of `file`.
Location locate(std::string file, std::string_view text, std::size_t begin, std::size_t end);

/// The same diagnostic, as a warning.
Diagnostic as_warning(Diagnostic diagnostic);

/// Throws the diagnostics as one `Error`, unless there are none.
void throw_if_any(std::vector<Diagnostic> errors);

}  // namespace varve
