#include "source/sql/load_order.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sql/effects.hpp"

namespace varve {
namespace {

struct Outcome {
  std::size_t attempts = 0;
  std::size_t tables = 0;
  std::vector<Diagnostic> errors;
};

/// On an engine that refuses a key to a table which is not there yet.
Outcome load(const std::string& sql) {
  LoadOrder order(Dialect::postgres, read_sql(Dialect::postgres, {{"schema.sql", sql}}).definitions);
  std::set<std::string> made;
  Outcome outcome;
  while (const SchemaStatement* statement = order.next()) {
    ++outcome.attempts;
    const Effects effects = effects_of(Dialect::postgres, statement->sql);
    if (std::ranges::all_of(effects.references,
                            [&](const std::string& table) { return made.contains(table); })) {
      made.insert(effects.table);
      order.succeeded();
    } else {
      order.failed({.message = statement->sql});
    }
  }
  outcome.tables = made.size();
  outcome.errors = order.errors();
  return outcome;
}

std::string chain(int length, const std::string& end) {
  std::string sql;
  for (int i = 0; i < length; ++i)
    sql += fmt::format("CREATE TABLE t{} (id int REFERENCES t{});\n", i, i + 1);
  return sql + fmt::format("CREATE TABLE t{} (id int {});\n", length, end);
}

TEST(LoadOrder, TriesEachStatementTwiceInTheWorstOrder) {
  const Outcome outcome = load(chain(1000, ""));
  EXPECT_EQ(outcome.tables, 1001U);
  EXPECT_EQ(outcome.attempts, 2001U);
}

TEST(LoadOrder, AddsTheKeysOfACycleLater) {
  const Outcome outcome = load(chain(1000, "REFERENCES t0"));
  EXPECT_EQ(outcome.tables, 1001U);
  EXPECT_EQ(outcome.attempts, 3003U);
  EXPECT_TRUE(outcome.errors.empty());
}

TEST(LoadOrder, ReportsOnlyTheCause) {
  const Outcome outcome = load(chain(50, "REFERENCES nowhere"));
  ASSERT_EQ(outcome.errors.size(), 1U);
  EXPECT_EQ(outcome.errors.front().message, "ALTER TABLE t50 ADD FOREIGN KEY (id) REFERENCES nowhere");
}

}  // namespace
}  // namespace varve
