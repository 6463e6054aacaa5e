#include "cli/process.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "io/files.hpp"

namespace varve::cli {
namespace {

std::atomic<bool> signalled = false;

extern "C" void on_signal(int number) {
  if (!signalled.exchange(true)) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // Node gives its child processes non-blocking pipes, so a full pipe means waiting, not failure.
      pollfd room{.fd = descriptor, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  // A closed pipe or a file-size limit must fail a write, not end a migration halfway.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() { return signalled; }

bool is_interactive() {
  for (const char* name : {"CI", "CONTINUOUS_INTEGRATION", "BUILD_NUMBER", "RUN_ID"}) {
    if (!variable(name).empty()) return false;
  }
  return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0;
}

std::string read_answer() {
  constexpr int kPatience = 200;
  std::string line;
  while (!interrupted()) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (::poll(&input, 1, kPatience) <= 0) continue;
    char next = '\0';
    if (::read(STDIN_FILENO, &next, 1) != 1) break;
    if (next == '\n') return line;
    line += next;
  }
  print_to_stderr("\n");
  return "";
}

void print_to_stdout(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) fail_with_errno("write to", "standard output");
}

void print_to_stderr(std::string_view text) { write_all(STDERR_FILENO, text); }

Output kind_of_output() {
  if (::isatty(STDOUT_FILENO) != 0) return Output::terminal;
  struct stat status{};
  return ::fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) ? Output::file : Output::pipe;
}

}  // namespace varve::cli
