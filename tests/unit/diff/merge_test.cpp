#include "diff/merge.hpp"

#include <gtest/gtest.h>

#include "tables.hpp"

namespace varve::testing {
namespace {

/// What the history's table `t` should become, when its model goes from `before` to `wanted`.
Table merged(const Table& before, const Table& wanted, const Table& real, bool catch_up = false) {
  const Intent intent{Dialect::postgres, schema_of({before}), schema_of({wanted}), {}, catch_up};
  return merge(intent, schema_of({real}), intent.wanted).tables.at("t");
}

TEST(Merge, CarriesOnlyWhatChangedOverToTheHistory) {
  Column required = string_of("name", 10);
  required.nullable = false;
  Column both = string_of("name", 20);
  both.nullable = false;
  EXPECT_EQ(merged(table("t", {string_of("name", 10)}), table("t", {required}),
                   table("t", {string_of("name", 20)})),
            table("t", {both}));
}

TEST(Merge, DropsWhatWasDeclaredAndKeepsWhatNeverWas) {
  EXPECT_EQ(merged(table("t", {number("old")}), table("t"), table("t", {number("old"), number("by_hand")})),
            table("t", {number("by_hand")}));
}

TEST(Merge, RemovesAnOldDifferenceOnlyToCatchUp) {
  const Table model = table("t", {string_of("name", 30)});
  const Table real = table("t", {string_of("name", 20)});
  EXPECT_EQ(merged(model, model, real), real);
  EXPECT_EQ(merged(model, model, real, true), model);
}

TEST(Merge, GivesAnAdoptedTableOnlyWhatItLacks) {
  const Intent intent{.dialect = Dialect::postgres,
                      .wanted = schema_of({table("t", {string_of("name", 30), number("age")})})};
  EXPECT_EQ(merge(intent, schema_of({table("t", {string_of("name", 20)})}), intent.wanted).tables.at("t"),
            table("t", {string_of("name", 20), number("age")}));
}

TEST(Merge, KeepsTheDeferralOfAKeyThatIsMadeAgain) {
  const Table before = table("t", {}, {"p"});
  Table wanted = before;
  wanted.foreign_keys.front().on_delete = "CASCADE";
  Table real = before;
  real.foreign_keys.front().extra = "DEFERRABLE";
  const ForeignKey key = merged(before, wanted, real).foreign_keys.at(0);
  EXPECT_EQ(key.on_delete, "CASCADE");
  EXPECT_EQ(key.extra, "DEFERRABLE");
}

}  // namespace
}  // namespace varve::testing
