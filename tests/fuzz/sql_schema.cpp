#include <cstdint>

#include "base/diagnostic.hpp"
#include "source/sql/load_order.hpp"
#include "source/sql/probes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const varve::Dialect dialect : varve::kDialects) {
    varve::probes_for(
        dialect, {.kind = varve::ObjectKind::trigger, .table = "t", .definition = text, .body = text}, {});
    try {
      // With every statement failing, their foreign keys are taken apart too.
      varve::LoadOrder order(dialect, varve::read_sql(dialect, {{"schema.sql", text}}).definitions);
      while (order.next() != nullptr) order.failed({});
      static_cast<void>(order.errors());
    } catch (const varve::Error&) {
      continue;
    }
  }
  return 0;
}
