#include "schema/dialect.hpp"

#include <fmt/core.h>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace varve {

std::string_view name_of(Dialect dialect) {
  if (dialect == Dialect::sqlite) return "sqlite";
  return dialect == Dialect::postgres ? "postgres" : "mysql";
}

Dialect parse_dialect(std::string_view name, std::string_view source) {
  const std::string word = lower(trim(name));
  if (word == "sqlite") return Dialect::sqlite;
  if (word == "postgres" || word == "postgresql") return Dialect::postgres;
  if (word == "mysql" || word == "mariadb") return Dialect::mysql;
  const bool known = word == "vitess" || word == "singlestore";
  throw Error({.code = known ? "unsupported-dialect" : "unknown-dialect",
               .message = fmt::format("{} is `{}`, which is {}", source, name,
                                      known ? "not supported" : "no dialect"),
               .hint = "use sqlite, postgres or mysql (which covers MariaDB)"});
}

}  // namespace varve
