#pragma once

// The entrance to the SQL source. varve only cuts the files into statements: the engine reads them.

#include <string>
#include <vector>

#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "sql/splitter.hpp"

namespace varve {

struct SchemaFile {
  std::string path;  ///< Relative to the project's root.
  std::string text;
};

/// Identifies what the files say, whatever they are called.
std::string digest_of(const std::vector<SchemaFile>& files);

struct SchemaStatement {
  std::size_t file = 0;
  std::uint32_t line = 0;
  std::string sql;
  std::size_t settings = 0;  ///< How many of its file's settings come before it.
  std::string subject;       ///< What it creates or adds to, without a schema and in lower case.
};

struct SqlSource {
  std::vector<std::string> paths;
  std::string text;                                    ///< Of all the files, in lower case.
  std::vector<std::vector<SchemaStatement>> settings;  ///< By file: SET and the like, which last to its end.
  std::vector<SchemaStatement> definitions;
  std::vector<SchemaStatement> privileges;  ///< GRANT and REVOKE, which may be about ALL TABLES.
  /// By their names as written, with a schema's only if that is not the usual one.
  Hints hints;
  Origins origins;                              ///< Of objects too.
  std::vector<std::string> order;               ///< The tables.
  std::map<std::string, std::size_t> creators;  ///< By name, the definition that creates it.
  std::vector<Diagnostic> warnings;

  [[nodiscard]] Location place_of(const SchemaStatement& statement,
                                  std::optional<std::size_t> offset = {}) const;
};

/// Throws for every statement that is no definition, and every hint that is about nothing.
SqlSource read_sql(Dialect dialect, const std::vector<SchemaFile>& files);

}  // namespace varve
