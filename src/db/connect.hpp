#pragma once

#include <memory>

#include "db/common/connection.hpp"
#include "db/common/target.hpp"

namespace varve {

/// Opens the database, creating a SQLite file that is missing.
std::unique_ptr<Connection> connect(const Target& target);

}  // namespace varve
