#include "io/random.hpp"

#include <sys/random.h>

#include "base/text.hpp"
#include "io/files.hpp"

namespace varve {

std::string random_hex(std::size_t bytes) {
  std::string drawn(bytes, '\0');
  if (::getentropy(drawn.data(), bytes) != 0) fail_with_errno("get", "random bytes");
  return to_hex(drawn);
}

}  // namespace varve
