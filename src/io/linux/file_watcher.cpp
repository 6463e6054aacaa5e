#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <set>

#include "io/system.hpp"

namespace varve {

struct FileWatcher::State {
  NameTest watches_folder;
  NameTest watches_file;
  Descriptor events{::inotify_init1(IN_CLOEXEC)};
  std::set<int> watches;

  void add(const std::string& folder) {
    const int watch = ::inotify_add_watch(events.get(), folder.c_str(),
                                          IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE | IN_ONLYDIR);
    if (watch < 0 && (errno == ENOENT || errno == EACCES)) return;
    if (watch < 0) fail_with_errno("watch (see the setting fs.inotify.max_user_watches)", folder);
    // A symbolic link can lead back to a folder that is watched already.
    if (!watches.insert(watch).second) return;
    for (const FolderEntry& entry : list_folder(folder)) {
      if (entry.is_folder && watches_folder(entry.name)) add(join_path(folder, entry.name));
    }
  }

  [[nodiscard]] bool take_events() const {
    std::array<char, 16384> buffer{};
    const ssize_t size = ::read(events.get(), buffer.data(), buffer.size());
    bool changed = false;
    for (ssize_t at = 0; at < size;) {
      inotify_event event{};
      std::memcpy(&event, buffer.data() + at, sizeof event);
      const char* name = event.len > 0 ? buffer.data() + at + sizeof event : "";
      changed = changed || (event.mask & (IN_ISDIR | IN_Q_OVERFLOW)) != 0 || watches_file(name);
      at += static_cast<ssize_t>(sizeof event + event.len);
    }
    return changed;
  }
};

FileWatcher::FileWatcher(const std::string& root, NameTest watches_folder, NameTest watches_file)
    : state_(new State{watches_folder, watches_file}) {
  if (!state_->events.is_open()) fail_with_errno("watch", root);
  state_->add(root);
}

FileWatcher::~FileWatcher() = default;

bool FileWatcher::sees_change() {
  constexpr int kMoment = 50;
  pollfd input{.fd = state_->events.get(), .events = POLLIN};
  return ::poll(&input, 1, kMoment) > 0 && state_->take_events();
}

}  // namespace varve
