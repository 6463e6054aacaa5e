#pragma once

#include <cstdint>
#include <string>

#include "varve/context.hpp"

namespace varve {

enum class SchemaFormat : std::uint8_t {
  text,     ///< A listing for a person.
  json,     ///< The snapshot's `plan`.
  sql,      ///< What builds the schema in an empty database.
  mermaid,  ///< An entity diagram in Mermaid's language.
  html,     ///< One self-contained page.
};

/// The models' schema, ready to print, with its final newline.
std::string show_schema(const Context& context, SchemaFormat format);

}  // namespace varve
