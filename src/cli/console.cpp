#include "cli/console.hpp"

#include <unistd.h>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "cli/json_reports.hpp"
#include "cli/process.hpp"

namespace varve::cli {

Console::Console(Settings settings)
    : settings_(settings), results_(Style::of(STDOUT_FILENO)), asides_(Style::of(STDERR_FILENO)) {}

void Console::say(std::string_view text) const { print_to_stderr(asides_.shown(text)); }

void Console::warn(const Diagnostic& warning) {
  if (contains(warnings_, warning)) return;
  say(asides_.diagnostic(warning) + "\n");
  warnings_.push_back(warning);
}

void Console::progress(std::string_view line) {
  if (!settings_.quiet) say(std::string(line) + "\n");
}

void Console::detail(std::string_view line) {
  if (settings_.verbose) say(asides_.faint(line) + "\n");
}

std::optional<std::string> Console::ask(std::string_view question) {
  if (!is_interactive()) return std::nullopt;
  say(std::string(trim(question)) + " ");
  return std::string(trim(read_answer()));
}

bool Console::cancelled() { return interrupted(); }

void Console::print(const Report& report) {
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
