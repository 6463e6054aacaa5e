#include "schema/physical_names.hpp"

#include <cstdint>

#include "base/encoding.hpp"

namespace varve {
namespace {

constexpr std::size_t kFingerprintLength = 7;

}  // namespace

std::string fingerprint(std::string_view text) {
  std::uint32_t hash = 0x811C9DC5;
  for (const char16_t unit : to_utf16(text)) hash = (hash ^ unit) * 0x01000193;
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::string digits(kFingerprintLength, '0');
  for (auto digit = digits.rbegin(); hash > 0; ++digit, hash /= 36) *digit = kDigits[hash % 36];
  return digits;
}

std::string capped_name(std::string name) {
  if (name.size() <= kLongestName) return name;
  std::size_t kept = kLongestName - 1 - kFingerprintLength;
  while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80U)
    --kept;  // Between characters.
  return name.substr(0, kept) + "_" + fingerprint(name);
}

std::string index_name(std::string_view table, std::string_view declared) {
  const std::string prefix = std::string(table) + "_";
  return capped_name(declared.starts_with(prefix) ? std::string(declared) : prefix + std::string(declared));
}

}  // namespace varve
