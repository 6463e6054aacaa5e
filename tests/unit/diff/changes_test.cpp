#include <gtest/gtest.h>

#include "base/diagnostic.hpp"
#include "diff/changes_between.hpp"
#include "diff/labels.hpp"
#include "diff/schedule.hpp"
#include "diff/soundness.hpp"
#include "diff/value_moves.hpp"
#include "tables.hpp"

namespace varve::testing {
namespace {

Lines labels(Dialect dialect, const Schema& from, const Schema& to, const Lines& order = {}) {
  Lines result;
  for (const Changes& file : schedule(dialect, changes_between(dialect, from, to, {}), from, order, false))
    result.push_back(label_for(file));
  return result;
}

Schema after(Schema schema, const Changes& changes) {
  for (const Change& change : changes) apply(change, schema);
  return schema;
}

TEST(Changes, LeadFromEachSchemaToEachOtherAndBack) {
  Table indexed = table("a", {number("n"), string_of("s", 9)});
  indexed.indexes = {{.name = "by_n", .parts = {{"n"}}, .unique = true}};
  indexed.checks = {{"positive", "n > 0"}};
  const std::vector<Schema> schemas{{},
                                    schema_of({table("a")}),
                                    schema_of({indexed}),
                                    schema_of({table("a", {string_of("n", 5)}), table("b", {}, {"a"})}),
                                    schema_of({table("a", {}, {"b"}), table("b", {}, {"a"})})};
  for (const Dialect dialect : kDialects) {
    for (const Schema& from : schemas) {
      for (const Schema& to : schemas) {
        const Likeness like{dialect, Strictness::exact};
        const Changes changes = changes_between(dialect, from, to, {});
        EXPECT_EQ(changes.empty(), from == to);
        EXPECT_EQ(lines(differences(after(from, changes), to, like)), Lines());
        EXPECT_EQ(lines(differences(after(to, inverse(changes)), from, like)), Lines());
      }
    }
  }
}

TEST(Changes, RenameOnlyWhatAHintNames) {
  const Schema from = schema_of({table("t", {number("old")})});
  const Schema to = schema_of({table("t", {number("new")})});
  EXPECT_EQ(changes_between(Dialect::postgres, from, to, {}),
            (Changes{AddColumn{"t", number("new")}, DropColumn{"t", number("old")}}));
  const Hints hints{.columns = {{{"t", "new"}, {.renamed_from = "old"}}}};
  EXPECT_EQ(changes_between(Dialect::postgres, from, to, hints), (Changes{RenameColumn{"t", "old", "new"}}));
}

TEST(Schedule, CreatesParentsFirstAndDropsThemLast) {
  const Schema family = schema_of({table("child", {}, {"parent"}), table("parent")});
  EXPECT_EQ(labels(Dialect::postgres, {}, family, {"child", "parent"}),
            (Lines{"create-parent-table", "create-child-table"}));
  EXPECT_EQ(labels(Dialect::postgres, family, {}), (Lines{"drop-child-table", "drop-parent-table"}));
}

TEST(Schedule, ClosesACycleLaterUnlessThatCostsARebuild) {
  const Schema cycle = schema_of({table("a", {}, {"b"}), table("b", {}, {"a"})});
  EXPECT_EQ(labels(Dialect::postgres, {}, cycle),
            (Lines{"create-b-table", "create-a-table", "alter-b-add-key-a_id"}));
  EXPECT_EQ(labels(Dialect::sqlite, {}, cycle), (Lines{"create-b-table", "create-a-table"}));
}

TEST(Soundness, ReportsOnlyTheFlawsThatAreNew) {
  const Schema orphan = schema_of({table("child", {}, {"parent"})});
  const std::vector<Diagnostic> flaws =
      new_flaws(Dialect::postgres, {}, orphan, {{"child", {"Child.ts", 3}}});
  ASSERT_EQ(flaws.size(), 1);
  EXPECT_EQ(flaws.front().code, "missing-parent");
  EXPECT_EQ(flaws.front().location, (Location{.file = "Child.ts", .line = 3}));
  EXPECT_TRUE(new_flaws(Dialect::postgres, orphan, orphan, {}).empty());
}

TEST(ValueMoves, AreDueOnceAndNeverInACircle) {
  using Moves = std::map<std::string, std::string>;
  const auto values = [](Lines list) {
    return ColumnType{.kind = TypeKind::enumeration, .values = std::move(list)};
  };
  const ColumnHint shift{.renamed_values = {{"s", "m"}, {"m", "l"}}};
  EXPECT_EQ(due_moves("t.size", values({"s", "m"}), values({"m", "l"}), shift), shift.renamed_values);
  const ColumnHint spent{.renamed_values = {{"s", "small"}}};
  EXPECT_EQ(due_moves("t.size", values({"small"}), values({"small", "large"}), spent), Moves());
  EXPECT_THROW(refuse_circular_moves("t.size", {.renamed_values = {{"a", "b"}, {"b", "a"}}}), Error);
}

}  // namespace
}  // namespace varve::testing
