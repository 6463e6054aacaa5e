#pragma once

// The database against what its applied files build, catalog against catalog.

#include <span>
#include <string>
#include <vector>

#include "project/project.hpp"

namespace varve {

/// What some files build from nothing.
struct ExpectedSchema {
  Schema history;
  Schema with_framework;                      ///< After the framework has made its additions too.
  std::vector<std::string> framework_tables;  ///< Those in `history` that it made ahead of the files.
};

/// Replays `applied`, which is part of `all`. Throws if there is no scratch database, or a file fails.
ExpectedSchema replay_applied(const Project& project, std::span<const Migration> applied,
                              std::span<const Migration> all);

struct Drift {
  std::vector<std::string> differences;  ///< What the database lacks, or has in another shape.
  std::vector<std::string> extras;       ///< What neither history nor the framework makes.
};

Drift find_drift(Dialect dialect, const ExpectedSchema& expected, const Schema& live);

}  // namespace varve
