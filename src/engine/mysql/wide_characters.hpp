#pragma once

#include "engine/mysql/session.hpp"

namespace varve::mysql {

/// SHOW CREATE TABLE is in a character set of three bytes, and prints any wider character as `?` or as
/// hexadecimal. This puts those of defaults, enum values and expressions back, from where they are whole.
void restore_wide_characters(Session& db, Table& table);

}  // namespace varve::mysql
