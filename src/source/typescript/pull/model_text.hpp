#pragma once

#include <set>
#include <string>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Why no model can stand for this table. Empty when one can.
std::string why_no_model(const Table& table);

/// A name for the table's model and its file. It is added to `taken`, which is in lower case.
std::string name_model(const std::string& table, std::set<std::string>& taken);

/// The default export of a model that says as much of the table as models can.
std::string model_text(Dialect dialect, const std::string& name, const Table& table);

}  // namespace varve
