#include "audit/drift.hpp"

#include <fmt/core.h>

#include "apply/replay.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/compare.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

/// Passes on nothing that a replay reports, since the files ran long ago.
class SilentObserver final : public Observer {
 public:
  explicit SilentObserver(Observer& outer) : outer_(outer) {}
  bool cancelled() override { return outer_.cancelled(); }

 private:
  Observer& outer_;
};

/// A table's options, without those that MySQL takes from the defaults of the day on which it is made.
std::string stated_options(const Table& table) {
  std::vector<std::string_view> words = split(table.options, ' ');
  std::erase_if(words, [](std::string_view word) {
    return word.starts_with("ENGINE=") || word.starts_with("CHARSET=") || word.starts_with("COLLATE=");
  });
  return join(words, " ");
}

bool is_about_defaults(const Difference& difference, const Schema& live, const Schema& expected) {
  return difference.aspect == "options" && stated_options(live.tables.at(difference.table)) ==
                                               stated_options(expected.tables.at(difference.table));
}

/// An event's schedule starts from the clock, so two replays differ too.
bool is_incidental(const Difference& difference) {
  return difference.aspect == "definition" && difference.part == Difference::Part::object &&
         difference.name.starts_with("event ");
}

/// Empty for an aspect that is not worth spelling out.
std::string aspect_in(Dialect dialect, const Schema& schema, const Difference& difference) {
  if (difference.aspect == "options") return schema.tables.at(difference.table).options;
  if (difference.part != Difference::Part::column || difference.kind != Difference::Kind::differs) return {};
  const Column& column = *find_named(schema.tables.at(difference.table).columns, difference.name);
  if (difference.aspect == "nullability") return column.nullable ? "NULL" : "NOT NULL";
  if (difference.aspect == "default") return column.default_sql.empty() ? "none" : column.default_sql;
  if (difference.aspect != "type") return {};
  return column.type.values.empty() ? rules_of(dialect).type_sql(column.type)
                                    : "one of " + join(column.type.values, ", ");
}

std::string describe(Dialect dialect, const Difference& difference, const Schema& live,
                     const Schema& expected) {
  const std::string found = aspect_in(dialect, live, difference);
  if (found.empty()) return describe(difference);
  return fmt::format("{}: {} here, {} in history", describe(difference), found,
                     aspect_in(dialect, expected, difference));
}

}  // namespace

ExpectedSchema replay_applied(const Project& project, std::span<const Migration> applied,
                              std::span<const Migration> all) {
  const std::unique_ptr<Scratch> scratch = project.open_scratch();
  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  Connection& db = scratch->connection();
  SilentObserver observer(project.observer());

  conventions->before_history(db, all);
  ExpectedSchema expected{.framework_tables = db.table_names()};
  replay(db, applied, *conventions, observer);
  expected.history = db.introspect();
  conventions->after_history(db);
  expected.with_framework = project.profile().empty() ? expected.history : db.introspect();
  return expected;
}

Drift find_drift(Dialect dialect, const ExpectedSchema& expected, const Schema& live) {
  // The framework may or may not have been at work here, so only what is wrong either way counts.
  const Likeness like{dialect, Strictness::exact};
  const std::vector<Difference> from_history = differences(live, expected.history, like);
  Drift drift;
  for (const Difference& difference : differences(live, expected.with_framework, like)) {
    if (!contains(from_history, difference) || contains(expected.framework_tables, difference.table) ||
        is_incidental(difference)) {
      continue;
    }
    const bool is_extra =
        difference.kind == Difference::Kind::extra || is_about_defaults(difference, live, expected.history);
    (is_extra ? drift.extras : drift.differences)
        .push_back(describe(dialect, difference, live, expected.history));
  }
  return drift;
}

}  // namespace varve
