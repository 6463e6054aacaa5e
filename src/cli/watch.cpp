#include "cli/watch.hpp"

#include <array>

#include "base/values.hpp"
#include "cli/process.hpp"
#include "io/system.hpp"

namespace varve::cli {
namespace {

/// Whether varve might read a file of this name. Logs and database files must not count, since a running
/// application writes to them all the time.
bool may_be_input(std::string_view name) {
  constexpr std::array kEndings{".ts", ".mts", ".js", ".mjs", ".json", ".toml", ".sql", ".sum"};
  return name.starts_with(".env") ||
         find_where(kEndings, [name](const char* ending) { return name.ends_with(ending); }) != nullptr;
}

/// A model may import a constant from anywhere in the project.
bool may_hold_input(std::string_view folder) { return folder != "node_modules" && !folder.starts_with('.'); }

/// Returns once there has been a save and then a moment's quiet: editors and Git save in several steps.
void wait_for_save(FileWatcher& watcher) {
  for (bool saved = false; !interrupted();) {
    const bool changing = watcher.sees_change();
    if (saved && !changing) return;
    saved = changing;
  }
}

}  // namespace

void watch(const std::string& root, Console& console, const std::function<Report()>& action) {
  while (!interrupted()) {
    // The watcher starts before the action, so that no save is missed. Each round has a new one, which also
    // covers folders that were made meanwhile.
    FileWatcher watcher(root, may_hold_input, may_be_input);
    try {
      console.print(action());
    } catch (const Error& error) {
      console.print({.errors = error.diagnostics()});
    }
    console.progress("watching for changes; Ctrl-C stops\n");
    wait_for_save(watcher);
  }
}

}  // namespace varve::cli
