#include "cli/console.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "cli/json_reports.hpp"
#include "cli/process.hpp"

namespace varve::cli {

Console::Console(Settings settings)
    : settings_(settings), results_(Style::of(STDOUT_FILENO)), asides_(Style::of(STDERR_FILENO)) {}

void Console::warn(const Diagnostic& warning) {
  print_aside(asides_.diagnostic(warning) + "\n");
  if (settings_.json) warnings_.push_back(warning);
}

void Console::progress(std::string_view line) {
  if (!settings_.quiet) print_aside(std::string(line) + "\n");
}

void Console::detail(std::string_view line) {
  if (settings_.verbose) print_aside(asides_.faint(line) + "\n");
}

std::optional<std::string> Console::ask(std::string_view question) {
  if (!is_attended()) return std::nullopt;
  print_aside(std::string(trim(question)) + " ");
  return std::string(trim(read_answer()));
}

bool Console::cancelled() { return interrupted(); }

void Console::print(const Report& report) {
  if (report.silent) return;
  if (!report.data.empty()) {
    print_result(report.data);
  } else if (settings_.json) {
    print_result(json_document(report.json, report.errors, warnings_));
  } else if (!settings_.quiet) {
    print_result(report.text);
  }
  warnings_.clear();
  for (const Diagnostic& error : report.errors) print_aside(asides_.diagnostic(error) + "\n");
}

}  // namespace varve::cli
