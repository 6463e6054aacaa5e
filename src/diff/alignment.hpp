#pragma once

// Gives declared parts the very words that the history has for them, where the two say the same. After that
// any difference is one to migrate.

#include <functional>
#include <set>

#include "diff/part_keys.hpp"
#include "schema/declaration.hpp"
#include "schema/expectation.hpp"

namespace varve {

class Alignment {
 public:
  /// `respelled` is as in `SqlRecord`.
  Alignment(Dialect dialect, std::set<std::string> respelled)
      : dialect_(dialect), written_(std::move(respelled)) {}

  /// `text` is as in `Declaration`. `owned` holds the members of `real` that may be changed.
  void align(Table& declared, const Table& real, std::string_view text, const PartKeys& owned);
  void align(Object& declared, const Object& real);

  /// From now on, what the engine makes of the change's definitions passes for them.
  void note_written(const Change& change);
  /// The fingerprints of the definitions that have passed in that way.
  [[nodiscard]] const std::set<std::string>& respelled() const { return respelled_; }

 private:
  bool matches(const Definition& declared, const Definition& real);
  template <class Member>
  void align_members(Table& declared, const Table& real, std::vector<Member> Table::* list,
                     const std::function<bool(const Member&)>& is_owned, std::string_view text);

  Dialect dialect_;
  std::set<std::string> written_;
  std::set<std::string> respelled_;
};

/// Where the engine ignores the letter case of names and would not report another, takes that of `real`.
void take_letter_case(Dialect dialect, Declaration& declared, const Schema& real);

}  // namespace varve
