#include <fmt/core.h>

#include "dialect/mysql/mysql.hpp"

namespace varve::mysql {

std::string type_sql(const ColumnType& type) {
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

}  // namespace varve::mysql
