#pragma once

// The tables and columns that Stacks makes outside the history.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/facts.hpp"

namespace varve::stacks {

struct FrameworkColumn {
  enum class Type : std::uint8_t {
    id,
    big_id,
    string,
    text,
    integer,
    bigint,
    big_reference,
    boolean,
    timestamp,
    uuid
  };

  std::string name;
  Type type = Type::string;
  int length = 255;
  bool required = false;
  std::string_view default_sql;  ///< `CURRENT_TIMESTAMP` stands for the time in UTC.
  bool retrofitted = false;      ///< Also added to a table that exists without it.

  [[nodiscard]] FrameworkColumn not_null() const;
  [[nodiscard]] FrameworkColumn with_default(std::string_view sql) const;
  [[nodiscard]] FrameworkColumn added_if_missing() const;
};

struct FrameworkIndex {
  std::string name;
  std::vector<std::string> columns;
  bool unique = false;
};

struct FrameworkTable {
  enum class Group : std::uint8_t {
    auth,
    notification,
    role,
    trait,
    application,  ///< Never created, only added to.
  };

  std::string name;
  Group group = Group::application;
  std::vector<FrameworkColumn> columns;
  std::vector<FrameworkIndex> indexes;
  std::vector<std::string> key;     ///< Of a table without an `id`.
  std::vector<std::string> unique;  ///< The columns of an unnamed constraint.
  bool refers_to_user = false;      ///< On a server, `user_id` gets a foreign key where it can.
};

const std::vector<FrameworkTable>& fixed_tables();
FrameworkTable likes_table(const Likes& likes);
const FrameworkTable& users_additions();
FrameworkColumn uuid_column();

}  // namespace varve::stacks
