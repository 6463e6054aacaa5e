#pragma once

// `-- varve:renamed-from OLD` and `-- varve:backfill EXPRESSION`, on the line where a table or a column
// starts.

#include <map>
#include <vector>

#include "source/sql/statements.hpp"

namespace varve {

/// What starts on one line of a file.
struct LineSubjects {
  std::string table;                                         ///< Empty unless its CREATE TABLE starts here.
  std::vector<std::pair<std::string, std::string>> columns;  ///< Each with its table.
};

/// Adds the file's hints. Returns their mistakes.
std::vector<Diagnostic> read_hints(Dialect dialect, const SchemaFile& file,
                                   const std::map<std::uint32_t, LineSubjects>& lines, Hints& hints);

/// A name as a hint or a statement has it: with its schema, unless that is the usual one.
std::string label_of(Dialect dialect, const std::string& qualifier, const std::string& name);

}  // namespace varve
