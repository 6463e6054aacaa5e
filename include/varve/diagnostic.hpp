#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

namespace varve {

/// A place in one of the user's files.
struct Location {
  std::string file;          ///< Relative to the project's root where possible.
  std::uint32_t line = 0;    ///< From 1; 0 means the whole file.
  std::uint32_t column = 0;  ///< From 1, in characters; 0 means the whole line.
  std::uint32_t width = 0;   ///< How many characters to underline.
  std::string source_line;   ///< The text of that line, or empty.
  bool operator==(const Location&) const = default;
};

enum class Severity : std::uint8_t { error, warning };

/// What is wrong, where, and what to do about it.
struct Diagnostic {
  std::string code;  ///< Stable: scripts and documentation depend on it.
  std::string message;
  std::string hint;
  std::optional<Location> location;
  Severity severity = Severity::error;
  bool operator==(const Diagnostic&) const = default;
};

/// The diagnostic as a terminal shows it, without colour or a final newline.
std::string to_string(const Diagnostic& diagnostic);

/// Ends a command. It holds at least one diagnostic.
class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic);
  explicit Error(std::vector<Diagnostic> diagnostics);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }
  [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

 private:
  std::vector<Diagnostic> diagnostics_;
  std::string text_;
};

}  // namespace varve
