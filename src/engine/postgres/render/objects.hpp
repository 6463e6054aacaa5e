#pragma once

// The statements that drop and change what is not a table. `Object::definition` creates it.

#include "engine/common/script.hpp"

namespace varve::postgres {

/// The names in a list such as `fillfactor=70`, in parentheses, for RESET.
std::string option_names(std::string_view options);

void drop_object(Script& script, const Object& object);
/// Takes a comment, a grant, an owner or a setting away.
void unset_property(Script& script, const Schema& schema, const Object& property);
/// Gives it to something that may be in use already.
void set_property(Script& script, const Object& property);
/// For two versions that `Rules::changes_in_place` accepts.
void change_in_place(Script& script, const Schema& schema, const Object& before, const Object& after);

}  // namespace varve::postgres
