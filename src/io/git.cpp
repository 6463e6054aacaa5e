#include "io/git.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "io/files.hpp"
#include "io/system.hpp"

namespace varve {
namespace {

/// What Git prints, or nothing if it fails. No shell reads the arguments.
std::optional<std::string> git(const std::string& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "-C", folder, "--literal-pathspecs"});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) fail_with_errno("run", "git");
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  const Descriptor reading(ends[0]);
  pid_t child = 0;
  {
    const Descriptor writing(ends[1]);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure =
        ::posix_spawnp(&child, "git", &actions, nullptr, arguments.data(), process_environment());
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) return std::nullopt;
  }
  std::string output;
  std::array<char, 4096> block{};
  const auto read_block = [&] { return ::read(reading.get(), block.data(), block.size()); };
  for (ssize_t size = 0; (size = despite_signals(read_block)) > 0;)
    output.append(block.data(), static_cast<std::size_t>(size));
  int status = -1;
  despite_signals([&] { return ::waitpid(child, &status, 0); });
  return status == 0 ? std::optional(std::string(trim(output))) : std::nullopt;
}

}  // namespace

std::optional<bool> is_committed(const std::string& path) {
  const std::string folder = parent_of(path);
  const std::string name(relative_to(folder, path));
  const std::optional<std::string> blob = git(folder, {"hash-object", "--", name});
  if (!blob) return std::nullopt;
  if (!git(folder, {"rev-parse", "--git-dir"})) return std::nullopt;
  // A file that was edited and sealed again is still in the last commit.
  if (git(folder, {"cat-file", "-e", "HEAD:./" + name})) return true;
  if (!git(folder, {"cat-file", "-e", *blob})) return false;
  // Its folder may have moved since.
  const std::optional<std::string> paths =
      git(folder, {"log", "--exclude=refs/stash", "--all", "-m", "--no-renames", "--no-relative",
                   "--format=", "--name-only", "-z", "--find-object=" + *blob});
  if (!paths) return std::nullopt;
  return std::ranges::any_of(split(*paths, '\0'),
                             [&](std::string_view each) { return each.substr(each.rfind('/') + 1) == name; });
}

std::optional<std::vector<std::string>> files_in_commit(const std::string& root, const std::string& ref,
                                                        const std::string& folder) {
  const std::optional<std::string> commit =
      git(root, {"rev-parse", "--verify", "--end-of-options", ref + "^{commit}"});
  const std::optional<std::string> paths =
      commit ? git(root, {"ls-tree", "-z", "--name-only", *commit, "--", folder + "/"}) : std::nullopt;
  if (!paths) return std::nullopt;
  std::vector<std::string> names;
  for (const std::string_view path : split(*paths, '\0'))
    names.emplace_back(path.substr(path.rfind('/') + 1));
  return names;
}

}  // namespace varve
