#pragma once

#include <string>
#include <utility>

#include "io/files.hpp"

namespace varve::sqlite {

/// A lock that the kernel releases when its process ends. The file only gives it a name, and one that is
/// left behind locks nothing. It is not the database's own file, since closing a second descriptor of
/// that would release every lock that SQLite holds on it in this process.
class FileLock {
 public:
  explicit FileLock(std::string path) : path_(std::move(path)) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  bool try_lock();

 private:
  std::string path_;
  Descriptor held_;
};

}  // namespace varve::sqlite
