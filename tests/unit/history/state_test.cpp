#include "history/state.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "history/schema_record.hpp"

namespace varve {
namespace {

using Kind = Difference::Kind;
using Part = Difference::Part;

RecordedSchema with_every_field() {
  RecordedSchema recorded;
  recorded.add({.name = "z \"quoted\"\n",
                .columns = {{.name = "a",
                             .type = {TypeKind::enumeration, 0, 0, {"x", ""}, "z_a_type"},
                             .nullable = false,
                             .default_sql = "'x'"},
                            {.name = "b",
                             .type = {TypeKind::other, 12, 4, {}, "money"},
                             .auto_increment = true,
                             .collation = "C",
                             .generated = "a + 1",
                             .stored = true,
                             .invisible = true,
                             .sequence = "s",
                             .extra = "COMMENT 'é'"}},
                .primary_key = {.name = "pk", .columns = {"b", "a"}},
                .indexes = {{.name = "i",
                             .parts = {{.column = "a", .prefix = 9, .extra = "DESC"}, {.expression = "-b"}},
                             .unique = true,
                             .where = "b > 0",
                             .constraint = true,
                             .valid = false,
                             .method = "gin",
                             .extra = "INCLUDE (b)"}},
                .foreign_keys = {{.name = "k",
                                  .columns = {"b"},
                                  .target = "a",
                                  .target_columns = {"id"},
                                  .on_delete = "CASCADE",
                                  .on_update = "SET NULL",
                                  .extra = "DEFERRABLE"}},
                .checks = {{.name = "c", .expression = "b <> 1"}},
                .options = "STRICT"});
  recorded.add({.name = "a"});
  return recorded;
}

TEST(State, KeepsAllThatItIsGiven) {
  const RecordedSchema recorded = with_every_field();
  const State state{
      .dialect = Dialect::mysql,
      .last_file = "1-a.sql",
      .adopted = {{"t",
                   {{Kind::differs, Part::column, "t", "a.b", "type"}, {Kind::missing, Part::table, "t"}}}},
      .regenerations = {{{"old"}, {"new"}}}};
  const std::string text = to_text(state, schema_json(recorded.schema, recorded.order));
  // A formatter may lay the file out in another way.
  for (const std::string& layout : {text, replace_all(text, "\n", "")}) {
    EXPECT_EQ(parse_recorded_schema(layout, "f"), recorded);
    EXPECT_EQ(to_text(parse_state(layout, "f"), schema_json(recorded.schema, recorded.order)), text);
    EXPECT_EQ(parse_state(layout, "f").adopted, state.adopted);
  }
  EXPECT_EQ(parse_recorded_schema(to_text(state, ""), "f"), std::nullopt);
}

TEST(State, ReadsTheSentencesOfVersion1) {
  const State state = parse_state(R"({"version": 1, "dialect": "sqlite", "adopted": {"t.x": [
      "table t.x is missing", "column t.x.a b differs in auto-increment", "primary key of t.x differs in columns",
      "foreign key t.x.a+b is missing", "check t.x.a <> ' differs in ' differs in definition"]}})",
                                  "f");
  EXPECT_EQ(state.adopted.at("t.x"),
            (std::set<Difference>{{Kind::missing, Part::table, "t.x"},
                                  {Kind::differs, Part::column, "t.x", "a b", "auto-increment"},
                                  {Kind::differs, Part::primary_key, "t.x", "", "columns"},
                                  {Kind::missing, Part::foreign_key, "t.x", "a+b"},
                                  {Kind::differs, Part::check, "t.x", "a <> ' differs in '", "definition"}}));
  EXPECT_THROW(parse_state(R"({"version": 1, "dialect": "sqlite", "adopted": {"t": ["all is well"]}})", "f"),
               Error);
}

}  // namespace
}  // namespace varve
