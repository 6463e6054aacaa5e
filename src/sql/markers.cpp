#include "sql/markers.hpp"

#include <array>
#include <string>

#include "base/text.hpp"

namespace varve {
namespace {

constexpr std::size_t kLongestMarker = 100;

struct Spelling {
  std::string_view words;
  Marker marker;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"varve:no-transaction", Marker::no_transaction},
    {"migrate:up", Marker::up},  // dbmate
    {"migrate:down", Marker::down},
    {"+goose up", Marker::up},
    {"+goose down", Marker::down},
    {"+migrate up", Marker::up},  // sql-migrate
    {"+migrate down", Marker::down},
    {"!ups", Marker::up},  // Play
    {"!downs", Marker::down},
    {"//@undo", Marker::down},                    // MyBatis
    {"create above / drop below", Marker::down},  // tern
    {"up", Marker::plain_up},                     // node-sqlite
    {"down", Marker::plain_down},
    {"up migration", Marker::plain_up},  // node-pg-migrate
    {"down migration", Marker::plain_down},
});

std::string_view without_rules(std::string_view text) {
  constexpr std::string_view kRules = "-#=* \t\r\n";
  const std::size_t first = text.find_first_not_of(kRules);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kRules) + 1 - first);
}

}  // namespace

Marker marker_in(std::string_view comment) {
  if (comment.size() > kLongestMarker) return Marker::none;
  if (trim(comment).ends_with(kPlaceholderEnd)) return Marker::placeholder;
  const std::string text = lower(without_rules(comment));
  for (const auto& [words, marker] : kSpellings) {
    // Options, or a reason, may follow a runner's own words.
    const bool goes_on = marker < Marker::plain_up && text.starts_with(words) && text[words.size()] == ' ';
    if (goes_on || text == words) return marker;
  }
  return Marker::none;
}

}  // namespace varve
