// The readers of the snapshot, the state and a generated header either refuse their input or give a value
// that survives being written and read again.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "history/header.hpp"
#include "history/schema_record.hpp"
#include "history/state.hpp"
#include "source/typescript/plan.hpp"

namespace {

std::string rewrite_snapshot(std::string_view text) {
  return varve::to_snapshot(varve::parse_snapshot(text, "input"));
}

std::string rewrite_header(std::string_view text) {
  return varve::to_text(varve::parse_header(text, "input"));
}

std::string rewrite_state(std::string_view text) {
  const auto recorded = varve::parse_recorded_schema(text, "input");
  return varve::to_text(varve::parse_state(text, "input"),
                        recorded ? varve::schema_json(recorded->schema, recorded->order) : "");
}

void check_round_trip(std::string_view text, std::string (*rewrite)(std::string_view)) {
  std::string written;
  try {
    written = rewrite(text);
  } catch (const varve::Error&) {
    return;
  }
  if (rewrite(written) != written) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_round_trip(text, rewrite_snapshot);
  check_round_trip(text, rewrite_state);
  check_round_trip(text, rewrite_header);
  return 0;
}
