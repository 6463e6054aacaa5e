#include "engine/mysql/render/table_parser.hpp"
#include "engine/rules/rules.hpp"
#include "sql_laws.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  varve::fuzz::check_sql_laws(varve::Dialect::mysql, text);
  varve::mysql::parse_table(text, "utf8mb4_bin");
  varve::Object object;
  varve::mysql::read_definer(text, object);
  return 0;
}
