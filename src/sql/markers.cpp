#include "sql/markers.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

constexpr std::size_t kLongestMarker = 100;

struct Spelling {
  std::string_view letters;  ///< In lower case, without spaces.
  Marker marker;
};

/// Options, or a reason, may follow these.
constexpr auto kOfRunners = std::to_array<Spelling>({
    {"varve:no-transaction", Marker::no_transaction},
    {"migrate:up", Marker::up},  // dbmate
    {"migrate:down", Marker::down},
    {"+gooseup", Marker::up},
    {"+goosedown", Marker::down},
    {"+migrateup", Marker::up},  // sql-migrate
    {"+migratedown", Marker::down},
    {"!ups", Marker::up},  // Play
    {"!downs", Marker::down},
    {"//@undo", Marker::down},                // MyBatis
    {"createabove/dropbelow", Marker::down},  // tern
});

constexpr auto kPlain = std::to_array<Spelling>({
    {"up", Marker::plain_up},
    {"upmigration", Marker::plain_up},
    {"down", Marker::plain_down},
    {"downmigration", Marker::plain_down},
});

constexpr auto kWordsOfReversal =
    std::to_array<std::string_view>({"down", "rollback", "undo", "revert", "reverse"});

std::string_view trimmed_of(std::string_view text, std::string_view ends) {
  const std::size_t first = text.find_first_not_of(ends);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(ends) + 1 - first);
}

}  // namespace

Marker marker_in(std::string_view comment) {
  if (comment.size() > kLongestMarker) return Marker::none;
  if (trim(comment).ends_with(kPlaceholderEnd)) return Marker::placeholder;
  if (comment.starts_with("/*")) comment = trimmed_of(comment, "/");
  const std::string text = lower(trimmed_of(comment, "-#=* \t\r\n"));
  const std::string letters = replace_all(text, " ", "");
  for (const auto& [start, marker] : kOfRunners) {
    if (letters.starts_with(start)) return marker;
  }
  for (const auto& [whole, marker] : kPlain) {
    if (trimmed_of(letters, "@:[]") == whole) return marker;
  }
  const std::string_view first_word = trimmed_of(split(text, ' ').front(), "@:[]");
  return contains(kWordsOfReversal, first_word) ? Marker::maybe_down : Marker::none;
}

std::optional<Directive> directive_in(std::string_view comment) {
  constexpr std::string_view kPrefix = "varve:";
  if (comment.starts_with("/*")) comment = trimmed_of(comment, "/");
  comment = trimmed_of(comment, "-#* \t\r\n");
  if (!equal_ignoring_case(comment.substr(0, kPrefix.size()), kPrefix)) return std::nullopt;
  comment = trim(comment.substr(kPrefix.size()));
  if (lower(comment).starts_with("after deploy")) return Directive{};
  const std::size_t end = std::min(comment.find_first_of(" \t\r\n=:"), comment.size());
  const std::string word = lower(comment.substr(0, end));
  const std::vector<std::string> words{"batch", "allow", "after-deploy"};
  const auto known = std::ranges::find(words, word);
  if (known == words.end() && !closest(word, words)) return std::nullopt;
  return Directive{static_cast<Directive::Kind>(known - words.begin()),
                   std::string(trim(comment.substr(end)))};
}

}  // namespace varve
