// MySQL has no ADD ... IF NOT EXISTS. Instead, a guard prepares an ALTER TABLE only if the catalog lacks the
// first thing that it adds. Migration files hold these guards, so their form must stay readable.

#include <fmt/core.h>

#include "engine/mysql/render/mysql.hpp"

namespace varve::mysql {

std::vector<std::string> with_guard(const std::string& statement) {
  const Effects effects = effects_of(Dialect::mysql, statement);
  if (!effects.alters_table() || effects.changes.front().verb != Effect::Verb::create) return {statement};
  const Effect& first = effects.changes.front();
  std::string_view place = "table_constraints WHERE constraint_name";
  if (first.kind == Effect::Kind::column) place = "columns WHERE column_name";
  if (first.kind == Effect::Kind::index) place = "statistics WHERE index_name";
  return {fmt::format("SET @varve_addition = IF(EXISTS (\n  SELECT 1 FROM information_schema.{} = {}\n"
                      "    AND table_name = {} AND table_schema = DATABASE()\n), 'DO 0', {})",
                      place, kDdl.text(first.name), kDdl.text(effects.table), kDdl.text(statement)),
          "PREPARE varve_addition FROM @varve_addition", "EXECUTE varve_addition"};
}

std::optional<std::string> without_guard(std::string_view statement) {
  const Cursor cursor(Dialect::mysql, statement);
  if (cursor.at_any({"PREPARE varve_addition", "EXECUTE varve_addition"})) return "";
  if (!cursor.at("SET @ varve_addition = IF (")) return std::nullopt;
  const std::vector<Token> tokens = tokenize(Dialect::mysql, statement);
  return value_of(Dialect::mysql, tokens[tokens.size() - 2]);
}

}  // namespace varve::mysql
