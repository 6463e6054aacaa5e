#pragma once

// The part of turning a plan into a physical schema that the dialects share.

#include <cstdint>
#include <string>

#include "schema/plan.hpp"

namespace varve {

/// What a model means by its default, given the column's type.
struct DefaultValue {
  enum class Kind : std::uint8_t { none, text, number, boolean, clock, utc_clock };
  Kind kind = Kind::none;
  std::string value;  ///< Of a boolean, "1" or "0". Of a clock, the standard keyword.
};

DefaultValue default_of(const PlanColumn& column);

/// The table with logical types, every member named, and no defaults: the dialect does the rest.
Table lower_table(Dialect dialect, const PlanTable& plan);

}  // namespace varve
