#include "engine/common/rolling_rules.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "schema/physical_names.hpp"
#include "sql/quote.hpp"

namespace varve {

bool Twin::is_spare() const { return column.name.starts_with(kSparePrefix); }

std::string RollingRules::is_set(const Column& column, const std::string& value) const {
  return column.default_sql.empty() ? is_not_null(value) : differs(column.type, value, default_value(column));
}

std::string RollingRules::is_due(Dialect dialect, const Refill& fill, Event event) const {
  const auto is_written = [&](const Column& column) {
    const std::string name = quote_name(dialect, column.name);
    return event == Event::insert ? is_set(column, "NEW." + name)
                                  : differs(column.type, "NEW." + name, "OLD." + name);
  };
  std::vector<std::string> cases;
  if (!fill.column.nullable)
    cases.push_back(fmt::format("NOT ({})", is_not_null("NEW." + quote_name(dialect, fill.column.name))));
  if (!fill.leaving.empty())
    cases.push_back(
        fmt::format("NOT ({}) AND ({})", is_written(fill.column), join(fill.leaving, " OR ", is_written)));
  return join(cases, " OR ");
}

std::string misfit_message(const AlterColumn& copy) {
  return fmt::format("the value of {} does not fit its twin {}", copy.before.name, copy.after.name);
}

}  // namespace varve
