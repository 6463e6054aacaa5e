#include "history/checksums.hpp"

#include <fmt/core.h>

#include <optional>

#include "base/text.hpp"
#include "history/format.hpp"

namespace varve {
namespace {

constexpr int kFormatWithEdits = 2;
constexpr std::string_view kEditMark = ".sql was ";
constexpr std::string_view kVersionLabel = "varve.sum version ";
constexpr std::string_view kAlgorithm = " sha256:";
constexpr std::size_t kDigits = 64;

std::optional<Edits::value_type> edit_in(std::string_view line) {
  const std::size_t mark = line.rfind(kEditMark);
  if (mark == std::string_view::npos) return std::nullopt;
  const std::string_view checksum = line.substr(mark + kEditMark.size());
  if (checksum.find(' ') != std::string_view::npos) return std::nullopt;
  return Edits::value_type(std::string(line.substr(0, mark)) + ".sql",
                           checksum.substr(checksum.find(':') + 1));
}

}  // namespace

Edits parse_edits(std::string_view text) {
  Edits edits;
  if (text.find(kEditMark) == std::string_view::npos) return edits;
  for (const std::string_view line : split(text, '\n')) {
    if (auto edit = edit_in(trim(line))) edits.insert(std::move(*edit));
  }
  return edits;
}

Checksums parse_checksums(std::string_view text, const std::string& file) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  const std::string_view first = trim(lines.front());
  const auto version =
      first.starts_with(kVersionLabel) ? parse_integer(first.substr(kVersionLabel.size())) : 0;
  require_format(version.value_or(0), kFormatWithEdits, file);

  Checksums checksums;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string_view line = trim(lines[i]);
    if (line.empty() || edit_in(line)) continue;
    const std::size_t end = line.rfind(kAlgorithm);
    if (end == std::string_view::npos || line.size() != end + kAlgorithm.size() + kDigits) {
      const auto begin = static_cast<std::size_t>(line.data() - text.data());
      throw Error({.code = "bad-checksums",
                   .message = "expected a file's name and its checksum",
                   .hint = "restore the file from version control",
                   .location = locate(file, text, begin, begin + line.size())});
    }
    checksums.emplace_hint(checksums.end(), line.substr(0, end), line.substr(line.size() - kDigits));
  }
  return checksums;
}

std::string to_text(const Checksums& checksums, const Edits& edits) {
  std::string text = fmt::format("{}{}\n", kVersionLabel, edits.empty() ? 1 : kFormatWithEdits);
  for (const auto& [name, checksum] : checksums)
    text.append(name).append(kAlgorithm).append(checksum) += '\n';
  for (const auto& [name, checksum] : edits)
    text += fmt::format("{} was{}{}\n", name, checksum == kUnsealed ? " " : kAlgorithm, checksum);
  return text;
}

Checksums checksums_of(const History& history) {
  Checksums checksums;
  for (const Migration& file : history.application) checksums[file.name] = file.checksum;
  for (const Migration& file : history.packages) checksums[file.name] = file.checksum;
  for (const Migration& file : history.archived)
    checksums[std::string(kArchiveFolder) + file.name] = file.checksum;
  return checksums;
}

}  // namespace varve
