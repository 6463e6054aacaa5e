#pragma once

#include "source/typescript/reader.hpp"

namespace varve::models {

/// Decides what the attributes' columns refer to, and adds those of `belongsTo`.
void read_foreign_keys(Reader& reader, const Value& definition);

void read_pivots(Reader& reader, const Value& definition);

}  // namespace varve::models
