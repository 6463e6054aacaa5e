#pragma once

// The tables and columns that Stacks makes outside the history.

#include <cstdint>
#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"
#include "source/typescript/facts.hpp"

namespace varve::stacks {

struct FrameworkTable {
  enum class Group : std::uint8_t {
    auth,
    notification,
    role,
    trait,
    application,  ///< The application's own table. Stacks never creates it, and only adds to it.
  };

  Table definition;
  /// The columns that are also added when the table exists without them.
  std::vector<std::string> added_if_missing;
  bool refers_to_user = false;  ///< `user_id` gets a foreign key to `users`, where it can have one.
  Group group = Group::application;
  std::string needs;  ///< It is not created before this other table exists.
};

/// The tables that every application gets, whatever its models.
std::vector<FrameworkTable> fixed_tables(Dialect dialect);
/// The table of a `likeable` model's likes.
FrameworkTable likes_table(Dialect dialect, const ModelFacts& model, const Likes& likes);
/// What Stacks adds to the application's `users`.
FrameworkTable users_additions(Dialect dialect);
Column uuid_column(Dialect dialect);

}  // namespace varve::stacks
