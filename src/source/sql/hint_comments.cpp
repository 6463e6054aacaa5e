#include "source/sql/hint_comments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/scanner.hpp"

namespace varve {
namespace {

constexpr std::string_view kHintPrefix = "varve:";

[[noreturn]] void refuse_hint(std::string message, std::string hint) {
  throw Error({.code = "bad-hint", .message = std::move(message), .hint = std::move(hint)});
}

// Where a table and a column start on one line, it is the one whose old name the history has.
void add_rename_hint(Dialect dialect, std::string_view argument, const LineSubjects& line, Hints& hints) {
  Cursor sql(dialect, argument);
  const auto [qualifier, name] = sql.qualified_name();
  if (name.empty() || !sql.at_end())
    refuse_hint("`varve:renamed-from` takes one name", "write `-- varve:renamed-from OLD`");
  if (!line.table.empty()) {
    const std::size_t dot = capabilities_of(dialect).has_schemas ? line.table.find('.') : std::string::npos;
    const std::string schema = dot == std::string::npos ? "" : line.table.substr(0, dot);
    // A bare name is of the table's own schema, unless that would make it the table's own name.
    const bool stays = qualifier.empty() && label_of(dialect, schema, name) != line.table;
    hints.tables_renamed_from[line.table] = label_of(dialect, stays ? schema : qualifier, name);
  }
  if (!line.columns.empty()) hints.columns[line.columns.back()].renamed_from = name;
}

void add_hint(Dialect dialect, std::string_view text, const LineSubjects* line, Hints& hints) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  const std::string_view argument = trim(text.substr(word.size()));
  const bool renames = word == "renamed-from";
  if (!renames && word != "backfill") {
    const std::optional<std::string> meant = closest(word, {"renamed-from", "backfill"});
    refuse_hint(fmt::format("`varve:{}` is no hint", word),
                meant ? fmt::format("did you mean `varve:{}`?", *meant)
                      : "a schema takes `varve:renamed-from` and `varve:backfill`");
  }
  if (line == nullptr || (line->columns.empty() && (!renames || line->table.empty()))) {
    refuse_hint(fmt::format("no {} starts on this line", renames ? "table or column" : "column"),
                "put the comment at the end of that line; a view or a virtual table takes no hints");
  }
  if (line->columns.size() > 1 && (!renames || line->table.empty()))
    refuse_hint("several columns start on this line", "give the column a line of its own");
  if (renames) {
    add_rename_hint(dialect, argument, *line, hints);
    return;
  }
  const std::string expression = bare(dialect, argument);
  if (expression.empty())
    refuse_hint("`varve:backfill` takes an expression", "write `-- varve:backfill EXPRESSION`");
  hints.columns[line->columns.back()].backfill = expression;
}

/// Each hint of a comment, without its prefix. A column may have both.
std::vector<std::string_view> hints_in(std::string_view comment) {
  if (comment.ends_with("*/")) comment.remove_suffix(2);
  comment = trim(comment.substr(std::min(comment.find_first_not_of("-#/* \t"), comment.size())));
  std::vector<std::string_view> hints;
  while (comment.starts_with(kHintPrefix)) {
    comment.remove_prefix(kHintPrefix.size());
    const std::size_t end = std::min({comment.find(" varve:"), comment.find(" -- varve:"), comment.size()});
    hints.push_back(comment.substr(0, end));
    comment.remove_prefix(std::min(comment.find(kHintPrefix, end), comment.size()));
  }
  return hints;
}

}  // namespace

std::string label_of(Dialect dialect, const std::string& qualifier, const std::string& name) {
  const Capabilities& engine = capabilities_of(dialect);
  return !engine.has_schemas || qualifier.empty() || qualifier == engine.default_schema
             ? name
             : qualifier + "." + name;
}

std::vector<Diagnostic> read_hints(Dialect dialect, const SchemaFile& file,
                                   const std::map<std::uint32_t, LineSubjects>& lines, Hints& hints) {
  std::vector<Diagnostic> mistakes;
  std::uint32_t line = 1;
  const std::size_t last = file.text.rfind(kHintPrefix);
  for (std::size_t at = 0; last != std::string::npos && at < last;) {
    const std::string_view rest = std::string_view(file.text).substr(at);
    const Lexeme lexeme = scan(dialect, rest);
    const std::string_view text = rest.substr(0, lexeme.size);
    try {
      if (lexeme.role == Lexeme::Role::blank) {
        for (const std::string_view hint : hints_in(trim(text)))
          add_hint(dialect, hint, find_in(lines, line), hints);
      }
    } catch (const Error& error) {
      mistakes.emplace_back(error.diagnostics().front()).location =
          locate(file.path, file.text, at, at + trim(text).size());
    }
    line += static_cast<std::uint32_t>(std::ranges::count(text, '\n'));
    at += lexeme.size;
  }
  return mistakes;
}

}  // namespace varve
