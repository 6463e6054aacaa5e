#include "stacks/mentions.hpp"

#include <algorithm>
#include <optional>
#include <utility>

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

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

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
    const bool whole = (at == 0 || !is_name_character(text[at - 1])) &&
                       (after == text.size() || !is_name_character(text[after]));
    if (whole) return classify(dialect, text.substr(0, after + 1), name);
  }
  return std::nullopt;
}

class Search {
 public:
  Search(Dialect dialect, std::vector<std::string> tables) : dialect_(dialect), sought_(std::move(tables)) {}

  void read(const Migration& file) {
    if (sought_.empty()) return;
    std::optional<TextReader> reader;
    std::string text = file.text.value_or("");
    if (!file.text) reader.emplace(file.path).read(text);
    if (author_of(text) == Author::varve) {
      for_each_statement(dialect_, file,
                         [this](const SourceStatement& each) { scan(each.sql, 0, kNowhere); });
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

  std::map<std::string, Mention> take() { return std::move(found_); }

 private:
  void scan(std::string_view text, std::size_t begin, std::size_t end) {
    std::erase_if(sought_, [&](const std::string& table) {
      const std::optional<Mention> mention = find_mention(dialect_, text, table, begin, end);
      if (mention) found_.emplace(table, *mention);
      return mention.has_value();
    });
  }

  Dialect dialect_;
  std::vector<std::string> sought_;
  std::map<std::string, Mention> found_;
};

}  // namespace

std::map<std::string, Mention> first_mentions(Dialect dialect, std::span<const Migration> files,
                                              std::vector<std::string> tables) {
  Search search(dialect, std::move(tables));
  for (const Migration& file : files) search.read(file);
  return search.take();
}

}  // namespace varve::stacks
