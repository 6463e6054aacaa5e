#include "engine/common/clauses.hpp"
#include "engine/postgres/render/stable_text.hpp"
#include "engine/rules/rules.hpp"
#include "sql_laws.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  varve::fuzz::check_sql_laws(varve::Dialect::postgres, text);
  varve::parse_index(varve::Dialect::postgres, varve::postgres::stable_text(text));
  return 0;
}
