#pragma once

// The engine reads a schema in SQL: it runs on the scratch database, and the catalog says what it means.

#include "author/rehearsal.hpp"
#include "schema/declaration.hpp"
#include "source/sql/statements.hpp"

namespace varve {

/// Empties the rehearsal, and builds the files on the tables of `models`. Throws each mistake with its line.
Declaration load_declaration(const Project& project, Rehearsal& rehearsal, const SqlSource& source,
                             const Desired& models);

/// A new table's options, less a character set or collation that only the scratch database gave it.
std::string options_as_stated(Dialect dialect, const Table& table, const SqlSource& source);

}  // namespace varve
