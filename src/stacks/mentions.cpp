#include "stacks/mentions.hpp"

#include <algorithm>
#include <optional>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "history/header.hpp"
#include "io/files.hpp"
#include "sql/effects.hpp"

namespace varve::stacks {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
/// Enough to hold a name and the words that create it.
constexpr std::size_t kContext = 256;

/// `text` ends just after a mention of `table`, and after the quote that closes it if there is one.
Mention classify(Dialect dialect, std::string_view text, std::string_view table) {
  text.remove_prefix(text.size() - std::min(text.size(), kContext));
  const std::size_t start = lower(text).rfind("create");
  if (start == kNowhere) return Mention::other;
  const Effects effects = effects_of(dialect, text.substr(start));
  if (effects.changes.empty()) return Mention::other;
  const Effect& first = effects.changes.front();
  const bool is_local = first.qualifier.empty() || first.qualifier == capabilities_of(dialect).default_schema;
  if (!first.is(Effect::Verb::create, Effect::Kind::table) || first.name != table || first.temporary ||
      !is_local)
    return Mention::other;
  return first.conditional ? Mention::creates_if_missing : Mention::creates;
}

/// The first mention in `text` that starts before `end`, and not before `begin`.
std::optional<Mention> find_mention(Dialect dialect, std::string_view text, std::string_view name,
                                    std::size_t begin, std::size_t end) {
  for (std::size_t at = text.find(name, begin); at < end; at = text.find(name, at + 1)) {
    const std::size_t after = at + name.size();
    const bool whole = (at == 0 || !is_word_character(text[at - 1])) &&
                       (after == text.size() || !is_word_character(text[after]));
    if (whole) return classify(dialect, text.substr(0, after + 1), name);
  }
  return std::nullopt;
}

/// Calls `scan(text, begin, end)` on the file's text piece by piece. The pieces overlap by `kContext` on each
/// side of the range that is to be searched.
template <class Scan>
void scan_file(Dialect dialect, const Migration& file, Scan scan) {
  std::optional<TextReader> reader;
  std::string text = file.text.value_or("");
  if (!file.text) reader.emplace(file.path).read(text);
  if (author_of(text) == Author::varve) {
    for_each_statement(dialect, file, [&](const SourceStatement& each) { scan(each.sql, 0, kNowhere); });
    return;
  }
  std::size_t begin = 0;
  while (reader && reader->read(text)) {
    if (text.size() < 2 * kContext) continue;
    scan(text, begin, text.size() - kContext);
    text.erase(0, text.size() - (2 * kContext));
    begin = kContext;
  }
  scan(text, begin, kNowhere);
}

}  // namespace

std::map<std::string, Mention> first_mentions(Dialect dialect, std::span<const Migration> files,
                                              std::vector<std::string> tables) {
  std::map<std::string, Mention> found;
  for (const Migration& file : files) {
    if (tables.empty()) break;
    scan_file(dialect, file, [&](std::string_view text, std::size_t begin, std::size_t end) {
      std::erase_if(tables, [&](const std::string& table) {
        const std::optional<Mention> mention = find_mention(dialect, text, table, begin, end);
        if (mention) found.emplace(table, *mention);
        return mention.has_value();
      });
    });
  }
  return found;
}

}  // namespace varve::stacks
