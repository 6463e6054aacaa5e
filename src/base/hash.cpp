#include "base/hash.hpp"

// The EVP interface loads OpenSSL's configuration and providers, which takes longer than most runs.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

#include "base/text.hpp"

namespace varve {

struct Sha256::State : SHA256_CTX {};

Sha256::Sha256() : state_(std::make_unique<State>()) { SHA256_Init(state_.get()); }
Sha256::~Sha256() = default;

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Sha256& Sha256::add_field(std::string_view bytes) {
  return add(std::to_string(bytes.size())).add(":").add(bytes);
}

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), state_.get());
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string sha256(std::string_view bytes) { return Sha256().add(bytes).finish(); }

}  // namespace varve
