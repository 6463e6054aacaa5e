#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace varve {

/// MariaDB speaks `mysql`: one history serves both.
enum class Dialect : std::uint8_t { sqlite, postgres, mysql };

inline constexpr std::array kDialects{Dialect::sqlite, Dialect::postgres, Dialect::mysql};
/// What a project uses unless it names another.
inline constexpr Dialect kDefaultDialect = Dialect::sqlite;

std::string_view name_of(Dialect dialect);

/// Throws for a name that is unknown or not supported. `source` says where the name came from.
Dialect parse_dialect(std::string_view name, std::string_view source);

}  // namespace varve
