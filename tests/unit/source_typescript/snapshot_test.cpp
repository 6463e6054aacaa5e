#include <gtest/gtest.h>

#include "base/text.hpp"
#include "source/typescript/model_plan.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

const Plan kOneColumn{.tables = {{.name = "t", .columns = {{.name = "a"}}}}};

TEST(Snapshot, HasStacksHashOfThePlan) {
  // The SHA-256 of the plan as compact JSON with sorted keys, computed apart from this code.
  EXPECT_NE(to_snapshot(kOneColumn).find("74a8025c13f36cca8ed4465226177bbf87cd2b89701dab9ab0b12e9c95aabedd"),
            std::string::npos);
  EXPECT_EQ(parse_snapshot(to_snapshot(kOneColumn), "f"), kOneColumn);
  EXPECT_EQ(parse_snapshot(ModelPlan(kOneColumn).to_json(), "f"), kOneColumn);
}

TEST(Snapshot, IsVarvesOnlyWhileUndatedAndUnedited) {
  const std::string text = to_snapshot(kOneColumn);
  EXPECT_EQ(author_of_snapshot({"f", text + "\n"}), SnapshotAuthor::varve);
  EXPECT_EQ(author_of_snapshot({"f", replace_all(text, "1970", "2026")}), SnapshotAuthor::other);
  EXPECT_EQ(author_of_snapshot({"f", replace_all(text, R"("a")", R"("b")")}), SnapshotAuthor::other);
}

TEST(Snapshot, ClaimsNoChangeThatTheHistoryLacks) {
  const Plan earlier{
      .dialect = Dialect::postgres,
      .tables = {{.name = "t", .columns = {{.name = "widened", .max_length = 10}, {.name = "removed"}}},
                 {.name = "gone"}}};
  const Plan now{.dialect = Dialect::postgres,
                 .tables = {{.name = "t",
                             .columns = {{.name = "widened", .max_length = 20}, {.name = "added"}},
                             .indexes = {{.name = "i", .parts = {{.column = "added"}}}}},
                            {.name = "new"}}};
  const Desired generated = to_desired(earlier, {});
  const std::string previous = to_snapshot(earlier);
  EXPECT_EQ(ModelPlan(now).snapshot({generated.schema, generated.order}, {"f", previous}), previous);
}

}  // namespace
}  // namespace varve
