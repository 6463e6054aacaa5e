#pragma once

// The `schema` of varve.state.json: what the migrations were last generated from. Each column, index and
// constraint has a line of its own, so that Git shows a change plainly and merges those to different tables.

#include <string>

#include "base/json.hpp"
#include "schema/desired.hpp"

namespace varve {

/// JSON that is indented for its place in the state.
std::string schema_json(const Schema& schema, const std::vector<std::string>& order);
RecordedSchema read_schema(const Json& json);

}  // namespace varve
