#include "stacks/mentions.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "history/header.hpp"
#include "io/files.hpp"

namespace varve::stacks {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
/// Enough to hold a name and the words that create it.
constexpr std::size_t kContext = 256;

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Takes `word` off the end of `text`, with the spaces and quotes after it.
bool take_last(std::string_view& text, std::string_view word) {
  const std::string_view bare = text.substr(0, text.find_last_not_of(" \t\r\n\"`[].") + 1);
  if (bare.size() < word.size() || !equal_ignoring_case(bare.substr(bare.size() - word.size()), word))
    return false;
  text = bare.substr(0, bare.size() - word.size());
  return true;
}

Mention classify(std::string_view before) {
  take_last(before, "public");
  const bool conditional = take_last(before, "exists") && take_last(before, "not") && take_last(before, "if");
  if (!take_last(before, "table") || !take_last(before, "create")) return Mention::other;
  return conditional ? Mention::creates_if_missing : Mention::creates;
}

/// The first mention in `text` that starts before `end`, and not before `begin`.
std::optional<Mention> find_mention(std::string_view text, std::string_view name, std::size_t begin,
                                    std::size_t end) {
  for (std::size_t at = text.find(name, begin); at < end; at = text.find(name, at + 1)) {
    const std::size_t after = at + name.size();
    const bool whole = (at == 0 || !is_name_character(text[at - 1])) &&
                       (after == text.size() || !is_name_character(text[after]));
    if (whole) return classify(text.substr(0, at));
  }
  return std::nullopt;
}

class Search {
 public:
  explicit Search(std::vector<std::string> tables) : sought_(std::move(tables)) {}

  void read(Dialect dialect, const Migration& file) {
    if (sought_.empty()) return;
    std::optional<TextReader> reader;
    std::string text = file.text.value_or("");
    if (!file.text) reader.emplace(file.path).read(text);
    if (author_of(text) == Author::varve) {
      for_each_statement(dialect, file, [this](const SourceStatement& each) { scan(each.sql, 0, kNowhere); });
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
      const std::optional<Mention> mention = find_mention(text, table, begin, end);
      if (mention) found_.emplace(table, *mention);
      return mention.has_value();
    });
  }

  std::vector<std::string> sought_;
  std::map<std::string, Mention> found_;
};

}  // namespace

std::map<std::string, Mention> first_mentions(Dialect dialect, std::span<const Migration> files,
                                              std::vector<std::string> tables) {
  Search search(std::move(tables));
  for (const Migration& file : files) search.read(dialect, file);
  return search.take();
}

}  // namespace varve::stacks
