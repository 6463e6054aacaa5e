#pragma once

// Paths are plain strings. A failure throws an `Error` with the path and the system's own words.

#include <cerrno>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/encoding.hpp"

namespace varve {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

/// Makes a system call again for as long as a signal cuts it short.
template <class Call>
auto despite_signals(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Throws for `errno`: "cannot ACTION PATH: reason".
[[noreturn]] void fail_with_errno(std::string_view action, std::string_view path);

/// `child` below `folder`, unless it is absolute.
std::string join_path(std::string_view folder, std::string_view child);
std::string parent_of(std::string_view path);
/// Absolute, without `.` or `..`, and with symbolic links resolved as far as the path exists.
std::string real_path(const std::string& path);
/// `path` as seen from `folder` when it lies below it, else unchanged.
std::string relative_to(std::string_view folder, std::string_view path);

bool is_file(const std::string& path);
bool is_folder(const std::string& path);
/// Zero if there is no such file.
std::size_t size_of_file(const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};
/// In byte order of the names. A missing folder is empty.
std::vector<FolderEntry> list_folder(const std::string& path);

/// The paths of the files at any depth whose names pass the test, but not those in hidden folders.
std::vector<std::string> files_below(const std::string& folder, bool (*is_wanted)(std::string_view name));

/// The files that a shell's pattern names, from `folder` unless it is absolute. Sorted.
std::vector<std::string> files_matching(const std::string& folder, const std::string& pattern);

inline constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

/// Nothing when there is no such file. One of more than `limit` bytes is refused unread.
std::optional<std::string> read_bytes(const std::string& path, std::size_t limit = kNoLimit);
/// Like `read_bytes`, but decoded by a `TextDecoder`.
std::optional<std::string> read_text(const std::string& path, std::size_t limit = kNoLimit);

/// Reads decoded text piece by piece, for files too large to hold.
class TextReader {
 public:
  explicit TextReader(std::string path, TextDecoder::LineEnds line_ends = TextDecoder::LineEnds::folded);
  /// Appends the next piece to `text`. False once the file has ended and nothing was added.
  bool read(std::string& text);

 private:
  std::string path_;
  Descriptor file_;
  TextDecoder decoder_;
};

/// The SHA-256 of a file's decoded text, so that its encoding and line ends do not count.
std::string checksum_of(const std::string& path);

void make_folders(const std::string& path);
/// Writes in place, making missing folders. It neither syncs nor replaces atomically.
void write_bytes(const std::string& path, std::string_view bytes);
/// Readers see the old file or the new one, never a part.
void replace_file(const std::string& path, std::string_view bytes);
/// Removes a file, or a folder with all that it holds. A missing one is no error.
void remove_path(const std::string& path);

}  // namespace varve
