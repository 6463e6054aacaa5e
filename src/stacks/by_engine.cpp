#include "stacks/by_engine.hpp"

#include "base/values.hpp"

namespace varve::stacks {
namespace {

constexpr std::array<ByEngine, kDialects.size()> kByEngine{{
    {.name = "sqlite",
     .big_key = TypeKind::integer,
     .uuid = "TEXT",
     .utc_now = "CURRENT_TIMESTAMP",
     .uses_uuid_early = true},
    {.name = "postgres",
     .uuid = "UUID",
     .utc_now = "(now() AT TIME ZONE 'utc')",
     .true_value = "true",
     .false_value = "false",
     .rewrites_alterations = true,
     .lock_keys = {"-2012371714, -481306629", "1199333838"},
     .try_lock = "SELECT pg_try_advisory_lock({})::int",
     .try_lock_in_transaction = "SELECT pg_try_advisory_xact_lock({})::int",
     .unlock = "SELECT pg_advisory_unlock({})"},
    {.name = "mysql",
     .timestamp = "DATETIME",
     .uuid = "VARCHAR(255)",
     .utc_now = "(UTC_TIMESTAMP())",
     .table_options = "ENGINE=InnoDB",
     .converts_timestamps = true,
     .lock_keys = {"'stacks_migrations'", "'bqb:bun-query-builder:migrate'"},
     .try_lock = "SELECT GET_LOCK({}, 0)",
     .unlock = "SELECT RELEASE_LOCK({})"},
}};

}  // namespace

const ByEngine& by_engine(Dialect dialect) { return *find_named(kByEngine, name_of(dialect)); }

}  // namespace varve::stacks
