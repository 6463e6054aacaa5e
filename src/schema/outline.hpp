#pragma once

// Tables in the words of whoever declared them, for listings and diagrams. A `Schema` cannot serve: on
// SQLite it has `text` for a string, a date and JSON alike.

#include <string>
#include <vector>

namespace varve {

struct ColumnOutline {
  std::string name;
  std::string type;     ///< Such as `string(80)` or `decimal(12,4)`. Empty when it is not known.
  std::string remarks;  ///< Such as `required, default 0`.
  std::string parent;   ///< The table that it refers to, if any.
  bool is_key = false;
  bool is_unique = false;
  bool is_nullable = true;
};

struct ConstraintOutline {
  std::string name;
  std::string definition;
};

struct TableOutline {
  std::string name;
  std::vector<ColumnOutline> columns;
  std::vector<ConstraintOutline> indexes;  ///< Such as `unique (team, lower(email)) where active`.
  std::vector<ConstraintOutline> checks;
  std::vector<ConstraintOutline> attachments;  ///< Triggers and policies, each with its kind.
  std::string kind;                            ///< Such as `view`. Empty for a plain table.
  std::vector<std::string> sources;            ///< What a view reads, or a partition is part of.
};

}  // namespace varve
