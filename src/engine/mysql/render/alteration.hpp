#pragma once

#include <span>
#include <string>

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::mysql {

std::string column_sql(const Column& column);
/// As it stands in CREATE TABLE, or after ADD.
std::string index_sql(const Index& index);

/// Makes changes to one table in as few statements as it can, since only a single one is atomic, and
/// follows them in `schema`.
void alter_table(Script& script, std::span<const Change> changes, Schema& schema, RenderOptions options);

}  // namespace varve::mysql
