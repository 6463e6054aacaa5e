#pragma once

// What JavaScript's literals mean.

#include <optional>
#include <string>
#include <string_view>

namespace varve::models {

/// The text between a string's quotes, with its escapes resolved. Nothing when one is malformed, or when
/// the result is not valid Unicode.
std::optional<std::string> unescape(std::string_view body);

/// As `Number(text)`: NaN when it is no number.
double parse_number(std::string_view text);

/// As `new Date(text).toISOString()`, for a date, or a date and time in UTC. Any other form would depend
/// on the machine's time zone or on the JavaScript engine.
std::optional<std::string> iso_date(std::string_view text);

}  // namespace varve::models
