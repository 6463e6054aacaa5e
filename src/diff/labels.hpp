#pragma once

#include <string>

#include "schema/change.hpp"

namespace varve {

/// What follows a file's ordinal, such as `create-users-table` or `alter-users-add-email`. It says what
/// changes, so that two branches rarely choose the same.
std::string label_for(const Changes& file);

}  // namespace varve
