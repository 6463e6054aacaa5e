#pragma once

// The validators that exist, their methods, and what each means for a column.

#include "source/typescript/value.hpp"

namespace varve::models {

/// The validator that `schema.NAME()` starts. Throws if there is none.
Validator make_validator(const Site& name, bool through_stacks);

/// Applies `.NAME()`, except for what its arguments say. Throws if the validator has no such method.
void apply_method(Validator& validator, const Site& name);

/// Whether this validator's `.max()` can size a column.
bool has_width(const Validator& validator);

}  // namespace varve::models
