#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "cli/json_reports.hpp"
#include "cli/process.hpp"

namespace varve::cli {

Console::Console(Settings settings)
    : settings_(settings), results_(Style::of(STDOUT_FILENO)), asides_(Style::of(STDERR_FILENO)) {}

void Console::say(std::string_view text) {
  print_to_stderr((std::exchange(shows_bar_, false) ? "\r\x1b[K" : "") + asides_.shown(text));
}

void Console::advance(std::string_view stage, std::size_t count, std::size_t total) {
  constexpr std::size_t kWidth = 30;
  if (settings_.quiet || ::isatty(STDERR_FILENO) == 0 || variable("TERM") == "dumb") return;
  shows_bar_ = true;
  print_to_stderr(fmt::format("\r[{:<{}}] {} of {} {}\x1b[K", std::string(kWidth * count / total, '#'),
                              kWidth, count, total, stage));
}

void Console::warn(const Diagnostic& warning) {
  if (contains(warnings_, warning)) return;
  if (settings_.verbose || std::ranges::count(warnings_, warning.code, &Diagnostic::code) == 0) {
    say(asides_.diagnostic(warning) + "\n");
  } else {
    held_back_[warning.code].push_back(warning);
  }
  warnings_.push_back(warning);
}

void Console::tell_held_back() {
  constexpr std::size_t kMostShownInFull = 2;
  for (const auto& [code, warnings] : std::exchange(held_back_, {})) {
    if (warnings.size() > kMostShownInFull) {
      say(
          fmt::format("and {} more like it, {} in all: --verbose shows each, and `silence = [\"{}\"]` in "
                      "varve.toml none\n",
                      warnings.size(), warnings.size() + 1, code));
      continue;
    }
    for (const Diagnostic& warning : warnings) say(asides_.diagnostic(warning) + "\n");
  }
}

void Console::progress(std::string_view line) {
  if (!settings_.quiet) say(std::string(line) + "\n");
}

void Console::detail(std::string_view line) {
  if (settings_.verbose) say(asides_.faint(line) + "\n");
}

std::optional<std::string> Console::ask(std::string_view question) {
  if (!is_interactive()) return std::nullopt;
  tell_held_back();
  say(std::string(trim(question)) + " ");
  return std::string(trim(read_answer()));
}

bool Console::cancelled() { return interrupted(); }

void Console::print(const Report& report) {
  say("");
  tell_held_back();
  if (report.silent) return;
  if (!report.data.empty()) {
    print_to_stdout(settings_.json ? printable_json(report.data) : report.data);
  } else if (settings_.json) {
    print_to_stdout(printable_json(json_document(report.json, report.errors, warnings_)));
  } else if (!settings_.quiet) {
    print_to_stdout(results_.shown(report.text));
  }
  warnings_.clear();
  for (const Diagnostic& error : report.errors) say(asides_.diagnostic(error) + "\n");
}

}  // namespace varve::cli
