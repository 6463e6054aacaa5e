#pragma once

// The encrypted values of Stacks' `.env` files.

#include <optional>
#include <string>
#include <string_view>

namespace varve::stacks {

bool is_encrypted(std::string_view value);

/// Nothing when the key does not fit or the value is damaged: the ciphers cannot tell which.
std::optional<std::string> decrypt(std::string_view value, std::string_view private_key);

}  // namespace varve::stacks
