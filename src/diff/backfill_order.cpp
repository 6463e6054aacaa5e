#include "diff/backfill_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

const std::string& column_of(const Change& change) {
  const auto* add = std::get_if<AddColumn>(&change);
  return add != nullptr ? add->column.name : std::get<AlterColumn>(change).after.name;
}

/// A column that exists can be read unfilled, and a name in a subquery may be another table's.
bool must_follow(Dialect dialect, const Change& reader, const Change& other) {
  return is_one_of<AddColumn>(other) && reads_result_of(dialect, reader, other) &&
         !mentions_table(dialect, backfill_of(reader), "SELECT");
}

[[noreturn]] void refuse_cycle(Dialect dialect, std::span<const Change> stuck) {
  std::vector<std::string> columns;
  for (const Change& change : stuck) {
    if (std::ranges::any_of(stuck,
                            [&](const Change& reader) { return must_follow(dialect, reader, change); }))
      columns.push_back(table_of(change) + "." + column_of(change));
  }
  throw Error({.code = "backfill-cycle",
               .message = fmt::format("the backfills of {} read each other", join(columns, " and ")),
               .hint = "base one of them on columns that the table has already"});
}

void order_one_table(Dialect dialect, std::span<Change> rest) {
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const auto first_free = [&](auto follows) {
      return std::ranges::find_if(rest, [&](const Change& reader) {
        return backfill_of(reader).empty() || std::ranges::none_of(rest, [&](const Change& other) {
                 return follows(dialect, reader, other);
               });
      });
    };
    auto next = first_free(reads_result_of);
    if (next == rest.end()) next = first_free(must_follow);
    if (next == rest.end()) refuse_cycle(dialect, rest);
    std::rotate(rest.begin(), next, next + 1);
  }
}

}  // namespace

bool reads_result_of(Dialect dialect, const Change& reader, const Change& other) {
  const std::string_view backfill = backfill_of(reader);
  return !backfill.empty() && &reader != &other && is_one_of<AddColumn, AlterColumn>(other) &&
         mentions(dialect, backfill, column_of(other)) &&
         (table_of(other) == table_of(reader) || mentions_table(dialect, backfill, table_of(other)));
}

void order_backfills(Dialect dialect, Changes& changes) {
  for (auto first = changes.begin(); first != changes.end();) {
    const auto last = std::find_if(first, changes.end(), [&](const Change& change) {
      const auto* add = std::get_if<AddColumn>(&change);
      const bool holds_values =
          add != nullptr ? add->column.generated.empty() : is_one_of<AlterColumn>(change);
      return !holds_values || table_of(change) != table_of(*first);
    });
    order_one_table(dialect, {first, last});
    first = last == first ? last + 1 : last;
  }
}

}  // namespace varve
