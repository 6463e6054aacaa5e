#pragma once

// Comments that say how a file is to be run.

#include <cstdint>
#include <string_view>

namespace varve {

enum class Marker : std::uint8_t {
  none,
  no_transaction,
  placeholder,  ///< What `varve new` leaves for its author to replace.
  // Other runners keep a migration and its reversal in one file.
  up,
  down,
  // The same in words that could be an ordinary comment too.
  plain_up,
  plain_down,
  maybe_down,  ///< It suggests one only after an `up`.
};

inline constexpr std::string_view kNoTransaction = "-- varve:no-transaction";
inline constexpr std::string_view kPlaceholderEnd = "statements here, then run `varve seal`.";

/// What a comment marks, if anything.
Marker marker_in(std::string_view comment);

}  // namespace varve
