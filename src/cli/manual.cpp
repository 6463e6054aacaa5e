#include "cli/manual.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cli/arguments.hpp"

namespace varve::cli {
namespace {

constexpr std::string_view kPurpose =
    "varve turns model files into an append-only history of SQL migrations, and applies it to SQLite, "
    "PostgreSQL, MySQL and MariaDB.";

constexpr std::string_view kManPageEnd = R"(.SH EXIT STATUS
0 on success; 1 on a failure, a refusal or a failed check; 2 on wrong usage.
.SH ENVIRONMENT
.TP
.B DB_CONNECTION, DB_HOST, DB_PORT, DB_USERNAME, DB_PASSWORD, DB_DATABASE, DB_DATABASE_PATH
The database. They are also read from the project's .env files.
.TP
.B VARVE_URL, VARVE_SCRATCH_URL
The same as \-\-url and \-\-scratch\-url.
.TP
.B CI
When set, varve asks no question.
.TP
.B NO_COLOR
When set, varve prints no colour.
.SH FILES
.TP
.I app/Models/
The models.
.TP
.I database/migrations/
The history, with its checksums in varve.sum.
.TP
.I varve.toml
Optional settings.
.SH SEE ALSO
The manual, which is installed in share/doc/varve.
)";

using Rows = std::vector<std::pair<std::string, std::string_view>>;

std::string spelling(const Flag& flag) {
  return fmt::format("{}--{}{}{}", flag.letter != '\0' ? fmt::format("-{}, ", flag.letter) : "    ",
                     flag.name, flag.value.empty() ? "" : " ", flag.value);
}

std::string usage(const Command& command) {
  return fmt::format("varve {}{}{}", command.name, command.operand.empty() ? "" : " ", command.operand);
}

/// Breaks `text`, which starts at column `indent`, into lines of 80 columns with that indent.
std::string wrap(std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 80;
  std::string wrapped;
  std::size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent) {
      const bool fits = column + word.size() <= kWidth;
      wrapped += fits ? " " : "\n" + std::string(indent, ' ');
      if (!fits) column = indent;
    }
    wrapped += word;
    column += word.size() + 1;
  }
  return wrapped + "\n";
}

std::string table(std::string_view heading, const Rows& rows, const Style& style) {
  if (rows.empty()) return "";
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string text = fmt::format("\n{}\n", style.bold(heading));
  for (const auto& [term, meaning] : rows)
    text += fmt::format("  {:{}}  {}", term, width, wrap(meaning, width + 4));
  return text;
}

Rows rows_of(std::span<const Flag> flags) {
  Rows rows;
  for (const Flag& flag : visible_flags(flags)) rows.emplace_back(spelling(flag), flag.help);
  return rows;
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
}

std::string roff(std::span<const Flag> flags) {
  return join(rows_of(flags), "", [](const auto& row) {
    return fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(trim(row.first)), roff(row.second));
  });
}

}  // namespace

std::string_view version() { return VARVE_VERSION; }

std::string overview(const Style& style) {
  Rows rows;
  for (const Command& command : commands()) rows.emplace_back(command.name, command.summary);
  return fmt::format(
      "{}\n{} varve COMMAND [FLAG...]\n{}{}\n`varve help COMMAND` shows its flags and examples.\n",
      wrap(kPurpose, 0), style.bold("Usage:"), table("Commands:", rows, style),
      table("Global flags:", rows_of(global_flags()), style));
}

std::string help(const Command& command, const Style& style) {
  std::string text = fmt::format("{}\n{} {} [FLAG...]\n", wrap(command.description, 0), style.bold("Usage:"),
                                 usage(command));
  if (!command.aliases.empty()) text += fmt::format("{} {}\n", style.bold("Aliases:"), command.aliases);
  text +=
      table("Flags:", rows_of(command.flags), style) + table("Global flags:", rows_of(global_flags()), style);
  return text +
         fmt::format("\n{}\n  {}\n", style.bold("Examples:"), replace_all(command.examples, "\n", "\n  "));
}

std::string man_page() {
  std::string text = fmt::format(
      ".TH VARVE 1 \"\" \"varve {}\" \"User Commands\"\n"
      ".SH NAME\nvarve \\- append-only SQL migrations from a declared schema\n"
      ".SH SYNOPSIS\n.B varve\n.I command\n.RI [ flag ...]\n"
      ".SH DESCRIPTION\n{}\n.SH OPTIONS\nThese go before or after the command.\n{}.SH COMMANDS\n",
      version(), roff(kPurpose), roff(global_flags()));
  for (const Command& command : commands()) {
    text += fmt::format(".SS {}\n{}\n", roff(usage(command)), roff(command.description));
    if (!command.aliases.empty()) text += roff(fmt::format("Aliases: {}.\n", command.aliases));
    text += fmt::format("{}.PP\n.RS\n.EX\n{}\n.EE\n.RE\n", roff(command.flags), roff(command.examples));
  }
  return text += kManPageEnd;
}

}  // namespace varve::cli
