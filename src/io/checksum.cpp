#include "io/checksum.hpp"

#include "base/hash.hpp"
#include "io/files.hpp"

namespace varve {

std::string checksum_of(const std::string& path) {
  Sha256 hash;
  TextReader reader(path);
  for (std::string piece; reader.read(piece); piece.clear()) hash.add(piece);
  return hash.finish();
}

}  // namespace varve
