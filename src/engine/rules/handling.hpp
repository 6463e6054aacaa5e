#pragma once

// How one statement must be run, as far as its words tell.

#include <cstdint>
#include <string_view>

#include "schema/dialect.hpp"

namespace varve {

enum class Handling : std::uint8_t {
  transactional,
  alone,  ///< The engine refuses it in a transaction, or commits around it.
  /// MySQL's SET TRANSACTION, which the next transaction uses up whoever starts it.
  next_transaction,
  // The file's own transaction statements, which never reach the engine as written.
  begin,
  commit,
  rollback,
};

/// `no_transaction` is the file's marker, under which a routine may commit.
Handling handling_of(Dialect dialect, std::string_view statement, bool no_transaction);

/// Whether the text holds several statements, as it may under MySQL's DELIMITER, or a body of them.
bool is_compound(Dialect dialect, std::string_view statement);

/// Whether a COMMIT or ROLLBACK starts the next transaction at once.
bool chains(Dialect dialect, std::string_view statement);

/// What a BEGIN asks of its transaction on PostgreSQL, such as an isolation level.
std::string_view transaction_modes(Dialect dialect, std::string_view begin);

/// Whether the statement means something else if the file's own COMMIT, before or after it, is put off.
bool depends_on_a_commit(Dialect dialect, std::string_view statement);

}  // namespace varve
