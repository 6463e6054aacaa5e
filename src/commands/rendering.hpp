#pragma once

// SQL that is written for one database as it stands, and is in no file.

#include <map>
#include <string>
#include <vector>

#include "history/header.hpp"
#include "schema/dialect.hpp"

namespace varve {

struct Rendered {
  Header header;
  std::string sql;
};

/// Leaves `schema` as it will be afterwards.
Rendered render_for(Dialect dialect, Changes changes, const std::vector<std::string>& declared_enums,
                    Schema& schema);

/// By `table.column`, the SQL that `--fill` gives as the value of existing rows.
using Fills = std::map<std::string, std::string>;
Fills parse_fills(Dialect dialect, const std::vector<std::string>& flags);

/// Gives each new column its fill, unless it has a backfill. False if none takes one.
bool apply_fills(const Fills& fills, Changes& changes);

/// SQL that an earlier run began, perhaps to fail on a fill that has since been put right.
Rendered with_corrected_fills(Dialect dialect, const Fills& fills, std::string sql, std::string_view file);

}  // namespace varve
