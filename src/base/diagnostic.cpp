#include "base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace varve {
namespace {

// A diagnostic quotes its source line, and in a minified file that can be megabytes long.
constexpr std::size_t kLongestQuotedLine = 400;

std::string place(const Location& at) {
  if (at.line == 0) return at.file;
  if (at.column == 0) return fmt::format("{}:{}", at.file, at.line);
  return fmt::format("{}:{}:{}", at.file, at.line, at.column);
}

std::string excerpt(const Location& at) {
  std::string line = at.source_line;
  std::ranges::replace(line, '\t', ' ');
  const std::string number = std::to_string(at.line);
  std::string text = fmt::format("\n  {} | {}", number, line);
  if (at.column > 0) {
    text += fmt::format("\n  {} | {}{}", std::string(number.size(), ' '), std::string(at.column - 1, ' '),
                        std::string(std::max(at.width, 1U), '^'));
  }
  return text;
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  const auto& at = diagnostic.location;
  std::string text = at ? place(*at) + ": " : "";
  text += fmt::format("{}[{}]: {}", diagnostic.severity == Severity::error ? "error" : "warning",
                      diagnostic.code, diagnostic.message);
  if (at && !at->source_line.empty()) text += excerpt(*at);
  if (!diagnostic.hint.empty()) text += "\n  hint: " + diagnostic.hint;
  return text;
}

Error::Error(Diagnostic diagnostic) : Error(std::vector<Diagnostic>{std::move(diagnostic)}) {}

Error::Error(std::vector<Diagnostic> diagnostics)
    : diagnostics_(std::move(diagnostics)),
      text_(join(diagnostics_, "\n", [](const Diagnostic& each) { return to_string(each); })) {}

Location locate(std::string file, std::string_view text, std::size_t begin, std::size_t end) {
  begin = std::min(begin, text.size());
  const std::string_view before = text.substr(0, begin);
  const std::size_t line_begin = before.rfind('\n') + 1;  // npos wraps to 0.
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  const std::string_view line = text.substr(line_begin, line_end - line_begin);
  const std::string_view marked = text.substr(begin, std::clamp(end, begin, line_end) - begin);
  return {.file = std::move(file),
          .line = static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1),
          .column = static_cast<std::uint32_t>(character_count(before.substr(line_begin)) + 1),
          .width = static_cast<std::uint32_t>(character_count(marked)),
          .source_line = line.size() <= kLongestQuotedLine ? std::string(line) : ""};
}

Diagnostic as_warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

void throw_if_any(std::vector<Diagnostic> errors) {
  if (!errors.empty()) throw Error(std::move(errors));
}

}  // namespace varve
