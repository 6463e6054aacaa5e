#include "io/cache.hpp"

#include <link.h>

#include <span>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

constexpr std::size_t kDigestLength = 64;

/// Adds the notes of the program or library that holds this code. The linker's build id is one of them.
int add_own_notes(dl_phdr_info* object, std::size_t /*size*/, void* notes) {
  const auto here = reinterpret_cast<ElfW(Addr)>(&add_own_notes) - object->dlpi_addr;
  std::string found;
  bool ours = false;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    ours = ours || (segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz);
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    found.append(reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz);
  }
  if (ours) *static_cast<std::string*>(notes) = std::move(found);
  return ours ? 1 : 0;
}

std::string seal_of(std::string_view key) {
  static const std::string build = [] {
    std::string notes;
    ::dl_iterate_phdr(add_own_notes, &notes);
    return notes;
  }();
  return Sha256().add_field(build).add(key).finish();
}

}  // namespace

Cache::Cache(std::string folder) : folder_(std::move(folder)) {}

// An entry is the value, the seal of its key, and the value's hash.
std::optional<std::string> Cache::load(std::string_view slot, std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    std::optional<std::string> entry = read_bytes(join_path(folder_, sha256(slot)));
    if (!entry || entry->size() < 2 * kDigestLength) return std::nullopt;
    const std::string_view value = std::string_view(*entry).substr(0, entry->size() - (2 * kDigestLength));
    if (entry->compare(value.size(), kDigestLength, seal_of(key)) != 0 || !entry->ends_with(sha256(value))) {
      return std::nullopt;
    }
    entry->resize(value.size());
    return entry;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Cache::store(std::string_view slot, std::string_view key, std::string_view value) const {
  if (folder_.empty()) return;
  try {
    replace_file(join_path(folder_, sha256(slot)), std::string(value) + seal_of(key) + sha256(value));
  } catch (const Error&) {
    return;  // The next run does the work again.
  }
}

}  // namespace varve
