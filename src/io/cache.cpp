#include "io/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "io/files.hpp"
#include "io/system.hpp"

namespace varve {
namespace {

constexpr std::size_t kDigestLength = 64;

struct CacheFile {
  std::string path;
  std::size_t size = 0;
  /// Whether it was stored just now, then its modification time. The clock alone may be coarse, or go back.
  std::pair<bool, std::filesystem::file_time_type> recency;
};

/// True of an entry, and of the temporary file that a killed run left while it stored one.
bool starts_with_digest(std::string_view name) {
  return name.size() >= kDigestLength && name.find_first_not_of("0123456789abcdef") >= kDigestLength;
}

}  // namespace

Cache::Cache(std::string folder, std::size_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

// An entry's file holds the value and then the value's hash. Its modification time is its last use.
std::optional<std::string> Cache::load(const Key& key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    const std::string path = path_of(key);
    std::optional<std::string> entry = read_bytes(path, capacity_);
    if (!entry || entry->size() < kDigestLength) return std::nullopt;
    const std::size_t size = entry->size() - kDigestLength;
    if (!entry->ends_with(sha256(std::string_view(*entry).substr(0, size)))) return std::nullopt;
    entry->resize(size);
    ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return entry;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Cache::store(const Key& key, std::string value) const {
  if (folder_.empty() || value.size() > capacity_ / 2) return;
  try {
    const std::string path = path_of(key);
    value += sha256(value);
    replace_file(path, value);
    evict(path);
  } catch (const Error&) {
    return;  // The next run does the work again.
  }
}

std::string Cache::path_of(const Key& key) const {
  Sha256 hash;
  static const std::string build = read_build_id();
  hash.add_field(build);
  for (const std::string& part : key) hash.add_field(part);
  return join_path(folder_, hash.finish());
}

void Cache::evict(const std::string& newest) const {
  std::vector<CacheFile> files;
  for (const FolderEntry& entry : list_folder(folder_)) {
    const std::string path = join_path(folder_, entry.name);
    if (entry.is_folder || !starts_with_digest(entry.name)) continue;
    std::error_code gone;
    files.push_back(
        {path, size_of_file(path), {path == newest, std::filesystem::last_write_time(path, gone)}});
  }
  std::ranges::sort(files, std::greater{}, &CacheFile::recency);
  std::size_t total = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    total += files[i].size;
    if (total > capacity_ || i >= kMostEntries) remove_path(files[i].path);
  }
}

}  // namespace varve
