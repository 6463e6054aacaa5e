// kqueue needs a descriptor for each file, and a process may have only 256. So the files are compared
// instead.

#include <poll.h>

#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "io/system.hpp"

namespace varve {

struct FileWatcher::State {
  using Times = std::map<std::string, std::filesystem::file_time_type>;

  std::string root;
  NameTest watches_folder;
  NameTest watches_file;
  Times last_seen;

  [[nodiscard]] Times look() const {
    Times times;
    std::set<std::string> visited;
    add(root, times, visited);
    return times;
  }

  void add(const std::string& folder, Times& times, std::set<std::string>& visited) const {
    try {
      if (!visited.insert(real_path(folder)).second) return;  // Symbolic links can lead in a circle.
      for (const FolderEntry& entry : list_folder(folder)) {
        const std::string path = join_path(folder, entry.name);
        std::error_code gone;
        if (entry.is_folder && watches_folder(entry.name)) add(path, times, visited);
        if (!entry.is_folder && watches_file(entry.name))
          times[path] = std::filesystem::last_write_time(path, gone);
      }
    } catch (const Error&) {
      return;  // What cannot be listed holds nothing that varve could read.
    }
  }
};

FileWatcher::FileWatcher(const std::string& root, NameTest watches_folder, NameTest watches_file)
    : state_(new State{root, watches_folder, watches_file}) {
  state_->last_seen = state_->look();
}

FileWatcher::~FileWatcher() = default;

bool FileWatcher::sees_change() {
  constexpr int kMoment = 300;
  ::poll(nullptr, 0, kMoment);
  const State::Times before = std::exchange(state_->last_seen, state_->look());
  return before != state_->last_seen;
}

}  // namespace varve
