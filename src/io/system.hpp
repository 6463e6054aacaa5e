#pragma once

// All that differs by operating system. `linux/` and `macos/` each define it, and hold their build flags.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"

namespace varve {

/// Sets the allocator up for a short run. Call it first, and only in a program of varve's own.
void tune_allocator();

/// Bytes that tell this build of varve from every other.
std::string read_build_id();

/// The process's variables, as a new process takes them.
char** process_environment();

/// Waits until the file is on the disk. False, with `errno` set, if that fails.
bool flush_file(const Descriptor& file);
/// The same for every file of its file system.
bool flush_file_system(const Descriptor& file);

enum class Client : std::uint8_t { libpq, mariadb };

struct LibraryWhereabouts {
  std::vector<std::string> files;  ///< For the loader, in the order to try.
  std::string_view how_to_install;
};
LibraryWhereabouts whereabouts_of(Client client);

/// Notices changes at any depth of a folder.
class FileWatcher {
 public:
  using NameTest = bool (*)(std::string_view name);

  FileWatcher(const std::string& root, NameTest watches_folder, NameTest watches_file);
  FileWatcher(const FileWatcher&) = delete;
  FileWatcher& operator=(const FileWatcher&) = delete;
  ~FileWatcher();

  /// Waits for a moment. True if a file has changed since the last call.
  bool sees_change();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varve
