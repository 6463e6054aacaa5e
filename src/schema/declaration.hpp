#pragma once

#include <set>
#include <string>

#include "schema/desired.hpp"

namespace varve {

/// What a schema in SQL asks for, as the engine reports it. Its enum types are objects.
struct Declaration : Desired {
  /// The tables of `schema` that are models'. They have only the members that the SQL adds.
  std::set<std::string> extended;
  /// All of the files' text in lower case. A name that is not in it was made up by the engine.
  std::string text;
};

}  // namespace varve
