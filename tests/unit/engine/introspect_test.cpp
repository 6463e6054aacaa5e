#include <gtest/gtest.h>

#include <cstdlib>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/scratch.hpp"
#include "split_statements.hpp"

namespace varve {
namespace {

using Texts = std::vector<std::string>;

/// A scratch database on each engine that the test run has.
class Introspection : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string variable = "VARVE_TEST_" + upper(GetParam()) + "_URL";
    const char* url = std::getenv(variable.c_str());
    if (GetParam() != "sqlite" && url == nullptr) GTEST_SKIP() << variable << " is not set";
    const std::string database = GetParam() == "postgres" ? "/postgres" : "/mysql";
    scratch_ = url == nullptr ? Scratch::embedded() : Scratch::beside(parse_url(url + database, variable));
  }

  Connection& db() { return scratch_->connection(); }

  Schema build(std::string_view sql) {
    for (const std::string& statement : split_statements(db().dialect(), sql)) db().execute(statement);
    return db().introspect();
  }

  /// Nothing is lost if the values alone build the same database.
  void expect_lossless(Schema schema) {
    // A serial column is built again as an identity.
    for (auto& [name, table] : schema.tables) {
      for (Column& column : table.columns) column.sequence.clear();
    }
    db().drop_everything();
    for (const Statement& statement : render_schema(db().dialect(), schema)) db().execute(statement.sql);
    const Schema copy = db().introspect();
    EXPECT_TRUE(copy.tables == schema.tables && copy.enums == schema.enums);
    EXPECT_EQ(copy.objects.size(), schema.objects.size());
    for (const Object& object : schema.objects)
      EXPECT_TRUE(contains(copy.objects, object)) << object.definition;
  }

 private:
  std::unique_ptr<Scratch> scratch_;
};

class Sqlite : public Introspection {};
class Postgres : public Introspection {};
class Mysql : public Introspection {};
INSTANTIATE_TEST_SUITE_P(On, Sqlite, testing::Values("sqlite"));
INSTANTIATE_TEST_SUITE_P(On, Postgres, testing::Values("postgres"));
INSTANTIATE_TEST_SUITE_P(On, Mysql, testing::Values("mariadb", "mysql"));

void expect_columns(const Table& table, const std::vector<Column>& columns) {
  ASSERT_EQ(table.columns.size(), columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& found = table.columns[i];
    EXPECT_TRUE(found == columns[i]) << found.name << ": " << name_of(found.type.kind) << " "
                                     << found.type.name << " default " << found.default_sql << " "
                                     << found.generated << found.extra;
  }
}

ColumnType other(std::string name) { return {.kind = TypeKind::other, .name = std::move(name)}; }
const ColumnType kInteger{.kind = TypeKind::integer};

std::string names(const Schema& schema) {
  return join(schema.objects, " ", [](const Object& object) { return object.name; });
}

TEST_P(Sqlite, ReadsEveryClauseOfATable) {
  const Schema schema = build(R"sql(
    CREATE TABLE Parents (code TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE t (
      id integer PRIMARY KEY AUTOINCREMENT, -- the key, (first)
      [the state] Text NOT NULL DEFAULT 'a' CHECK ("The State" IN ('a', 'b''c')),
      n UNSIGNED BIG INT(8) NOT NULL ON CONFLICT IGNORE DEFAULT -1 CONSTRAINT small CHECK ((n < 9)),
      bare DEFAULT (1 + 1) COLLATE NOCASE UNIQUE,
      twice REAL GENERATED ALWAYS AS (n * 2) STORED,
      code TEXT DEFAULT NULL REFERENCES PARENTS ON DELETE set null DEFERRABLE INITIALLY DEFERRED NOT NULL,
      CONSTRAINT pair UNIQUE (N, bare DESC) ON CONFLICT REPLACE CHECK (n <> 3));
    CREATE UNIQUE INDEX live ON T (CODE COLLATE NOCASE, lower(code) DESC) WHERE (n > 0);
    CREATE TABLE migrations (a); CREATE TABLE varve_files (a);)sql");
  EXPECT_EQ(db().table_names(), (Texts{"Parents", "t"}));
  EXPECT_EQ(schema.tables.at("Parents").options, "WITHOUT ROWID");
  expect_columns(schema.tables.at("Parents"), {{.name = "code"}});

  const Table& table = schema.tables.at("t");
  expect_columns(table,
                 {{.name = "id", .type = kInteger, .nullable = false, .auto_increment = true},
                  {"the state", {.kind = TypeKind::enumeration, .values = {"a", "b'c"}}, false, "'a'"},
                  {.name = "n",
                   .type = other("UNSIGNED BIG INT(8)"),
                   .nullable = false,
                   .default_sql = "-1",
                   .extra = "NOT NULL ON CONFLICT IGNORE"},
                  {.name = "bare", .type = other(""), .default_sql = "(1 + 1)", .collation = "NOCASE"},
                  {.name = "twice", .type = {.kind = TypeKind::real}, .generated = "n * 2", .stored = true},
                  {.name = "code", .nullable = false}});
  EXPECT_EQ(table.primary_key.columns, Texts{"id"});
  EXPECT_EQ(table.checks, (std::vector<Check>{{"", "n <> 3"}, {"small", "n < 9"}}));
  EXPECT_EQ(table.foreign_keys,
            (std::vector<ForeignKey>{
                {"", {"code"}, "Parents", {}, "SET NULL", "", "DEFERRABLE INITIALLY DEFERRED"}}));
  const std::vector<Index> indexes{
      {.parts = {{"bare"}}, .unique = true, .constraint = true},
      {"live", {{"code", "", 0, "COLLATE NOCASE"}, {"", "lower(code)", 0, "DESC"}}, true, "n > 0"},
      {"pair", {{"n"}, {"bare", "", 0, "DESC"}}, true, "", true, true, "", "ON CONFLICT REPLACE"}};
  EXPECT_EQ(table.indexes, indexes);
  EXPECT_EQ(db().introspect({"t"}).tables, (decltype(schema.tables){{"t", table}}));
  expect_lossless(schema);
}

TEST_P(Sqlite, KeepsTheConflictClauseOfAPrimaryKey) {
  const Schema schema = build(R"sql(
    CREATE TABLE a (id INTEGER PRIMARY KEY ON CONFLICT REPLACE);
    CREATE TABLE b (x, y, PRIMARY KEY (x, y) ON CONFLICT IGNORE);
    CREATE TABLE c (id INTEGER, PRIMARY KEY (id AUTOINCREMENT));)sql");
  EXPECT_EQ(schema.tables.at("a").columns.at(0).extra, "PRIMARY KEY ON CONFLICT REPLACE");
  EXPECT_EQ(schema.tables.at("b").indexes.at(0).extra, "ON CONFLICT IGNORE");
  EXPECT_TRUE(schema.tables.at("c").columns.at(0).auto_increment);
  expect_lossless(schema);
}

TEST_P(Sqlite, ReportsVirtualTablesViewsAndTriggersAsObjects) {
  const Schema schema = build(R"sql(
    CREATE TABLE t (a); CREATE TABLE search_log (a);
    CREATE TRIGGER g AFTER INSERT ON T BEGIN SELECT 1; END;
    CREATE VIEW v AS SELECT a FROM t;
    CREATE TRIGGER through INSTEAD OF INSERT ON v BEGIN SELECT 1; END;
    CREATE VIRTUAL TABLE search USING fts5(body);)sql");
  EXPECT_EQ(db().table_names(), (Texts{"search_log", "t"}));
  EXPECT_EQ(names(schema), "search v g through");
  EXPECT_EQ(schema.objects.at(2).table, "t");
  expect_lossless(schema);
}

TEST_P(Postgres, ReadsEveryClauseOfATable) {
  const Schema schema = build(R"sql(
    CREATE TYPE "State" AS ENUM ('b', 'a'); CREATE TYPE unused AS ENUM ();
    CREATE TABLE p (id serial PRIMARY KEY);
    CREATE TABLE t (
      id bigint GENERATED BY DEFAULT AS IDENTITY, n integer GENERATED ALWAYS AS IDENTITY,
      s "State" NOT NULL DEFAULT 'a', all_s "State"[], v varchar(5) COLLATE "C" DEFAULT NULL, d numeric(10,2),
      g integer GENERATED ALWAYS AS (length(v) + 1) STORED, at timestamptz DEFAULT now(),
      CONSTRAINT key PRIMARY KEY (n, id), CONSTRAINT one UNIQUE (v) DEFERRABLE, CONSTRAINT sound CHECK (n > 0),
      CONSTRAINT up FOREIGN KEY (n) REFERENCES p MATCH FULL ON DELETE RESTRICT DEFERRABLE) WITH (fillfactor = 70);
    CREATE UNIQUE INDEX live ON t (lower(v), (n + 1) DESC) INCLUDE (d) WHERE s = 'a';
    CREATE INDEX hashed ON t USING hash (v);)sql");
  EXPECT_EQ(schema.enums, (decltype(schema.enums){{"State", {"b", "a"}}, {"unused", {}}}));
  expect_columns(
      schema.tables.at("p"),
      {{.name = "id", .type = kInteger, .nullable = false, .auto_increment = true, .sequence = "p_id_seq"}});
  const Table& table = schema.tables.at("t");
  expect_columns(table,
                 {{"id", {.kind = TypeKind::bigint}, false, "", true},
                  {.name = "n", .type = kInteger, .nullable = false, .extra = "GENERATED ALWAYS AS IDENTITY"},
                  {"s", {TypeKind::enumeration, 0, 0, {"b", "a"}, "State"}, false, R"('a'::"State")"},
                  {"all_s", other(R"("State"[])")},
                  {.name = "v", .type = {TypeKind::string, 5}, .collation = "C"},
                  {"d", {TypeKind::decimal, 10, 2}},
                  {.name = "g", .type = kInteger, .generated = "length((v)::text) + 1", .stored = true},
                  {"at", {TypeKind::timestamptz}, true, "now()"}});
  EXPECT_EQ(table.primary_key, (PrimaryKey{"key", {"n", "id"}}));
  EXPECT_EQ(table.checks, (std::vector<Check>{{"sound", "n > 0"}}));
  EXPECT_EQ(table.foreign_keys,
            (std::vector<ForeignKey>{{"up", {"n"}, "p", {"id"}, "RESTRICT", "", "MATCH FULL DEFERRABLE"}}));
  const std::vector<Index> indexes{{.name = "hashed", .parts = {{"v"}}, .method = "hash"},
                                   {.name = "live",
                                    .parts = {{"", "lower((v)::text)"}, {"", "n + 1", 0, "DESC"}},
                                    .unique = true,
                                    .where = R"(s = 'a'::"State")",
                                    .extra = "INCLUDE (d)"},
                                   {"one", {{"v"}}, true, "", true, true, "", "DEFERRABLE"}};
  EXPECT_EQ(table.indexes, indexes);
  EXPECT_EQ(table.options, "WITH (fillfactor=70)");
  EXPECT_EQ(names(schema), "");
  EXPECT_EQ(db().introspect({"t"}).tables, (decltype(schema.tables){{"t", table}}));
  expect_lossless(schema);
}

TEST_P(Postgres, ReportsObjectsInAnOrderThatBuilds) {
  const Schema schema = build(R"sql(
    CREATE TABLE t (id integer GENERATED BY DEFAULT AS IDENTITY, span int4range);
    CREATE TABLE days (d date) PARTITION BY RANGE (d); CREATE TABLE early (d date);
    CREATE EXTENSION citext; CREATE SEQUENCE numbers START 5;
    CREATE DOMAIN positive AS integer NOT NULL CHECK (VALUE > 0); CREATE TYPE pair AS (a positive, b citext);
    ALTER TABLE t ALTER id SET START WITH 100, ADD CONSTRAINT apart EXCLUDE USING gist (span WITH &&);
    ALTER TABLE days ATTACH PARTITION early FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
    CREATE VIEW outer_view AS SELECT 1 AS id; CREATE VIEW inner_view AS SELECT id FROM t;
    CREATE OR REPLACE VIEW outer_view AS SELECT id FROM inner_view;
    CREATE MATERIALIZED VIEW kept AS SELECT * FROM outer_view; CREATE INDEX by_id ON kept (id);
    CREATE FUNCTION f() RETURNS SETOF outer_view LANGUAGE sql AS 'SELECT 1';
    CREATE FUNCTION f(a integer) RETURNS integer BEGIN ATOMIC SELECT a; END;
    CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN NEW; END$$;
    CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass();
    ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (id > 0);
    COMMENT ON COLUMN t.id IS 'it''s the key';)sql");
  EXPECT_EQ(names(schema),
            "citext positive pair numbers inner_view outer_view f() f(integer) pass() apart kept by_id g own "
            "ENABLE ROW LEVEL SECURITY of table t on column t.id");
  EXPECT_EQ(schema.tables.at("t").columns.front().extra, "(START WITH 100)");
  expect_lossless(schema);
}

TEST_P(Postgres, SpellsAListOfVarcharsAsItReadsBack) {
  const Schema schema = build(R"sql(
    CREATE TABLE t (v varchar(5) CHECK (v IN ('a', 'b')));
    CREATE VIEW listed AS SELECT v FROM t WHERE v NOT IN ('a', 'b');)sql");
  const std::string& expression = schema.tables.at("t").checks.at(0).expression;
  EXPECT_EQ(expression,
            "(v)::text = ANY (ARRAY[('a'::character varying)::text, ('b'::character varying)::text])");
  expect_lossless(schema);
}

TEST_P(Mysql, ReadsTheSameTableOnBothEngines) {
  const Schema schema = build(R"sql(
    CREATE TABLE p (id bigint PRIMARY KEY);
    CREATE TABLE t (
      id int AUTO_INCREMENT PRIMARY KEY, a varchar(20) NOT NULL DEFAULT 'x😀''\\', b text DEFAULT ('é😀'''),
      c json, d decimal(10,2) DEFAULT -1.5, f boolean DEFAULT TRUE, e enum('a?','😀') DEFAULT '😀',
      at datetime DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, u int unsigned COMMENT 'note',
      k varchar(40) COLLATE utf8mb4_bin DEFAULT (uuid()), raw varbinary(4) DEFAULT 0xFF00,
      g tinyint AS (a = 'é😀') VIRTUAL INVISIBLE, p_id bigint,
      UNIQUE KEY one (a(5), g), FULLTEXT KEY words (b), KEY by_p (p_id), CONSTRAINT sound CHECK (a <> '😀'),
      CONSTRAINT up FOREIGN KEY (p_id) REFERENCES p (id) ON DELETE CASCADE ON UPDATE RESTRICT
    ) AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;)sql");
  const Table& table = schema.tables.at("t");
  expect_columns(table,
                 {{"id", kInteger, false, "", true},
                  {"a", {TypeKind::string, 20}, false, R"('x😀''\\')"},
                  {.name = "b", .default_sql = "('é😀''')"},
                  {"c", {TypeKind::json}},
                  {"d", {TypeKind::decimal, 10, 2}, true, "-1.50"},
                  {"f", {TypeKind::boolean}, true, "1"},
                  {"e", {.kind = TypeKind::enumeration, .values = {"a?", "😀"}}, true, "'😀'"},
                  {.name = "at",
                   .type = {TypeKind::datetime},
                   .default_sql = "CURRENT_TIMESTAMP",
                   .extra = "ON UPDATE CURRENT_TIMESTAMP"},
                  {.name = "u", .type = other("int unsigned"), .extra = "COMMENT 'note'"},
                  {"k", {TypeKind::string, 40}, true, "(uuid())", false, "utf8mb4_bin"},
                  {"raw", other("varbinary(4)"), true, "X'FF00'"},
                  {.name = "g", .type = other("tinyint"), .generated = "`a` = 'é😀'", .invisible = true},
                  {"p_id", {TypeKind::bigint}}});
  const std::vector<Index> indexes{{"by_p", {{"p_id"}}},
                                   {"one", {{"a", "", 5}, {"g"}}, true},
                                   {.name = "words", .parts = {{"b"}}, .method = "FULLTEXT"}};
  EXPECT_EQ(table.indexes, indexes);
  EXPECT_EQ(table.checks, (std::vector<Check>{{"sound", "`a` <> '😀'"}}));
  EXPECT_EQ(table.foreign_keys, (std::vector<ForeignKey>{{"up", {"p_id"}, "p", {"id"}, "CASCADE"}}));
  EXPECT_EQ(table.options, "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci");
  EXPECT_EQ(db().introspect({"t"}).tables, (decltype(schema.tables){{"t", table}}));
  expect_lossless(schema);
}

TEST_P(Mysql, ReportsObjectsWithoutTheirDefinerOrDatabase) {
  const Schema schema = build(R"sql(
    CREATE TABLE t (a int);
    CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC BEGIN RETURN n * 2; END;
    CREATE VIEW z AS SELECT twice(a) AS a FROM t; CREATE VIEW a AS SELECT * FROM z;
    CREATE TRIGGER second BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 2;
    CREATE TRIGGER top BEFORE INSERT ON t FOR EACH ROW PRECEDES second SET NEW.a = 1;)sql");
  EXPECT_EQ(names(schema), "twice z a top second");
  const std::string database = db().value("SELECT DATABASE()");
  for (const Object& object : schema.objects) {
    EXPECT_EQ(object.definition.find("DEFINER"), std::string::npos) << object.definition;
    EXPECT_EQ(object.definition.find(database), std::string::npos) << object.definition;
  }
  expect_lossless(schema);
}

}  // namespace
}  // namespace varve
