#pragma once

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The changes that build a schema's tables and objects from nothing, each after what it needs.
Changes creation_of(Dialect dialect, const Schema& schema);

}  // namespace varve
