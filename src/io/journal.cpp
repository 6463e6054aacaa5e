#include "io/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "io/system.hpp"

namespace varve {
namespace {

// Past this many files, flushing the whole file system once is quicker than flushing each.
constexpr std::size_t kMostSingleFlushes = 16;

Descriptor open_existing(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) fail_with_errno("open", path);
  return file;
}

void flush(const std::string& path, bool (*how)(const Descriptor&) = flush_file) {
  if (!how(open_existing(path)) && errno != EINVAL) fail_with_errno("write", path);
}

void move_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) fail_with_errno("write", to);
  replace_file(to, read_bytes(from).value_or(""));
  flush(to);
  remove_path(from);
}

}  // namespace

FolderLock::FolderLock(const std::string& folder, Mode mode) : folder_(open_existing(folder)) {
  const int operation = mode == Mode::shared ? LOCK_SH : LOCK_EX;
  // Over NFS an exclusive lock needs a descriptor that is open for writing, which a folder cannot have.
  if (despite_signals([&] { return ::flock(folder_.get(), operation); }) != 0 && errno != EBADF)
    fail_with_errno("lock", folder);
}

Journal::Journal(std::string root, std::string drafts)
    : root_(std::move(root)), drafts_(std::move(drafts)), list_(join_path(drafts_, "moves.json")) {}

void Journal::write(std::string path, std::string bytes) {
  steps_.push_back({"", std::move(path), std::move(bytes)});
}

void Journal::move(std::string from, std::string to) {
  steps_.push_back({std::move(from), std::move(to), ""});
}

// The folder of drafts goes at the end, with whatever it holds.
void Journal::remove(std::string path) { move(std::move(path), join_path(drafts_, "removed")); }

void Journal::commit() {
  if (steps_.empty()) return;
  try {
    prepare();
  } catch (const Error&) {
    remove_path(drafts_);
    throw;
  }
  steps_.clear();
  recover();
}

void Journal::prepare() const {
  const bool singly = steps_.size() <= kMostSingleFlushes;
  JsonWriter list;
  list.begin_array();
  for (const Step& step : steps_) {
    std::string from = step.from;
    if (from.empty()) {
      from = join_path(drafts_, std::to_string(&step - steps_.data()));
      write_bytes(from, step.bytes);
      if (singly) flush(from);
    }
    make_folders(parent_of(step.to));
    list.strings({relative_to(root_, from), relative_to(root_, step.to)});
  }
  const std::string draft = list_ + ".draft";
  write_bytes(draft, list.end().take());
  flush(draft, singly ? flush_file : flush_file_system);
  move_file(draft, list_);
  flush(drafts_);
}

bool Journal::interrupted() const { return is_file(list_); }

void Journal::recover() const {
  if (!is_folder(drafts_)) return;
  if (const std::optional<std::string> text = read_bytes(list_)) {
    const JsonDocument list(*text, list_);
    std::set<std::string> folders;
    for (const Json& step : list.root().items()) {
      const std::vector<std::string> paths = step.strings();
      if (paths.size() != 2) step.fail("expected two paths");
      const std::string from = join_path(root_, paths[0]);
      const std::string to = join_path(root_, paths[1]);
      if (folders.insert(parent_of(to)).second) make_folders(parent_of(to));
      if (is_file(from)) move_file(from, to);
    }
    for (const std::string& folder : folders) flush(folder);
  }
  remove_path(drafts_);
}

}  // namespace varve
