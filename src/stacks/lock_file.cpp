#include "stacks/lock_file.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <utility>

#include "base/text.hpp"

namespace varve::stacks {
namespace {

/// Starts a lock file that varve made. The number of folders made for it follows.
constexpr std::string_view kSignature = R"({"varveFolders":)";

/// While this is open, no other varve creates, joins or removes a lock file of the project.
Descriptor lock_project_folder(const std::string& root) {
  Descriptor folder(::open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.is_open()) despite_signals([&] { return ::flock(folder.get(), LOCK_EX); });
  return folder;
}

std::string content(int folders_made) {
  return fmt::format(R"({}{},"pid":{},"startedAt":"{:%FT%T}.000Z"}})", kSignature, folders_made, ::getpid(),
                     fmt::gmtime(std::time(nullptr)));
}

int make_missing_folders(const std::string& folder) {
  if (is_folder(folder)) return 0;
  const int above = make_missing_folders(parent_of(folder));
  return above + (::mkdir(folder.c_str(), 0777) == 0 ? 1 : 0);
}

bool write_new(const std::string& path, std::string_view text) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) return false;
  if (::write(file.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size())) return true;
  ::unlink(path.c_str());
  return false;
}

}  // namespace

LockFile::LockFile(std::string root, std::string path, std::optional<std::chrono::seconds> expiry)
    : root_(std::move(root)), path_(std::move(path)), expiry_(expiry) {}

LockFile::~LockFile() {
  if (!file_.is_open()) return;
  const Descriptor project_lock = lock_project_folder(root_);
  struct stat status{};
  const bool in_place = ::fstat(file_.get(), &status) == 0 && status.st_nlink > 0;
  if (in_place && (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) remove();
  // Closed before `project_lock` is, or the next run to finish would still see this one as a holder.
  file_ = Descriptor();
}

bool LockFile::try_take() {
  const Descriptor project_lock = lock_project_folder(root_);
  if (join()) return true;
  if (has_expired()) ::unlink(path_.c_str());
  if (is_file(path_)) return false;
  if (create()) return join();
  if (is_file(path_)) return false;
  remove();
  return true;
}

void LockFile::touch() const {
  if (file_.is_open()) ::futimens(file_.get(), nullptr);
}

bool LockFile::has_expired() const {
  struct stat status{};
  return expiry_ && ::stat(path_.c_str(), &status) == 0 &&
         std::time(nullptr) - status.st_mtime > expiry_->count();
}

bool LockFile::join() {
  Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 32> buffer{};
  const ssize_t size = file.is_open() ? ::read(file.get(), buffer.data(), buffer.size()) : 0;
  const std::string_view text(buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size));
  if (!text.starts_with(kSignature)) return false;
  folders_made_ = static_cast<int>(parse_integer(text.substr(kSignature.size(), 1)).value_or(0));
  ::flock(file.get(), LOCK_SH);
  file_ = std::move(file);
  touch();
  return true;
}

// The file is written under another name and then linked, because an empty file left by a killed run would
// look like `buddy`'s.
bool LockFile::create() {
  folders_made_ = make_missing_folders(parent_of(path_));
  const std::string text = content(folders_made_);
  const std::string draft = path_ + ".varve";
  ::unlink(draft.c_str());
  if (!write_new(draft, text)) return false;
  const bool linked = ::link(draft.c_str(), path_.c_str()) == 0;
  ::unlink(draft.c_str());
  return linked || write_new(path_, text);  // Not every file system has links.
}

void LockFile::remove() const {
  if (file_.is_open()) ::unlink(path_.c_str());
  ::unlink((path_ + ".varve").c_str());
  std::string folder = parent_of(path_);
  for (int left = folders_made_; left > 0 && ::rmdir(folder.c_str()) == 0; --left) folder = parent_of(folder);
}

}  // namespace varve::stacks
