#include "diff/value_moves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

using Moves = std::map<std::string, std::string>;
using Move = Moves::value_type;

[[noreturn]] void refuse(const std::string& subject, const Move& move) {
  throw Error({.code = "ambiguous-renamed-values",
               .message = fmt::format(
                   "{}: the enum does not show whether `renamedValues` has yet to move `{}` to `{}`", subject,
                   move.first, move.second),
               .hint = fmt::format(
                   "if a migration has moved those rows, delete the entry; if not, first rename `{}` to a "
                   "spare value and generate, then rename the spare one to `{}`",
                   move.first, move.second)});
}

/// Tells the renames of values that are still to be made from those that an earlier migration made. They must
/// not lead in a circle.
class MoveClassifier {
 public:
  MoveClassifier(const ColumnType& before, const ColumnType& after, const Moves& moves,
                 const ColumnHint& hint)
      : before_(before.values), after_(after.values), moves_(moves), made_(hint.moves_made) {}

  [[nodiscard]] bool is_due(const std::string& subject, const Move& move) const {
    if (!contains(before_, move.first)) return false;
    if (is_plainly_due(move)) return true;
    // Both of its values stay, so only its chain and the history can tell.
    const bool was_made = made_.contains(move);
    if (const Move* spent = spent_start(move)) {
      if (was_made || !made_.contains(*spent)) return false;
      refuse(subject, move);
    }
    const bool refilled = follows_a_due_move(move);
    const bool makes_room = leads_to_a_new_value(move);
    if (was_made && !refilled) return false;
    if (was_made ? makes_room : refilled || makes_room) return true;
    refuse(subject, move);
  }

 private:
  [[nodiscard]] bool is_plainly_due(const Move& move) const {
    return contains(before_, move.first) &&
           (!contains(after_, move.first) || !contains(before_, move.second));
  }

  /// An earlier link of the chain, whose old value is gone.
  [[nodiscard]] const Move* spent_start(const Move& move) const {
    for (const Move& earlier : moves_) {
      if (earlier.second != move.first || is_plainly_due(earlier)) continue;
      if (const Move* spent = contains(before_, earlier.first) ? spent_start(earlier) : &earlier)
        return spent;
    }
    return nullptr;
  }

  [[nodiscard]] bool follows_a_due_move(const Move& move) const {
    return std::ranges::any_of(moves_, [&](const Move& earlier) {
      return earlier.second == move.first && (is_plainly_due(earlier) || follows_a_due_move(earlier));
    });
  }

  [[nodiscard]] bool leads_to_a_new_value(const Move& move) const {
    const auto next = moves_.find(move.second);
    return !contains(before_, move.second) || (next != moves_.end() && leads_to_a_new_value(*next));
  }

  const std::vector<std::string>& before_;
  const std::vector<std::string>& after_;
  const Moves& moves_;
  const std::set<std::pair<std::string, std::string>>& made_;
};

}  // namespace

void refuse_circular_moves(const std::string& subject, const ColumnHint& hint) {
  if (hint.moves_are_due) return;
  for (const Move& move : hint.renamed_values) {
    const std::string* value = move.first == move.second ? nullptr : &move.second;
    for (std::size_t steps = 0; value != nullptr && steps < hint.renamed_values.size(); ++steps) {
      if (*value == move.first) refuse(subject, move);
      value = find_in(hint.renamed_values, *value);
    }
  }
}

Moves due_moves(const std::string& subject, const ColumnType& before, const ColumnType& after,
                const ColumnHint& hint) {
  Moves moves = hint.renamed_values;
  std::erase_if(moves, [&](const Move& move) {
    return move.first == move.second || !contains(after.values, move.second);
  });
  if (before.kind != TypeKind::enumeration) return moves;  // Only an enum can have spent them.
  refuse_circular_moves(subject, hint);
  const MoveClassifier classifier(before, after, moves, hint);
  Moves due;
  for (const Move& move : moves) {
    if (hint.moves_are_due ? contains(before.values, move.first) : classifier.is_due(subject, move))
      due.insert(move);
  }
  return due;
}

}  // namespace varve
