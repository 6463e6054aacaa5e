#include "stacks/cipher.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace varve::stacks {
namespace {

using Bytes = std::vector<unsigned char>;
using View = std::span<const unsigned char>;
using Secret = std::array<unsigned char, 32>;

constexpr std::size_t kTagSize = 16;

struct Free {
  void operator()(EVP_PKEY* key) const noexcept { EVP_PKEY_free(key); }
  void operator()(EVP_PKEY_CTX* context) const noexcept { EVP_PKEY_CTX_free(context); }
  void operator()(EVP_CIPHER_CTX* context) const noexcept { EVP_CIPHER_CTX_free(context); }
};
template <class T>
using Owned = std::unique_ptr<T, Free>;

Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
int size_of(View bytes) { return static_cast<int>(bytes.size()); }

/// Accepts the standard and the URL alphabet, padded or not. Empty when the text is not base64.
Bytes from_base64(std::string_view text) {
  Bytes digits = bytes_of(text.substr(0, text.find('=')));
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  const std::size_t size = digits.size() * 3 / 4;
  digits.resize((digits.size() + 3) / 4 * 4, '=');
  Bytes bytes(digits.size());
  if (digits.empty() || EVP_DecodeBlock(bytes.data(), digits.data(), size_of(digits)) < 0) return {};
  bytes.resize(size);
  return bytes;
}

struct Sealed {
  View nonce;
  View ciphertext;
  View tag;
  View associated;
};

std::optional<std::string> open_aes_gcm(const Secret& key, const Sealed& sealed) {
  if (sealed.tag.size() != kTagSize || sealed.nonce.empty()) return std::nullopt;
  const Owned<EVP_CIPHER_CTX> owner(EVP_CIPHER_CTX_new());
  EVP_CIPHER_CTX* context = owner.get();
  Bytes tag(sealed.tag.begin(), sealed.tag.end());
  Bytes plain(sealed.ciphertext.size() + 1);
  int size = 0;
  const auto feed = [&](unsigned char* output, View input) {
    return input.empty() || EVP_DecryptUpdate(context, output, &size, input.data(), size_of(input)) == 1;
  };
  const bool opened =
      context != nullptr && EVP_DecryptInit_ex(context, EVP_aes_256_gcm(), nullptr, nullptr, nullptr) == 1 &&
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, size_of(sealed.nonce), nullptr) == 1 &&
      EVP_DecryptInit_ex(context, nullptr, nullptr, key.data(), sealed.nonce.data()) == 1 &&
      feed(nullptr, sealed.associated) && feed(plain.data(), sealed.ciphertext) &&
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, size_of(tag), tag.data()) == 1 &&
      EVP_DecryptFinal_ex(context, &plain.back(), &size) == 1;
  if (!opened) return std::nullopt;
  return std::string(plain.begin(), plain.end() - 1);
}

/// The X25519 secret of a PKCS#8 private key and an SPKI public key.
std::optional<Secret> shared_secret(View private_der, View public_der) {
  if (private_der.empty() || public_der.empty()) return std::nullopt;
  const unsigned char* cursor = private_der.data();
  const Owned<EVP_PKEY> ours(d2i_AutoPrivateKey(nullptr, &cursor, size_of(private_der)));
  cursor = public_der.data();
  const Owned<EVP_PKEY> theirs(d2i_PUBKEY(nullptr, &cursor, size_of(public_der)));
  if (!ours || !theirs) return std::nullopt;
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new(ours.get(), nullptr));
  Secret secret{};
  std::size_t size = secret.size();
  const bool derived = context && EVP_PKEY_derive_init(context.get()) == 1 &&
                       EVP_PKEY_derive_set_peer(context.get(), theirs.get()) == 1 &&
                       EVP_PKEY_derive(context.get(), secret.data(), &size) == 1;
  return derived ? std::optional(secret) : std::nullopt;
}

std::optional<Secret> hkdf_sha256(View secret, View salt, View info) {
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr));
  Secret key{};
  std::size_t size = key.size();
  const bool derived = context && EVP_PKEY_derive_init(context.get()) == 1 &&
                       EVP_PKEY_CTX_set_hkdf_md(context.get(), EVP_sha256()) == 1 &&
                       EVP_PKEY_CTX_set1_hkdf_key(context.get(), secret.data(), size_of(secret)) == 1 &&
                       EVP_PKEY_CTX_set1_hkdf_salt(context.get(), salt.data(), size_of(salt)) == 1 &&
                       EVP_PKEY_CTX_add1_hkdf_info(context.get(), info.data(), size_of(info)) == 1 &&
                       EVP_PKEY_derive(context.get(), key.data(), &size) == 1;
  return derived ? std::optional(key) : std::nullopt;
}

/// Throws if the payload is not JSON, or lacks one of its parts.
std::optional<std::string> decrypt_v2(std::string_view payload, std::string_view private_key) {
  constexpr std::string_view kKeyPrefix = "x25519-private:";
  constexpr std::string_view kLabel = "stacks-env:v2";
  if (!private_key.starts_with(kKeyPrefix)) return std::nullopt;
  const Bytes json = from_base64(payload);
  const JsonDocument envelope(std::string(json.begin(), json.end()), "");
  const auto part = [&envelope](std::string_view name) { return envelope.root()[name].string(); };
  const std::optional<Secret> secret =
      shared_secret(from_base64(private_key.substr(kKeyPrefix.size())), from_base64(part("epk")));
  if (!secret) return std::nullopt;
  const std::optional<Secret> key = hkdf_sha256(*secret, from_base64(part("salt")), bytes_of(kLabel));
  if (!key) return std::nullopt;
  const std::string associated = fmt::format("{};{};{};{}", kLabel, part("epk"), part("salt"), part("nonce"));
  return open_aes_gcm(*key, {.nonce = from_base64(part("nonce")),
                             .ciphertext = from_base64(part("ciphertext")),
                             .tag = from_base64(part("tag")),
                             .associated = bytes_of(associated)});
}

bool hash_in_place(Secret& bytes) {
  return EVP_Digest(bytes.data(), bytes.size(), bytes.data(), nullptr, EVP_sha256(), nullptr) == 1;
}

std::optional<std::string> decrypt_v1(std::string_view payload, std::string_view private_key) {
  constexpr std::size_t kNonceSize = 16;
  const Bytes bytes = from_base64(payload);
  Secret key{};
  std::size_t size = 0;
  const std::string hex(private_key);
  const bool usable = bytes.size() >= kNonceSize + kTagSize &&
                      OPENSSL_hexstr2buf_ex(key.data(), key.size(), &size, hex.c_str(), '\0') == 1 &&
                      size == key.size() && hash_in_place(key) && hash_in_place(key);
  if (!usable) return std::nullopt;
  const View view(bytes);
  return open_aes_gcm(key, {.nonce = view.first(kNonceSize),
                            .ciphertext = view.subspan(kNonceSize + kTagSize),
                            .tag = view.subspan(kNonceSize, kTagSize)});
}

}  // namespace

bool is_encrypted(std::string_view value) {
  return value.starts_with("encrypted:") || value.starts_with("enc:");
}

std::optional<std::string> decrypt(std::string_view value, std::string_view private_key) {
  constexpr std::string_view kVersion2 = "v2:";
  const std::string_view payload = value.substr(value.find(':') + 1);
  if (!payload.starts_with(kVersion2)) return decrypt_v1(payload, trim(private_key));
  try {
    return decrypt_v2(payload.substr(kVersion2.size()), trim(private_key));
  } catch (const Error&) {
    return std::nullopt;  // The caller reports a damaged value, without quoting it.
  }
}

}  // namespace varve::stacks
