#include "cli/watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <set>

#include "base/values.hpp"
#include "cli/process.hpp"
#include "io/files.hpp"

namespace varve::cli {
namespace {

/// Whether varve might read a file of this name. Logs and database files must not count, since a running
/// application writes to them all the time.
bool may_be_input(std::string_view name) {
  constexpr std::array kEndings{".ts", ".mts", ".js", ".mjs", ".json", ".toml", ".sql", ".sum"};
  return name.starts_with(".env") ||
         find_where(kEndings, [name](const char* ending) { return name.ends_with(ending); }) != nullptr;
}

/// Watches a whole folder tree, since a model may import a constant from anywhere in it.
class FileWatcher {
 public:
  explicit FileWatcher(const std::string& root) : events_(::inotify_init1(IN_CLOEXEC)) {
    if (!events_.is_open()) fail_with_errno("watch", root);
    add(root);
  }

  /// Returns once there has been a save and then a moment's quiet: editors and Git save in several steps.
  void wait_for_save() {
    constexpr int kQuiet = 50;
    bool saved = false;
    while (!interrupted()) {
      if (await_input(events_.get(), kQuiet)) {
        saved = take_events() || saved;
      } else if (saved) {
        return;
      }
    }
  }

 private:
  void add(const std::string& folder) {
    const int watch = ::inotify_add_watch(events_.get(), folder.c_str(),
                                          IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE | IN_ONLYDIR);
    if (watch < 0 && (errno == ENOENT || errno == EACCES)) return;
    if (watch < 0) fail_with_errno("watch (see the setting fs.inotify.max_user_watches)", folder);
    // A symbolic link can lead back to a folder that is watched already.
    if (!watches_.insert(watch).second) return;
    for (const FolderEntry& entry : list_folder(folder)) {
      if (entry.is_folder && entry.name != "node_modules" && !entry.name.starts_with('.')) {
        add(join_path(folder, entry.name));
      }
    }
  }

  bool take_events() {
    std::array<char, 16384> buffer{};
    const ssize_t size = ::read(events_.get(), buffer.data(), buffer.size());
    bool saved = false;
    for (ssize_t at = 0; at < size;) {
      inotify_event event{};
      std::memcpy(&event, buffer.data() + at, sizeof event);
      const char* name = event.len > 0 ? buffer.data() + at + sizeof event : "";
      saved = saved || (event.mask & (IN_ISDIR | IN_Q_OVERFLOW)) != 0 || may_be_input(name);
      at += static_cast<ssize_t>(sizeof event + event.len);
    }
    return saved;
  }

  Descriptor events_;
  std::set<int> watches_;
};

}  // namespace

void watch(const std::string& root, Console& console, const std::function<Report()>& action) {
  while (!interrupted()) {
    // The watcher starts before the action, so that no save is missed. Each round has a new one, which also
    // covers folders that were made meanwhile.
    FileWatcher watcher(root);
    try {
      console.print(action());
    } catch (const Error& error) {
      console.print({.errors = error.diagnostics()});
    }
    console.progress("watching for changes; Ctrl-C stops\n");
    watcher.wait_for_save();
  }
}

}  // namespace varve::cli
