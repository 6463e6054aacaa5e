#pragma once

// Telling a generated file as it was written from one that a person has changed since.

#include <string>
#include <string_view>

#include "history/history.hpp"
#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The header line by which a later edit of these statements shows.
std::string fingerprint_line(std::string_view statements);

/// Whether a person has added or changed a statement. In a file without a fingerprint only those show that
/// do more than change the schema.
bool is_edited(Dialect dialect, const Migration& generated);

/// Whether a statement of a file with these changes may leave something behind that a schema does not show,
/// and is none that a generator writes for them.
bool leaves_data(Dialect dialect, std::string_view sql, const Changes& changes);

}  // namespace varve
