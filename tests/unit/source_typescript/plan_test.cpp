#include <gtest/gtest.h>

#include "fixture.hpp"
#include "source/typescript/assemble.hpp"
#include "source/typescript/model_set.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/read_models.hpp"

namespace varve {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// Such as `owner_id bigint! >users.id cascade`, where `!` is NOT NULL and `*` the primary key.
std::string brief(const PlanColumn& column) {
  std::string text = column.name + " " + std::string(name_of(column.type));
  if (column.max_length) text += "(" + std::to_string(*column.max_length) + ")";
  if (!column.enum_values.empty()) text += "(" + join(column.enum_values, "|") + ")";
  if (!column.is_nullable) text += column.is_primary_key ? "*" : "!";
  if (column.has_default) text += " =" + column.default_value.value_or(Literal{}).value;
  if (const auto& key = column.references)
    text += " >" + key->table + "." + key->column + " " + key->on_delete;
  return std::string(trim(text));
}

std::string brief_table(const PlanTable& table) {
  std::string text = table.name + ": " + join(table.columns, ", ", brief);
  for (const Index& index : table.indexes) {
    text += (index.unique ? "; unique " : "; index ") + index.name + " " +
            join(index.parts, "+", [](const IndexPart& part) { return part.column + part.expression; });
  }
  return text;
}

Files fleet(const std::string& boat_keys) {
  return {{"app/Models/Boat.ts", model("Boat", boat_keys)},
          {"app/Models/Ferry.ts", model("Ferry", "")},
          {"app/Models/Port.ts", model("Port",
                                       "primaryKey: 'code', attributes: { code: { type: 'string', "
                                       "validation: { rule: schema.string().max(5) } } }")}};
}

std::string rule(const std::string& chain) { return "a: { validation: { rule: schema." + chain + " } }"; }

TEST(Names, KeepStacksQuirks) {
  for (const auto& [name, expected] : Cases{{"shelfCode", "shelf_code"},
                                            {"PDFLink", "pdf_link"},
                                            {"line2Text", "line2_text"},
                                            {"x509cert", "x509cert"}}) {
    EXPECT_EQ(models::snake(name), expected);
  }
  for (const auto& [name, expected] : Cases{{"TideChart", "tide_charts"},
                                            {"Ferry", "ferries"},
                                            {"Quay", "quays"},
                                            {"Box", "boxes"},
                                            {"APIKey", "a_p_i_keys"}}) {
    EXPECT_EQ(models::default_table(name), expected);
  }
  EXPECT_EQ(models::pascal("tide_chart_2"), "TideChart_2");
}

TEST(FileRules, OrderByCollationAndReplaceNamesakes) {
  EXPECT_EQ(join(in_reading_order({{"a/OrderItem.ts", "a/x/Order.ts", "a/OAuth.ts", "a/oa.ts"},
                                   {"f/Order.ts", "f/Order2.ts", "f/Oa.ts", "f/Order_.ts"}}),
                 " "),
            "a/oa.ts f/Oa.ts a/OAuth.ts f/Order_.ts a/x/Order.ts f/Order2.ts a/OrderItem.ts");
  for (const char* name : {"a.d.ts", ".a.ts", "_a.ts", "index.ts", "a.js"})
    EXPECT_FALSE(is_model_file_name(name));
}

TEST(Plan, TypesAttributes) {
  for (const auto& [attribute, expected] : Cases{
           {rule("string().required().max(767).max(3)"), "a string(767)!"},
           {rule("string().max(768).required().optional()"), "a text"},
           {rule("string().max('x').max(4).length(2)"), "a string(4)"},
           {rule("number().max(new Date().getFullYear())"), "a integer"},
           {rule("double()"), "a float"},
           {rule("timestamp()"), "a datetime"},
           {rule("enum(['b', 1, 'b'])"), "a enum(b|1|b)"},
           {rule("smallint().max(9)"), "a string(9)"},
           {rule("time().max(999)"), "a string"},
           {rule("password().max(9)"), "a string"},
           {rule("object()"), "a string!"},
           {rule("file().required()"), "a string"},
           {"a: { type: ' Timestamp  with-time zone' }", "a timestamptz"},
           {"a: { type: 'number' }", "a decimal"},
           {"a: { type: 'string', validation: { rule: schema.enum(['x']) } }", "a string"},
           {"a: { nullable: true, required: true }", "a string"},
           {"a: { required: false, validation: { rule: schema.text().required() } }", "a text"},
           {"seenAt: {}", "seen_at datetime"},
           {"hasMast: { default: 1 }", "has_mast boolean =1"},
           {"a: { default: 1.5 }", "a float =1.5"},
           {"a: { default: null }", "a string ="},
       }) {
    EXPECT_EQ(brief(plan_of(fleet("attributes: { " + attribute + " }")).plan.tables[0].columns.at(1)),
              expected);
  }
}

TEST(Plan, BuildsTables) {
  const std::string stamps = "created_at datetime! =UTC_TIMESTAMP, updated_at datetime";
  for (const auto& [keys, expected] : Cases{
           {"attributes: { ferryId: {}, portId: {}, shipId: {} }",
            "id bigint*, ferry_id bigint >ferries.id, port_id string(5) >ports.code, ship_id bigint"},
           {"belongsTo: { x: { model: 'Port', foreignKey: 'home_id', onDelete: 'cascade' }, y: 'Ship' }, "
            "attributes: { ferryId: {} }",
            "id bigint*, ferry_id bigint, home_id string(5) >ports.code cascade, ship_id bigint"},
           {"attributes: { ferryId: {}, ferryType: {}, portId: { foreignKey: false } }",
            "id bigint*, ferry_id bigint, ferry_type string, port_id bigint"},
           {"attributes: { aId: { foreignKey: { table: 'docks', nullable: false } } }",
            "id bigint*, a_id bigint! >docks.id"},
           {"traits: { useUuid: true, softDeletable: {}, useTimestamps: true }, indexes: [{ name: 'i', "
            "columns: ['createdAt'] }]",
            "id bigint*, " + stamps +
                ", deleted_at datetime, uuid string; index i created_at; unique boats_uuid_unique uuid"},
           {"traits: { useTimestamps: false, timestampable: true }, attributes: { a: {}, id: { unique: true "
            "} }",
            "a string, id bigint*"},
           {"primaryKey: ['seatNo', 'ferry_id'], belongsTo: ['Ferry'], attributes: { seatNo: {} }",
            "seat_no string*, ferry_id bigint* >ferries.id"},
       }) {
    EXPECT_EQ(brief_table(plan_of(fleet(keys)).plan.tables[0]), "boats: " + expected);
  }
}

TEST(Plan, AddsTraitTablesThenPivots) {
  const Plan plan =
      plan_of(fleet("traits: { categorizable: true, taggable: true, likeable: true }, belongsToMany: {"
                    "a: 'Port', b: { model: 'Port', through: 'X', pivot: { timestamps: true } },"
                    "c: { model: 'Sailor', pivot: { columns: { role: { default: 'deck' } } } } }"))
          .plan;
  EXPECT_EQ(join(plan.tables, " ", [](const PlanTable& table) { return table.name; }),
            "boats ferries ports boats_likes taggables taggable_models categorizables categorizable_models "
            "boat_sailor");
  EXPECT_EQ(brief_table(plan.tables.back()),
            "boat_sailor: id bigint*, boat_id bigint! >boats.id, sailor_id bigint! >sailors.id, role string! "
            "=deck; "
            "unique boat_sailor_boat_id_sailor_id_unique boat_id+sailor_id");
}

TEST(Plan, ReadsVarvesOwnKeys) {
  const Files files = fleet(R"(renamedFrom: 'ships',
    checks: [{ name: 'c', expression: { sqlite: 'a', postgres: 'b' } }],
    indexes: [{ name: 'i', columns: [{ expression: 'lower(kind)' }], where: 'fee > 0' }],
    attributes: {
      fee: { type: 'decimal', precision: 12, scale: 4, renamedFrom: 'oldFee', backfill: '0' },
      kind: { renamedValues: { x: 'y' }, validation: { rule: schema.enum(['y']) } },
    })");
  const PlanTable table = plan_of(files, Dialect::postgres).plan.tables[0];
  EXPECT_EQ(table.renamed_from, "ships");
  EXPECT_EQ(table.checks.at(0), (Check{"c", "b"}));
  EXPECT_EQ(table.indexes.at(0), (Index{"i", {{.expression = "lower(kind)"}}, false, "fee > 0"}));
  EXPECT_EQ(table.columns.at(1), (PlanColumn{.name = "fee",
                                             .type = TypeKind::decimal,
                                             .precision = 12,
                                             .scale = 4,
                                             .renamed_from = "old_fee",
                                             .backfill = "0"}));
  EXPECT_EQ(table.columns.at(2).renamed_values.at("x"), "y");
  EXPECT_THROW(plan_of(files, Dialect::mysql), Error);
}

TEST(Plan, RefusesWhatCannotWorkAndWarnsOfWhatIsIgnored) {
  const auto attributes = [](const std::string& text) { return "attributes: { " + text + " }"; };
  for (const auto& [keys, expected] : Cases{
           {attributes(rule("uuid()") + ", b: { default: f() }"), "unknown-validator not-static"},
           {attributes(rule("bigint().integer()")), "unknown-method"},
           {attributes(rule("enum({})")), "wrong-value"},
           {attributes("a: schema.string()"), "wrong-value"},
           {attributes("aB: {}, a_b: {}"), "duplicate-column"},
           {attributes("a: { type: 'decimal', scale: 11 }"), "wrong-value"},
           {attributes("a: { renamedValues: { x: 'y' } }"), "unknown-enum-value"},
           {"attributes: f(), indexes: [{ name: 'i', columns: ['a'] }]", "not-static"},
           {"indexes: [{ name: 'i', columns: ['a'] }, { columns: ['id'] }]", "unknown-column missing-key"},
           {"primaryKey: ['a', 'b']", "unknown-column"},
           {"table: 'ports'", "duplicate-table"},
           {"name: 'Port', table: 'x'", "duplicate-model"},
           {"name: undefined", "unnamed-model"},
           {"belongsTo: [{ model: 'Port', onDelete: 'drop' }]", "unknown-action"},
           {"belongsToMany: { a: { model: 'Ferry', pivot: { timestamps: true } } }", "pivot-target"},
           {"belongsToMany: { a: { model: 'Boat', pivot: { timestamps: true } } }", "duplicate-column"},
           {attributes("a: { maxLength: 5, nulable: true, type: 'uuid', default: [] }"),
            "ignored-key? ignored-key? unknown-type? ignored-default?"},
           {attributes("a: { default: 'x', validation: { rule: schema.enum(['y']) } }"),
            "default-not-in-enum?"},
           {attributes("home: { foreignKey: { table: 'ports' } }"), "ignored-relation?"},
           {"belongsTo: 'Port', autoIncrement: false", "ignored-relation? ignored-key?"},
           {"belongsTo: ['Prot']", "unknown-model?"},
           {"belongsTo: [{ model: 'Port', foreignKey: 'homeId' }], " + attributes("homeId: {}"),
            "twin-column?"},
           {"hooks: f(), hasMany: g(), " + attributes("a: { factory: h(), validation: { message: i() } }"),
            ""},
       }) {
    EXPECT_EQ(codes_of(fleet(keys)), expected) << keys;
  }
}

TEST(Plan, NeverTakesAModelForAbsent) {
  for (const auto& [text, expected] : Cases{
           {"", "no-model"},
           {"import { defineModel } from '@stacksjs/orm'", "no-model"},
           {"export const Boat = defineModel({ name: 'Boat' })", "no-model"},
           {"export default defineModel({ name: 'Boat', attributes: {", "model-syntax"},
           {"export default wrap({ name: 'Boat' })", "not-static"},
           {"// export default defineModel({ name: 'Boat' })", "no-model?"},
           {"export const SHARED = 1", ""},
       }) {
    EXPECT_EQ(codes_of({{"app/Models/Boat.ts", text}}), expected) << text;
  }
  EXPECT_EQ(codes_of({{"app/Models/a/Boat.ts", model("A", "")}, {"app/Models/b/Boat.ts", model("B", "")}}),
            "duplicate-file-name");
}

TEST(Plan, RefusesAMethodOnASharedValidator) {
  const auto codes = [](const std::string& prelude, const std::string& use) {
    return codes_of(
        {{"app/Models/Boat.ts",
          prelude + "\n" + model("Boat", "attributes: { a: { validation: { rule: " + use + " } } }")}});
  };
  EXPECT_EQ(codes("const r = schema.string()", "r"), "");
  EXPECT_EQ(codes("const r = schema.string()", "r.max(3)"), "modified-constant");
  EXPECT_EQ(codes("const r = { s: schema.string() }", "r.s.max(3)"), "shared-validator");
  EXPECT_EQ(codes("const r = { s: schema.string() }, f = () => r.s", "f().max(3)"), "shared-validator");
  EXPECT_EQ(codes("const r = schema.string()\nr.max(3).required()", "r"), "modified-constant");
  EXPECT_EQ(codes("const r = schema.string(), short = r.max(3)", "r"), "modified-constant");
  EXPECT_EQ(codes("const need = r => r.required()", "need(schema.string()).max(3)"), "");
  EXPECT_EQ(codes("import { v } from '@stacksjs/ts-validation'", "v.string().sometimes()"), "unknown-method");
}

TEST(Facts, SurviveMistakes) {
  const Files files =
      fleet("traits: { useUuid: true, likeable: true }, belongsTo: ['Port'], attributes: { a: f() }");
  const std::vector<ModelFacts> facts =
      read_facts(reader_of(files), {"app/Models/Boat.ts", "app/Models/Gone.ts"}, Dialect::sqlite).facts;
  EXPECT_EQ(facts, (std::vector<ModelFacts>{{"app/Models/Boat.ts",
                                             "Boat",
                                             "boats",
                                             true,
                                             Likes{"boats_likes", "boat_id"},
                                             {"id", "a", "port_id", "uuid"}}}));
}

TEST(Codec, KeepsModelsWholeAndRejectsPartsOfThem) {
  const Files files = fleet("belongsTo: ['Port', 'Prot'], traits: { likeable: true, useTimestamps: true }");
  const std::vector<std::string> paths{"app/Models/Boat.ts", "app/Models/Ferry.ts", "app/Models/Port.ts"};
  const ReadSource read = reader_of(files);
  const std::string bytes = models::encode(models::evaluate_models(read, paths, Dialect::sqlite).models);
  const models::ModelSet again = models::evaluate_models(read, paths, Dialect::sqlite, models::decode(bytes));
  EXPECT_EQ(again.evaluated, 0);
  const PlanReading cached = models::assemble(again.models, Dialect::sqlite, read);
  EXPECT_EQ(cached.plan, plan_of(files).plan);
  EXPECT_EQ(cached.warnings, plan_of(files).warnings);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_TRUE(models::decode(bytes.substr(0, size)).empty());
}

}  // namespace
}  // namespace varve
