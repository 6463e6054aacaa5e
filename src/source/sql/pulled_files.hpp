#pragma once

#include "source/sql/statements.hpp"

namespace varve {

/// A file for each table and object, below `folder`. Its comments, grants and settings stand with it.
/// The schema's enum types must be objects.
std::vector<SchemaFile> files_for(Dialect dialect, const Schema& schema, const std::string& folder);

}  // namespace varve
