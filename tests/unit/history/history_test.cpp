#include "history/history.hpp"

#include <gtest/gtest.h>

#include <type_traits>

#include "history/checksums.hpp"
#include "history/header.hpp"
#include "history/ordinals.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

std::string next_after(std::initializer_list<const char*> names, const char* label = "x") {
  History history;
  for (const char* name : names) history.add({.name = name});
  return Numbering(history.application, history.archived).next(label);
}

static_assert(!std::is_constructible_v<Numbering, std::vector<PackageFile>&, std::vector<PackageFile>&>,
              "nothing that numbers files may see the band");

TEST(Band, IsTenDigitsFromNineBillion) {
  EXPECT_TRUE(in_band("9000000000-logs__a.sql"));
  EXPECT_TRUE(in_band("9999999999-a.sql"));
  for (const char* name :
       {"8999999999-a.sql", "9000000000000-a.sql", "1785502251845-a.sql", "9-a.sql", "stray.sql"}) {
    EXPECT_FALSE(in_band(name)) << name;
  }
}

TEST(Numbering, FollowsTheLastApplicationFileInByteOrder) {
  EXPECT_EQ(next_after({}), "0000000001-x.sql");
  EXPECT_EQ(next_after({"0000000009-a.sql", "9000000007-logs__a.sql", "stray.sql"}), "0000000010-x.sql");
  EXPECT_EQ(next_after({"0000000170-a.sql", "1785502251833-b.sql"}), "1785502251834-x.sql");
  EXPECT_EQ(next_after({"1785502251833-a.sql", "1790000000-b.sql"}), "1790000001-x.sql");
}

TEST(Numbering, RefusesToEnterTheBand) {
  EXPECT_THROW(next_after({"8999999999-last.sql"}), Error);
  EXPECT_THROW(next_after({"8999999999999-last.sql"}), Error);
}

TEST(Numbering, KeepsALabelInsideTheFolder) {
  EXPECT_EQ(next_after({}, "create-../a b-table"), "0000000001-create-___a_b-table.sql");
  EXPECT_EQ(next_after({}, "alter-tables-columns"), "0000000001-change-tables-columns.sql");
}

TEST(Names, AreShortenedAsStacksDoes) {
  EXPECT_EQ(index_name("crossings", "by_departure_harbour_and_arrival_harbour_and_sailing_date"),
            "crossings_by_departure_harbour_and_arrival_harbour_and__1jc6ikg");
}

TEST(Header, ReadsBackEveryKindOfChange) {
  const Column plain{.name = "to", .type = {.kind = TypeKind::decimal, .size = 10, .scale = 2}};
  const Column odd{.name = "a.b\n\"c",
                   .type = {.kind = TypeKind::enumeration, .values = {"", "it's", "é"}, .name = "t"},
                   .nullable = false,
                   .default_sql = "'x\n'",
                   .extra = "COMMENT 'y'"};
  Column widened = odd;
  widened.type.values.emplace_back("z");
  const Index index{.name = "i",
                    .parts = {{.column = "a", .prefix = 9}, {.expression = "lower(b)"}},
                    .unique = true,
                    .where = "a > 1"};
  const ForeignKey key{.columns = {"a"}, .target = "p", .target_columns = {"id"}, .on_delete = "SET NULL"};
  const PrimaryKey primary{"pk", {"a", "b"}};
  const Check check{"c", "a <> ')'"};
  const Header header{
      .author = Author::varve,
      .changes = {CreateTable{{.name = "t", .columns = {{.name = "id"}}}},
                  DropTable{{"t", {plain, odd}, primary, {index}, {key}, {check}, "STRICT"}},
                  RenameTable{"a", "b"},
                  AddColumn{"t", odd, "1"},
                  DropColumn{"t", plain},
                  RenameColumn{"t", "a", "b"},
                  AlterColumn{"t", odd, widened, "2", {{"it's", "z"}}},
                  AddPrimaryKey{"t", primary},
                  DropPrimaryKey{"t", primary},
                  AddIndex{"t", index},
                  DropIndex{"t", index},
                  AddForeignKey{"t", key},
                  DropForeignKey{"t", key},
                  AddCheck{"t", check},
                  DropCheck{"t", check},
                  RenameMember{"t", RenameMember::Kind::foreign_key, "a", "b"},
                  AlterTable{
                      "t", {"", {}}, {"WITH (a=1)", {{"p"}, "\"p\"", "DEFAULT", {"a"}, {{"t_i", "i"}}}}},
                  FillColumn{"t", {.name = "a"}, "b + 1", "c"},
                  CarryRows{"t", {"a", "b"}, CarryRows::Way::back},
                  ChangeObject{Object{ObjectKind::trigger, "g", "t", "CREATE TRIGGER g", "TRIGGER g ON t"},
                               Object{ObjectKind::materialized_view, "v", "", "CREATE\nVIEW", "VIEW v"}}},
      .hazards = {{HazardKind::data_loss, "t.a", "it goes"}},
      .rebuilds = {{"t", {"a"}, {"i"}}}};
  ASSERT_EQ(header.changes.size(), std::variant_size_v<Change>);
  EXPECT_TRUE(parse_header(to_text(header) + "\nSELECT 1;", "f.sql") == header) << to_text(header);

  Header second{
      .author = Author::varve,
      .rebuilds = {{"t"}},
      .expectations = Expectations(),
      .declared_enums = {"a b"},
      .retired = {{"t", ObjectKind::column, "comment on", "a"}, {.kind = ObjectKind::view, .name = "v"}}};
  EXPECT_TRUE(parse_header(to_text(second), "f.sql") == second) << to_text(second);
  second.expectations = {{Impact::retype, "t", odd},
                         {Impact::drop, "t", primary},
                         {Impact::drop, "t", index},
                         {Impact::lose, "t", key},
                         {Impact::lose, "u", check},
                         {Impact::remake, "u", TableOptions{"STRICT"}},
                         {Impact::remake, "u", Object{ObjectKind::trigger, "g", "u", "CREATE\nTRIGGER"}},
                         {Impact::affect, "", Object{ObjectKind::materialized_view, "v", "", "CREATE"}}};
  EXPECT_TRUE(parse_header(to_text(second), "f.sql") == second) << to_text(second);
  EXPECT_THROW(parse_header("-- varve:generated\n-- format: 2\n-- expect: to paint ()\n", "f.sql"), Error);
  EXPECT_THROW(parse_header("-- varve:generated\n-- change: add colour t.a\n", "f.sql"), Error);
}

TEST(Checksums, NameTheLineThatIsDamaged) {
  try {
    parse_checksums("varve.sum version 1\na.sql sha256:short\n", "varve.sum");
    FAIL() << "accepted";
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("varve.sum:2:1: error[bad-checksums]"))
        << error.what();
  }
}

}  // namespace
}  // namespace varve
