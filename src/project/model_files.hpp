#pragma once

// The disk's side of reading models.

#include <string>
#include <vector>

#include "source/typescript/source_text.hpp"

namespace varve {

/// Reads the TypeScript files of the project at `root`.
ReadSource source_reader(std::string root);

/// The model files at any depth of `folder`, relative to `root` where they lie below it, in no order.
std::vector<std::string> list_model_files(const std::string& root, const std::string& folder);

}  // namespace varve
