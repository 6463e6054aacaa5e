#include "engine/rules/rules.hpp"
#include "engine/sqlite/render/table_parser.hpp"
#include "sql_laws.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  varve::fuzz::check_sql_laws(varve::Dialect::sqlite, text);
  varve::Table table = varve::sqlite::parse_table(text);
  varve::sqlite::add_parsed_index(table, text);
  return 0;
}
