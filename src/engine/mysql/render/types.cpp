#include <fmt/core.h>

#include <algorithm>

#include "engine/mysql/render/mysql.hpp"

namespace varve::mysql {

std::string type_sql(const ColumnType& type) {
  if (type.display_width.value != 0) {
    std::string sql = type_sql({.kind = type.kind, .name = type.name});
    return sql.insert(std::min(sql.find(' '), sql.size()), fmt::format("({})", type.display_width.value));
  }
  switch (type.kind) {
    case TypeKind::string:
      return fmt::format("varchar({})", type.size);
    case TypeKind::decimal:
      return fmt::format("decimal({},{})", type.size, type.scale);
    case TypeKind::boolean:
      return "tinyint(1)";
    case TypeKind::enumeration:
      return "enum" + kDdl.texts(type.values);
    case TypeKind::other:
      return type.name;
    default:
      return std::string(name_of(type.kind));
  }
}

std::string_view base_name(const ColumnType& type) {
  return std::string_view(type.name).substr(0, type.name.find_first_of("( "));
}

}  // namespace varve::mysql
