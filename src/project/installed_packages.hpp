#pragma once

#include <string>
#include <vector>

#include "project/project.hpp"

namespace varve {

struct Package {
  std::string name;
  std::string root;                  ///< Absolute, with links resolved.
  std::vector<std::string> folders;  ///< Of its migrations, as it declares them.
};

/// The packages that `varve.toml` lists, then those that Stacks would discover, then those that it has
/// discovered before. The first of each name wins.
std::vector<Package> installed_packages(const Project& project);

}  // namespace varve
