#include "diff/mismatch.hpp"

#include <gtest/gtest.h>

#include "engine/rules/impact.hpp"
#include "tables.hpp"

namespace varve::testing {
namespace {

/// What stops a file that was generated against `history` from running on `live`.
Lines objections(Dialect dialect, const Change& change, const Table& history, const Schema& live) {
  Header header{.changes = {change}, .expectations = Expectations()};
  for (const AffectedPart& each : parts_affected(dialect, header.changes, schema_of({history}), {}))
    header.expectations->push_back(each.part);
  Lines subjects;
  for (const Mismatch& each : mismatches(dialect, header, live)) subjects.push_back(each.subject());
  return subjects;
}

TEST(Mismatch, StopsTheConversionOfAColumnOfAnotherType) {
  const AlterColumn widen{"t", string_of("s", 10), string_of("s", 20)};
  const auto on = [&](const std::vector<Column>& live) {
    return objections(Dialect::postgres, widen, table("t", {widen.before}), schema_of({table("t", live)}));
  };
  EXPECT_EQ(on({string_of("s", 30)}), Lines{"t.s"});
  EXPECT_EQ(on({widen.before, number("more")}), Lines());
  EXPECT_EQ(on({widen.after}), Lines());
}

TEST(Mismatch, MindsADefaultOnlyWhereTheEngineWouldReplaceIt) {
  const AlterColumn widen{"t", string_of("s", 10), string_of("s", 20)};
  Column live = widen.before;
  live.default_sql = "'x'";
  const auto on = [&](Dialect dialect) {
    return objections(dialect, widen, table("t", {widen.before}), schema_of({table("t", {live})}));
  };
  EXPECT_EQ(on(Dialect::postgres), Lines());
  EXPECT_EQ(on(Dialect::mysql), Lines{"t.s"});
}

TEST(Mismatch, FindsWhatWouldGoOrBreakWithADroppedColumn) {
  const Table history = table("t", {number("a"), number("b")});
  Schema live = schema_of({history});
  live.tables.at("t").indexes = {{.name = "by_a", .parts = {{"a"}}}, {.name = "by_b", .parts = {{"b"}}}};
  live.objects = {{.name = "of_a", .definition = "CREATE VIEW of_a AS SELECT a FROM t"},
                  {.name = "of_b", .definition = "CREATE VIEW of_b AS SELECT b FROM t"}};
  EXPECT_EQ(objections(Dialect::mysql, DropColumn{"t", number("a")}, history, live),
            (Lines{"t.by_a", "of_a"}));
}

}  // namespace
}  // namespace varve::testing
