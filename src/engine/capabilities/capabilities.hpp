#pragma once

// What is true of each engine. Code outside engine/ reads these facts, or calls `Rules` or `Connection`,
// and never asks which engine it has.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "schema/dialect.hpp"

namespace varve {

/// Where an engine's SQL departs from the standard, as varve's sessions begin.
struct Syntax {
  char name_quote = '"';                ///< The one that varve writes.
  bool backtick_names = false;          ///< `name`
  bool bracket_names = false;           ///< [name]
  bool names_start_with_digit = false;  ///< 2fa
  bool lowers_bare_names = false;       ///< An unquoted name stands for its lower case.

  bool double_quoted_strings = false;  ///< "text" is a string, not a name.
  bool backslash_escapes = false;      ///< In every string.
  bool escape_strings = false;         ///< E'\n'
  bool prefixed_strings = false;       ///< B'01' and N'text'. Every engine has X'ff'.
  bool dollar_quotes = false;          ///< $tag$text$tag$

  bool nested_comments = false;
  bool executable_comments = false;  ///< /*!50003 ... */
  bool hash_comments = false;
  bool dashes_need_space = false;  ///< `1--1` is arithmetic.

  // What the engine's own client accepts in a file.
  bool delimiter_command = false;   ///< DELIMITER //
  bool backslash_commands = false;  ///< \connect
  bool inline_copy_rows = false;    ///< Rows follow COPY ... FROM STDIN.

  bool index_clauses = false;  ///< KEY and INDEX in CREATE TABLE and ALTER TABLE. Elsewhere they are names.
  bool partition_clauses = false;  ///< ADD PARTITION, DROP PARTITION
  bool index_prefixes = false;     ///< `name(10)` in an index is a column, not a call.
  bool only_keyword = false;       ///< ALTER TABLE ONLY
  bool bare_rename = false;        ///< `ALTER TABLE a RENAME b` renames the table.
  bool transaction_modes = false;  ///< BEGIN can set the isolation level.
};

/// The environment variables that the engine's own client reads. Empty where it has none.
struct ClientVariables {
  std::string_view tls_mode;
  std::string_view tls_authority;
  std::string_view service;  ///< Names a group of settings, which beat the other variables.
};

/// How a column is limited to a list of values.
enum class EnumForm : std::uint8_t { check_constraint, column_type, named_type };

struct Capabilities {
  Syntax syntax;

  // Where a database is.
  bool has_server = false;  ///< Otherwise a database is a file, which opening creates.
  int default_port = 0;
  std::string_view default_user;
  ClientVariables client_variables;
  bool has_schemas = false;           ///< Several in one database, each of which can hold a ledger.
  std::string_view default_schema;    ///< Empty where the database's own name qualifies a table.
  std::string_view temporary_schema;  ///< The qualifier of temporary objects, if there is one.

  // Names.
  std::size_t longest_name = 0;        ///< In bytes, or 0 for no limit.
  bool case_sensitive_names = false;   ///< Of columns, indexes and constraints.
  bool case_sensitive_tables = false;  ///< At least on some servers.
  std::string_view reserved_prefix;    ///< Of the engine's own tables.
  bool index_names_per_table = false;  ///< Two tables can each have an index of one name.
  bool constraint_names_per_table = false;

  // Types.
  bool type_affinity = false;  ///< A column's type is a preference: there are no real booleans or dates.
  bool clock_is_utc = false;   ///< CURRENT_TIMESTAMP, whatever the time zone of the session.
  EnumForm enums = EnumForm::check_constraint;
  bool table_collations = false;  ///< A table has a default collation, which its columns inherit.

  // Transactions.
  bool transactional_ddl = false;
  bool error_aborts_transaction = false;  ///< After a failed statement, only a rollback is accepted.
  bool begin_commits = false;             ///< BEGIN commits a transaction that is open.
  bool locks_whole_database = false;      ///< A writer excludes every other writer.
  std::string_view begin_writing = "BEGIN";

  bool seeks_by_row_values = false;  ///< `(a, b) > (1, 2)` starts at that place in an index.

  // What DDL can do.
  bool alters_constraints = false;  ///< ADD CONSTRAINT and DROP CONSTRAINT, with no rebuild of the table.
  bool renames_constraints = false;
  bool add_column_if_not_exists = false;  ///< On every server of the dialect.
  bool restates_columns = false;  ///< Altering a column, but for its default, means defining all of it again.
  bool partial_indexes = false;
  bool concurrent_indexes = false;  ///< CREATE INDEX CONCURRENTLY, and constraints that are validated later.

  bool counts_after_triggers = false;  ///< A BEFORE INSERT trigger does not see a new row's number.

  // Foreign keys.
  /// DDL fails if it leaves a key or a view without its target. Otherwise that shows only at first use.
  bool checks_references = false;
  bool keys_need_same_type = false;     ///< Both ends, down to the width of an integer and the collation.
  bool keys_create_indexes = false;     ///< A key gets an index by itself, until another index serves it.
  bool cascades_past_triggers = false;  ///< What a key's ON DELETE or ON UPDATE changes fires no trigger.

  // What the catalog keeps.
  bool keeps_sql_text = false;           ///< Definitions are reported as they were written.
  bool expressions_carry_types = false;  ///< A stored expression has casts to the types of its columns.
  bool renames_reach_views = false;      ///< Renaming a table or column rewrites the views that use it.
  bool renames_reach_triggers = false;   ///< And the bodies of triggers.
  bool records_dependencies = false;     ///< It knows what a view uses, and refuses to drop that.
  bool fires_triggers_in_order = false;  ///< That of their creation, and says so in the catalog.
  bool explains_triggers = false;        ///< EXPLAIN of a statement compiles the triggers that it would fire.
};

/// In the order of `Dialect`.
extern const std::array<Capabilities, kDialects.size()> kCapabilities;

inline const Capabilities& capabilities_of(Dialect dialect) {
  return kCapabilities[static_cast<std::size_t>(dialect)];
}
inline const Syntax& syntax_of(Dialect dialect) { return capabilities_of(dialect).syntax; }

}  // namespace varve
