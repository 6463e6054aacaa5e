#pragma once

// The comment lines that open a migration and say what it does.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/expectation.hpp"
#include "schema/hazard.hpp"
#include "schema/part_key.hpp"

namespace varve {

enum class Author : std::uint8_t { person, stacks, varve };

struct Header {
  /// What a file that varve wrote is for.
  enum class Role : std::uint8_t {
    changes,    ///< Makes exactly `changes`, so it can be reversed.
    framework,  ///< Makes a framework's objects where they are missing.
    baseline,   ///< Describes a database that exists. One that has its effects records it without running it.
    objects,    ///< Makes what models cannot declare, such as views.
  };

  Author author = Author::person;
  Role role = Role::changes;
  bool online = false;        ///< It was written for a database that is in use.
  bool after_deploy = false;  ///< It takes away what the release before it needs.
  Changes changes;
  std::vector<Hazard> hazards;
  std::vector<Rebuild> rebuilds;
  /// Of all that the file touches. Nothing in format 1, which a file that only adds things still has.
  std::optional<Expectations> expectations;
  /// The enum types that the changes take for objects of their own, and not for parts of columns.
  std::vector<std::string> declared_enums;
  /// What the SQL schema declared before this file and no longer does, for `generate --amend`.
  std::vector<PartKey> retired;
  bool operator==(const Header&) const = default;
};

/// Who wrote a file, from its first few hundred bytes.
Author author_of(std::string_view text);

/// Reads the comment lines at the start of `text`. Throws for a header that a newer varve wrote.
Header parse_header(std::string_view text, std::string_view file);

/// The lines for a file that varve writes, each with its newline.
std::string to_text(const Header& header);

/// One change as one readable line.
std::string describe(const Change& change);
/// The same for a person, without the definitions of whole tables and objects.
std::string summarize(const Change& change);

}  // namespace varve
