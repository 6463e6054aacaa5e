#pragma once

#include <string>
#include <vector>

namespace varve::cli {

/// Does what the words after the program's name ask for, and returns the exit code.
int run(std::vector<std::string> words);

}  // namespace varve::cli
