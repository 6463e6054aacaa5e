#include "io/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "io/random.hpp"

namespace varve {
namespace {

constexpr std::size_t kPiece = std::size_t{64} << 10U;

[[noreturn]] void fail(std::string_view action, std::string_view path, std::error_code error) {
  throw Error({.code = "io", .message = fmt::format("cannot {} {}: {}", action, path, error.message())});
}

mode_t file_type(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// Without O_NONBLOCK, opening a named pipe waits for a writer.
Descriptor open_for_reading(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::size_t read_some(const Descriptor& file, char* buffer, std::size_t size, const std::string& path) {
  const ssize_t count = despite_signals([&] { return ::read(file.get(), buffer, size); });
  if (count < 0) fail_with_errno("read", path);
  return static_cast<std::size_t>(count);
}

struct CloseFolder {
  void operator()(DIR* folder) const noexcept { ::closedir(folder); }
};

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

void fail_with_errno(std::string_view action, std::string_view path) {
  fail(action, path, {errno, std::generic_category()});
}

std::string join_path(std::string_view folder, std::string_view child) {
  if (folder.empty() || child.starts_with('/')) return std::string(child);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(child);
}

std::string parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string real_path(const std::string& path) {
  std::error_code error;
  std::string real = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  if (error) fail("resolve", path, error);
  if (real.size() > 1 && real.ends_with('/')) real.pop_back();
  return real;
}

std::string relative_to(std::string_view folder, std::string_view path) {
  const std::string prefix = join_path(folder, "");
  return std::string(path.starts_with(prefix) ? path.substr(prefix.size()) : path);
}

bool is_file(const std::string& path) { return file_type(path) == S_IFREG; }
bool is_folder(const std::string& path) { return file_type(path) == S_IFDIR; }

std::size_t size_of_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, CloseFolder> folder(::opendir(path.c_str()));
  if (!folder && errno == ENOENT) return {};
  if (!folder) fail_with_errno("list", path);
  std::vector<FolderEntry> entries;
  while (const dirent* entry = (errno = 0, ::readdir(folder.get()))) {
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    entries.push_back({name, entry->d_type != DT_REG && is_folder(join_path(path, name))});
  }
  if (errno != 0) fail_with_errno("list", path);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::vector<std::string> files_below(const std::string& folder, bool (*is_wanted)(std::string_view name)) {
  std::set<std::string> visited;
  std::vector<std::string> files;
  const auto collect = [&](const auto& self, const std::string& path) -> void {
    if (!visited.insert(real_path(path)).second) return;  // Symbolic links can lead in a circle.
    for (const FolderEntry& entry : list_folder(path)) {
      if (entry.is_folder && !entry.name.starts_with('.')) self(self, join_path(path, entry.name));
      if (!entry.is_folder && is_wanted(entry.name)) files.push_back(join_path(path, entry.name));
    }
  };
  collect(collect, folder);
  return files;
}

std::vector<std::string> files_matching(const std::string& folder, const std::string& pattern) {
  std::string literal;
  for (const char c : folder) literal.append(c == '/' ? "" : "\\") += c;
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&::globfree)> owner(&found, ::globfree);
  ::glob(join_path(literal, pattern).c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(paths, std::not_fn(is_file));
  return paths;
}

std::optional<std::string> read_bytes(const std::string& path, std::size_t limit) {
  const Descriptor file = open_for_reading(path);
  if (!file.is_open() && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) fail_with_errno("read", path);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit) {
    throw Error({.code = "too-large",
                 .message = fmt::format("the file has {} bytes, and the limit is {}", size, limit),
                 .location = Location{.file = path}});
  }
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const std::size_t count = read_some(file, &bytes[filled], size - filled, path);
    filled += count;
    if (count == 0) bytes.resize(filled);
  }
  return bytes;
}

std::optional<std::string> read_text(const std::string& path, std::size_t limit) {
  std::optional<std::string> bytes = read_bytes(path, limit);
  if (!bytes) return std::nullopt;
  return decode_text(std::move(*bytes));
}

TextReader::TextReader(std::string path, TextDecoder::LineEnds line_ends)
    : path_(std::move(path)), file_(open_for_reading(path_)), decoder_(line_ends) {
  if (!file_.is_open()) fail_with_errno("read", path_);
}

bool TextReader::read(std::string& text) {
  const std::size_t before = text.size();
  std::array<char, kPiece> piece;  // NOLINT(*-member-init): clearing it would cost more than most reads.
  while (file_.is_open() && text.size() == before) {
    const std::size_t count = read_some(file_, piece.data(), piece.size(), path_);
    decoder_.feed({piece.data(), count}, text);
    if (count == 0) {
      decoder_.finish(text);
      file_ = Descriptor();
    }
  }
  return text.size() > before;
}

std::string checksum_of(const std::string& path) {
  Sha256 hash;
  TextReader reader(path);
  for (std::string piece; reader.read(piece); piece.clear()) hash.add(piece);
  return hash.finish();
}

void make_folders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("create", path, error);
}

void write_bytes(const std::string& path, std::string_view bytes) {
  make_folders(parent_of(path));
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.is_open()) fail_with_errno("write", path);
  while (!bytes.empty()) {
    const ssize_t count = despite_signals([&] { return ::write(file.get(), bytes.data(), bytes.size()); });
    if (count < 0) fail_with_errno("write", path);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = fmt::format("{}.{}.tmp", path, random_hex(8));
  try {
    write_bytes(draft, bytes);
    if (::rename(draft.c_str(), path.c_str()) != 0) fail_with_errno("replace", path);
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

void remove_path(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) fail("remove", path, error);
}

}  // namespace varve
