#pragma once

// What a baseline holds, and what of it the models leave unsaid.

#include <set>
#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Spells out the targets of foreign keys that only name a table, as SQLite allows.
void name_key_targets(Schema& schema);

/// What `live` has and `built` lacks. With `chosen` tables, only those, what they refer to, and what is
/// attached to them.
Schema baseline_of(const Schema& live, const Schema& built, const std::vector<std::string>& chosen);

/// A line for each way in which a table is more than, or other than, the one that its model stands for.
std::vector<std::string> unexpressed_in(Dialect dialect, const Table& live, const Table& modelled);

/// Takes out every owner, grant and definer.
void remove_privileges(Schema& schema);
/// Those that must exist for its owners, grants and definers.
std::set<std::string> roles_in(const Schema& schema);
/// Throws if it has an object that varve cannot write.
void refuse_unsupported(const Schema& baseline);

}  // namespace varve
