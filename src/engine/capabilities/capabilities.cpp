#include "engine/capabilities/capabilities.hpp"

namespace varve {
namespace {

constexpr Capabilities kSqlite{
    .syntax = {.backtick_names = true, .bracket_names = true},
    .default_schema = "main",
    .temporary_schema = "temp",
    .reserved_prefix = "sqlite_",
    .constraint_names_per_table = true,
    .type_affinity = true,
    .clock_is_utc = true,
    .enums = EnumForm::check_constraint,
    .transactional_ddl = true,
    .locks_whole_database = true,
    .begin_writing = "BEGIN IMMEDIATE",
    .partial_indexes = true,
    .keeps_sql_text = true,
    .renames_reach_views = true,
    .renames_reach_triggers = true,
    .explains_triggers = true,
};

constexpr Capabilities kPostgres{
    .syntax = {.lowers_bare_names = true,
               .escape_strings = true,
               .prefixed_strings = true,
               .dollar_quotes = true,
               .nested_comments = true,
               .backslash_commands = true,
               .inline_copy_rows = true,
               .only_keyword = true,
               .transaction_modes = true},
    .has_server = true,
    .default_port = 5432,
    .default_user = "postgres",
    .client_variables = {.tls_mode = "PGSSLMODE", .tls_authority = "PGSSLROOTCERT", .service = "PGSERVICE"},
    .has_schemas = true,
    .default_schema = "public",
    .temporary_schema = "pg_temp",
    .longest_name = 63,
    .case_sensitive_names = true,
    .case_sensitive_tables = true,
    .constraint_names_per_table = true,
    .enums = EnumForm::named_type,
    .transactional_ddl = true,
    .error_aborts_transaction = true,
    .alters_constraints = true,
    .renames_constraints = true,
    .add_column_if_not_exists = true,
    .partial_indexes = true,
    .concurrent_indexes = true,
    .checks_references = true,
    .expressions_carry_types = true,
    .renames_reach_views = true,
    .records_dependencies = true,
};

constexpr Capabilities kMysql{
    .syntax = {.name_quote = '`',
               .backtick_names = true,
               .names_start_with_digit = true,
               .double_quoted_strings = true,
               .backslash_escapes = true,
               .prefixed_strings = true,
               .executable_comments = true,
               .hash_comments = true,
               .dashes_need_space = true,
               .delimiter_command = true,
               .index_clauses = true,
               .partition_clauses = true,
               .index_prefixes = true,
               .bare_rename = true},
    .has_server = true,
    .default_port = 3306,
    .default_user = "root",
    .longest_name = 64,
    .case_sensitive_tables = true,
    .index_names_per_table = true,
    .enums = EnumForm::column_type,
    .table_collations = true,
    .begin_commits = true,
    .alters_constraints = true,
    .restates_columns = true,
    .checks_references = true,
    .keys_need_same_type = true,
    .keys_create_indexes = true,
    .fires_triggers_in_order = true,
};

}  // namespace

constinit const std::array<Capabilities, kDialects.size()> kCapabilities{kSqlite, kPostgres, kMysql};

}  // namespace varve
