#include "engine/common/rolling_rules.hpp"

#include <fmt/core.h>

#include "schema/physical_names.hpp"

namespace varve {

bool Twin::is_spare() const { return column.name.starts_with(kSparePrefix); }

std::string RollingRules::is_set(const Column& column, const std::string& value) const {
  return column.default_sql.empty() ? value + " IS NOT NULL"
                                    : differs(column.type, value, default_value(column));
}

std::string misfit_message(const AlterColumn& copy) {
  return fmt::format("the value of {} does not fit its twin {}", copy.before.name, copy.after.name);
}

}  // namespace varve
