#pragma once

#include <vector>

#include "diagram/page.hpp"
#include "project/project.hpp"

namespace varve {

/// Every table that the models or the migrations know of, by name. It needs no database.
std::vector<DrawnTable> survey_tables(const Project& project, const Models& models);

}  // namespace varve
