#pragma once

#include <vector>

#include "base/diagnostic.hpp"
#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Whether a foreign key may point at these columns. None stand for the primary key.
bool is_key_of(const Table& table, const std::vector<std::string>& columns);

/// What is wrong with `after` and was not already with `before`: whatever an engine would refuse halfway
/// through a file, or would accept and then get wrong. Some are warnings.
std::vector<Diagnostic> new_flaws(Dialect dialect, const Schema& before, const Schema& after,
                                  const Origins& origins);

}  // namespace varve
