#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::mysql {

std::string column_sql(const Column& column);
/// As it stands in CREATE TABLE, or after ADD.
std::string index_sql(const Index& index);

/// Makes changes to one table in as few statements as it can, since only a single one is atomic, and
/// follows them in `schema`.
void alter_table(Script& script, std::span<const Change> changes, Schema& schema, RenderOptions options);

/// Restates only the options that differ, so that those set on one database alone stay.
void change_options(Script& script, const AlterTable& change);

void fill_column(Script& script, const Table& table, const FillColumn& change);

/// Adds the statements that guard, convert, rename and fill a column's values. Returns the clauses that the
/// final ALTER needs: a guard stands until the very statement that converts, so that no row can slip in
/// between. A column that a backfill reads gets its new type here.
std::vector<std::string> prepare_column(Script& script, const Schema& schema, const AlterColumn& change,
                                        bool is_read);

}  // namespace varve::mysql
