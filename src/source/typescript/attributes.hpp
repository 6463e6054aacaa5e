#pragma once

#include <optional>

#include "source/typescript/reader.hpp"

namespace varve::models {

/// The column of one attribute, without its foreign key.
PlanColumn read_attribute(Reader& reader, const Property& attribute, bool is_primary_key);

/// A default that SQL can hold, or nothing.
std::optional<Literal> literal_of(const Value& value);

}  // namespace varve::models
