#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "varve/observer.hpp"

namespace varve {

/// What every command is given. An empty string leaves the choice to the project's configuration.
struct Context {
  std::string directory = ".";  ///< The project's root, or any folder below it.
  std::string dialect;          ///< `sqlite`, `postgres` or `mysql`.
  std::string url;              ///< The database.
  std::string scratch_url;      ///< An empty database to rehearse on.
  /// Replaces the process's environment when set.
  std::optional<std::map<std::string, std::string, std::less<>>> environment;
  Observer* observer = nullptr;  ///< Not owned; may be null.
};

}  // namespace varve
