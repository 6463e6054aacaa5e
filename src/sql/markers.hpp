#pragma once

// Comments that say how a file is to be run.

#include <cstdint>
#include <optional>
#include <string>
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

/// A comment of the form `-- varve:WORD ARGUMENT`.
struct Directive {
  enum class Kind : std::uint8_t {
    batch,         ///< Of the next statement.
    allow,         ///< Likewise.
    after_deploy,  ///< Of the file.
    misspelled,
  };
  Kind kind = Kind::misspelled;
  std::string argument;
  std::uint32_t line = 0;
};

inline constexpr std::string_view kBatch = "varve:batch";
inline constexpr std::string_view kAllow = "varve:allow";
inline constexpr std::string_view kAfterDeploy = "varve:after-deploy";

std::optional<Directive> directive_in(std::string_view comment);

}  // namespace varve
