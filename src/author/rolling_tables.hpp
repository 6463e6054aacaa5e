#pragma once

#include "author/stages.hpp"

namespace varve {

/// Until the deploy is over, each new name is a view's. Throws if anything else about the tables changes too.
void roll_table_renames(Stages& stages);

}  // namespace varve
