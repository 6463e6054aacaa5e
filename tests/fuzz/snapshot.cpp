// The readers of the snapshot, the state and a generated header either refuse their input or give a value
// that survives being written and read again.

#include "history/snapshot.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "history/header.hpp"
#include "history/state.hpp"

namespace {

template <class Parse>
void check_round_trip(std::string_view text, Parse parse) {
  std::string written;
  try {
    written = varve::to_text(parse(text, "input"));
  } catch (const varve::Error&) {
    return;
  }
  if (varve::to_text(parse(written, "output")) != written) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_round_trip(text, varve::parse_snapshot);
  check_round_trip(text, varve::parse_state);
  check_round_trip(text, varve::parse_header);
  return 0;
}
