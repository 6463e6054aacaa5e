#pragma once

#include <string>
#include <string_view>

#include "varve/diagnostic.hpp"

namespace varve::cli {

/// Colours text for one stream, or leaves it plain.
class Style {
 public:
  /// In colour only if `descriptor` is a terminal and NO_COLOR is not set.
  static Style of(int descriptor);

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string faint(std::string_view text) const { return paint("2", text); }
  [[nodiscard]] std::string red(std::string_view text) const { return paint("1;31", text); }
  [[nodiscard]] std::string green(std::string_view text) const { return paint("32", text); }
  [[nodiscard]] std::string yellow(std::string_view text) const { return paint("33", text); }
  [[nodiscard]] std::string diagnostic(const Diagnostic& diagnostic) const;
  /// Makes `text` printable, but keeps the colours that this style has given it.
  [[nodiscard]] std::string shown(std::string_view text) const;

 private:
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;

  bool coloured_ = false;
};

}  // namespace varve::cli
