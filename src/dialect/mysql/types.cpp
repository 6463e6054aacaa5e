#include <fmt/core.h>

#include "dialect/mysql/mysql.hpp"

namespace varve::mysql {
namespace {

constexpr std::string_view kNumber = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$'";
constexpr std::string_view kDate = "'^[0-9]{4}-[0-9]{2}-[0-9]{2}$'";
// A fraction of a second is left out: MySQL would round it and MariaDB cut it.
constexpr std::string_view kDatetime =
    "'^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.]0+)?)?)?$'";

std::string misfit_as_number(const AlterColumn& change, const std::string& value, const std::string& text) {
  const ColumnType& to = change.after.type;
  const bool from_number = is_numeric(change.before.type);
  const std::string exact = from_number ? value : fmt::format("CAST({} AS DECIMAL(65,30))", text);
  std::string misfit = to.kind == TypeKind::double_precision
                           ? fmt::format("CAST(CAST({0} AS DOUBLE) AS DECIMAL(65,30)) <> {0}", exact)
                           : misfit_number(to, exact);
  return from_number ? misfit
                     : fmt::format("CASE WHEN {} REGEXP {} THEN {} ELSE 1 END = 1", text, kNumber, misfit);
}

}  // namespace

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

std::string misfit_condition(const AlterColumn& change, const std::string& value) {
  const ColumnType& from = change.before.type;
  const ColumnType& to = change.after.type;
  if (!may_misfit(change) || (from.kind == TypeKind::boolean && is_numeric(to))) return "";
  const std::string text = fmt::format("CAST({} AS CHAR)", value);
  if (is_numeric(to)) return misfit_as_number(change, value, text);
  switch (to.kind) {
    case TypeKind::enumeration:  // An enum would take a number for a position, and ignore case.
      return fmt::format("CAST({} AS BINARY) NOT IN {}", text, kDdl.accepted_values(change));
    case TypeKind::string:
      return fmt::format("char_length({}) > {}", text, to.size);
    case TypeKind::boolean:
      return is_numeric(from) ? value + " NOT IN (0, 1)" : text + " NOT IN ('0', '1')";
    case TypeKind::date:
      return from.kind == TypeKind::datetime ? fmt::format("{0} <> CAST({0} AS DATE)", value)
                                             : phrase({text, "NOT REGEXP", kDate});
    case TypeKind::datetime:
      return from.kind == TypeKind::date ? "" : phrase({text, "NOT REGEXP", kDatetime});
    case TypeKind::json:
      return fmt::format("json_valid({}) = 0", text);
    default:
      return "";
  }
}

}  // namespace varve::mysql
