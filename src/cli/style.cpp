#include "cli/style.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "cli/process.hpp"

namespace varve::cli {

Style Style::of(int descriptor) {
  Style style;
  style.coloured_ = ::isatty(descriptor) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  return style;
}

std::string Style::diagnostic(const Diagnostic& diagnostic) const {
  const bool is_error = diagnostic.severity == Severity::error;
  const std::string label = fmt::format("{}[{}]", is_error ? "error" : "warning", diagnostic.code);
  std::string text = to_string(diagnostic);
  return text.replace(text.find(label), label.size(), is_error ? red(label) : yellow(label));
}

std::string Style::shown(std::string_view text) const {
  std::string safe = printable(text);
  if (!coloured_) return safe;
  for (const char* code : {"0", "1", "2", "1;31", "32", "33"}) {
    safe = replace_all(safe, fmt::format("\\x1b[{}m", code), fmt::format("\x1b[{}m", code));
  }
  return safe;
}

std::string Style::paint(std::string_view code, std::string_view text) const {
  return coloured_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace varve::cli
