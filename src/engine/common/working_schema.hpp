#pragma once

// Following a schema value through changes as the engine would.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/hazard.hpp"

namespace varve {

/// As `apply`, but a column's rename reaches into its table's expressions, and enum types come and go
/// with their columns. The text of views and triggers is left as it was.
void follow(Dialect dialect, const Change& change, Schema& schema);

/// As much of the schema as the changes can affect, so that a copy costs little.
Schema working_copy(const Schema& schema, const Changes& changes);

/// The table of this name. Throws if the schema lacks it.
const Table& table_in(const Schema& schema, const std::string& name);

/// The name of a column's PostgreSQL enum type, or empty.
std::string enum_type_of(const Column& column);
/// A model's enum type comes and goes with its column. These stand by themselves, as a domain does.
Schema with_enums_as_objects(Schema schema, const std::vector<std::string>& enums);
std::size_t columns_using(const Schema& schema, const std::string& enum_type);

/// Whether the change gives the column another type or collation, or renames some of its values.
bool converts_values(const AlterColumn& change);

/// Whether PostgreSQL can make the change of an enum's values without a new type: it can add values or
/// rename them, but not remove or reorder them.
bool edits_enum_in_place(const AlterColumn& change);

/// By table, the partitions' and heirs' versions of the column that have another default than it has.
std::map<std::string, Column> own_defaults(const Schema& schema, const std::string& table,
                                           const Column& column);

/// The properties that PostgreSQL forgets when the column gets another type: its storage, those of the
/// indexes and statistics over it that are built again, and those of an enum type that only it uses.
std::vector<Object> reset_by_retyping(const Schema& schema, const std::string& table, const Column& column);

/// As `hazards_of`, less what cannot happen on this engine.
std::vector<Hazard> hazards_on(Dialect dialect, const Change& change);

}  // namespace varve
