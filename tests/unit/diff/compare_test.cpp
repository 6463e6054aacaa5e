#include "diff/compare.hpp"

#include <gtest/gtest.h>

#include "tables.hpp"

namespace varve::testing {
namespace {

constexpr Likeness kMeaning{Dialect::postgres, Strictness::meaning};

TEST(Compare, NamesEachAspectOfAColumn) {
  Column changed = string_of("name", 20);
  changed.nullable = false;
  changed.default_sql = "'x'";
  EXPECT_EQ(lines(differences(table("t", {changed, number("more")}),
                              table("t", {string_of("name", 10), number("age")}), kMeaning)),
            (Lines{"column t.name differs in type", "column t.name differs in nullability",
                   "column t.name differs in default", "column t.age is missing", "column t.more is extra"}));
}

TEST(Compare, PassesOverColumnOrderAndTheNameOfAnIndex) {
  Table ours = table("t", {number("a"), number("b")});
  Table theirs = table("t", {number("b"), number("a")});
  ours.indexes = {{.name = "one", .parts = {{"a"}}}};
  theirs.indexes = {{.name = "other", .parts = {{"a"}}}};
  EXPECT_EQ(lines(differences(ours, theirs, kMeaning)), Lines());
  theirs.indexes.front().unique = true;
  EXPECT_EQ(lines(differences(ours, theirs, kMeaning)),
            (Lines{"index t.other is missing", "index t.one is extra"}));
}

TEST(Compare, ReadsExpressionsOnlyWhenAskedForTheirMeaning) {
  Table ours = table("t", {number("a")});
  Table theirs = ours;
  ours.checks = {{"c", "a > 0"}};
  theirs.checks = {{"c", "(\"a\">0)"}};
  EXPECT_EQ(lines(differences(ours, theirs, kMeaning)), Lines());
  theirs.checks = {{"c", "a > 1"}};
  EXPECT_EQ(lines(differences(ours, theirs, kMeaning)), Lines{"check t.c differs in definition"});
  EXPECT_EQ(lines(differences(ours, theirs, {Dialect::postgres, Strictness::structure})), Lines());
}

TEST(Compare, CountsNoExtraAsAShortfall) {
  const Schema actual = schema_of({table("t", {number("more")}), table("other")});
  EXPECT_EQ(lines(shortfalls(actual, schema_of({table("t"), table("u")}), kMeaning)),
            Lines{"table u is missing"});
}

TEST(Compare, SeesObjects) {
  const auto view = [](const char* name, const char* sql) { return Object{.name = name, .definition = sql}; };
  const Schema actual{
      .objects = {view("changed", "SELECT 1"), view("added", "SELECT 1"), view("same", "SELECT 1")}};
  const Schema expected{
      .objects = {view("changed", "SELECT 2"), view("gone", "SELECT 1"), view("same", "select  1")}};
  EXPECT_EQ(lines(differences(actual, expected, kMeaning)),
            (Lines{"view changed differs in definition", "view gone is missing", "view added is extra"}));
}

}  // namespace
}  // namespace varve::testing
