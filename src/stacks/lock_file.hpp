#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "io/files.hpp"

namespace varve::stacks {

/// A file whose existence keeps `buddy` out. Runs of varve exclude each other by the database's own lock,
/// so they share the file: each holds a shared `flock`, and the last to leave removes it, with the folders
/// that were made for it. A file that a killed varve left behind is shared in the same way, and blocks
/// nobody.
class LockFile {
 public:
  /// Another tool's file is taken over once it has not been touched for `expiry`.
  LockFile(std::string root, std::string path, std::optional<std::chrono::seconds> expiry);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  /// False while another tool holds the file. In a read-only folder nobody can hold one, so this succeeds.
  bool try_take();
  /// Updates the file's time, so that other tools do not take it for abandoned.
  void touch() const;

 private:
  [[nodiscard]] bool has_expired() const;
  bool join();
  bool create();
  void remove() const;

  std::string root_;
  std::string path_;
  std::optional<std::chrono::seconds> expiry_;
  Descriptor file_;
  int folders_made_ = 0;
};

}  // namespace varve::stacks
