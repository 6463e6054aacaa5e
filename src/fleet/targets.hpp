#pragma once

#include <string>
#include <vector>

#include "project/project.hpp"
#include "varve/fleet.hpp"

namespace varve {

/// The databases of a fleet, in order. A `Target` is made only when it is needed.
class FleetTargets {
 public:
  /// Throws `no-targets` if there is none.
  FleetTargets(const Context& context, const Project& project, const Fleet& fleet);

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] Target at(std::size_t index, const Project& project) const;
  /// For people.
  [[nodiscard]] std::string label(std::size_t index, const Project& project) const;

 private:
  enum class Kind : unsigned char { database, schema, url };

  Kind kind_ = Kind::database;
  Target base_;
  std::vector<std::string> names_;
};

/// The context, with the dialect of the fleet's URLs if it has any.
Context context_for(Context context, const Fleet& fleet);

}  // namespace varve
