// The reader of varve.sum, given each side of a merge, either refuses its input or loses nothing of it.

#include "history/checksums.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "base/encoding.hpp"
#include "history/conflict.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const std::string& side :
       varve::sides_of(varve::decode_text({reinterpret_cast<const char*>(data), size}))) {
    varve::Checksums checksums;
    try {
      checksums = varve::parse_checksums(side, "input");
    } catch (const varve::Error&) {
      continue;
    }
    if (varve::parse_checksums(varve::to_text(checksums), "output") != checksums) std::abort();
  }
  return 0;
}
