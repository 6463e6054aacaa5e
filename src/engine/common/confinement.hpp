#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {

/// The search behind `Rules::reach_outside`. It also looks into the bodies of routines, and into strings that
/// are there to be executed. Each engine says what counts.
class Confinement {
 public:
  using Finding = std::optional<std::string>;

  explicit Confinement(Dialect dialect) : dialect_(dialect) {}
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  virtual ~Confinement() = default;

  [[nodiscard]] Finding search(std::string_view sql, int depth = 0) const;

 protected:
  [[nodiscard]] virtual bool executes_strings(const Cursor& statement) const = 0;
  /// Asked at the start of each statement, nested ones included.
  [[nodiscard]] virtual Finding in_command(const Cursor& statement) const = 0;
  /// Asked at each word or quoted name of `sql`.
  [[nodiscard]] virtual Finding in_name(std::string_view sql, const Token& previous,
                                        const Cursor& name) const = 0;

  using Phrases = std::initializer_list<std::string_view>;
  /// A schema statement about a database, a role or one of `more`, which are words of
  /// `StatementHead::object`.
  static Finding server_object(const Cursor& statement, Phrases more);
  static Finding first_of(const Cursor& cursor, Phrases phrases);
  /// The first of the phrases to come before the statement ends.
  static Finding later(Cursor cursor, Phrases phrases);

 private:
  Dialect dialect_;
};

}  // namespace varve
