#include "engine/sqlite/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace varve::sqlite {

FileLock::~FileLock() {
  if (held_.is_open()) ::unlink(path_.c_str());
}

bool FileLock::try_lock() {
  if (held_.is_open()) return true;
  Descriptor file(::open(path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
  // Where this cannot be made, neither can a journal, so the database is only read.
  if (!file.is_open() && (errno == EROFS || errno == EACCES)) return true;
  if (!file.is_open()) fail_with_errno("create", path_);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return false;
    fail_with_errno("lock", path_);
  }
  // The last holder may have removed the file since it was opened here.
  struct stat locked{};
  struct stat named{};
  if (::fstat(file.get(), &locked) != 0 || ::stat(path_.c_str(), &named) != 0 ||
      locked.st_ino != named.st_ino) {
    return false;
  }
  held_ = std::move(file);
  return true;
}

}  // namespace varve::sqlite
