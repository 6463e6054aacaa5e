#include <gtest/gtest.h>

#include <array>

#include "base/text.hpp"
#include "engine/rules/rules.hpp"
#include "split_statements.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

using enum Dialect;
using Texts = std::vector<std::string>;

struct Case {
  Dialect dialect;
  std::string sql;
  std::string expected;
};

/// Each statement as "LINE:SQL|".
std::string split_in_pieces(const Case& each, std::size_t size) {
  std::string found;
  Splitter splitter = make_splitter(each.dialect, [&found](const SourceStatement& statement) {
    found += std::to_string(statement.line) + ":" + std::string(statement.sql) + "|";
  });
  for (std::size_t at = 0; at < each.sql.size(); at += size) splitter.feed(each.sql.substr(at, size));
  splitter.finish();
  return found;
}

TEST(Splitter, EndsAStatementOnlyAtItsOwnDelimiter) {
  const std::vector<Case> cases{
      {sqlite, "-- a;\n;;a 'b;''' \"c;\" `d;` [e;] /* f; */ ;\n\nb -- c", "2:a 'b;''' \"c;\" `d;` [e;]|4:b|"},
      {sqlite, "a '\\'; /* /* */ b; c 'open;", "1:a '\\'|1:b|1:c 'open;|"},
      {sqlite, "BEGIN; END; create table trigger_log (a); b",
       "1:BEGIN|1:END|1:create table trigger_log (a)|1:b|"},
      {postgres, "/* a; /* b; */ c; */ a E'\\';' '\\'; b", "1:a E'\\';' '\\'|1:b|"},
      {postgres, "a $x$ $$; $x$; b$c$; d $1; e[';']", "1:a $x$ $$; $x$|1:b$c$|1:d $1|1:e[';']|"},
      {mysql, "a 1--1; b # c;\n; d '\\';' \"\\\\\"; -- e;\nf", R"(1:a 1--1|1:b|2:d '\';' "\\"|3:f|)"},
      {mysql, "/* a; */ /*!40101 SET a */; /* /* */ b", "1:/*!40101 SET a */|1:b|"},
      {mysql, "/*M!999999\\- sandbox */\nBEGIN; a", "2:BEGIN|2:a|"},
      {mysql, "delimiter $$\na; END$$ b '$$' $$\nDELIMITER ;\nc; d", "2:a; END|2:b '$$'|4:c|4:d|"},
      {mysql, "DELIMITER ;;\na; b;;\nDELIMITER //\nc/d//", "2:a; b|4:c/d|"},
      {mysql, "create table t (\ndelimiter int, event int, begin int); a",
       "1:create table t (\ndelimiter int, event int, begin int)|2:a|"},
  };
  for (const Case& each : cases) {
    for (const std::size_t size : {1U, 3U, 1000U})
      EXPECT_EQ(split_in_pieces(each, size), each.expected) << size;
  }
}

TEST(Splitter, KeepsABodyWhole) {
  const std::vector<std::pair<Dialect, std::string>> bodies{
      {sqlite, "CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE WHEN 1 THEN 2 END; SELECT 1; END"},
      {postgres,
       "CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END"},
      {postgres, "CREATE PROCEDURE p(begin int) BEGIN ATOMIC END"},
      {postgres, "CREATE RULE r AS ON INSERT TO t DO (NOTIFY a; NOTIFY b)"},
      {mysql, "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.begin = IF(a, 1, 2)"},
      {mysql,
       "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF a THEN SET @b = 1; ELSE SET @b = 2; END IF"},
      {mysql,
       "CREATE DEFINER = a@b PROCEDURE p() l: BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END; "
       "DROP TABLE IF EXISTS t; SELECT end, CASE WHEN a THEN IF(b, 1, 2) END FROM t FOR UPDATE; "
       "CASE a WHEN 1 THEN DO IF(a, 1, 2); END CASE; WHILE a DO IF b THEN LEAVE l; END IF; END WHILE; "
       "REPEAT SET a = REPEAT('a', 2); UNTIL a END REPEAT; m: LOOP LEAVE m; END LOOP m; END l"},
      {mysql, "BEGIN NOT ATOMIC IF a THEN SELECT 1; END IF; END"},
  };
  for (const auto& [dialect, body] : bodies) {
    EXPECT_EQ(split_statements(dialect, body + "; a; b"), (Texts{body, "a", "b"}));
  }
}

TEST(Lexer, GivesWhatATokenStandsFor) {
  const std::vector<Case> cases{
      {sqlite, R"(Ab "a""b" [a b] `a``b` 'a''\n' 1.5e-3 x'00' a||b)",
       R"(Ab,a"b,a b,a`b,a'\n,1.5e-3,00,a,||,b)"},
      {postgres, R"(Ab "Ab" E'\x41\101\u00e9\'' $q$'a'$q$ a::b)", "ab,Ab,AAé','a',a,::,b"},
      {mysql, R"("a\"" 'a\tb\%' 1st /*!50000 b */)", "a\",a\tb\\%,1st,b"},
  };
  for (const Case& each : cases) {
    const auto value = [&each](const Token& token) { return value_of(each.dialect, token); };
    EXPECT_EQ(join(tokenize(each.dialect, each.sql), ",", value), each.expected);
  }
}

TEST(Cursor, RemovesOnlyParenthesesThatEncloseEverything) {
  EXPECT_EQ(unparenthesized(postgres, "(( a ) -- b\n)"), "a");
  EXPECT_EQ(unparenthesized(postgres, "((a) + (')'))"), "(a) + (')')");
  EXPECT_EQ(unparenthesized(postgres, "((SELECT 1))"), "(SELECT 1)");
}

std::string describe(const Effect& effect) {
  constexpr std::array kVerbs{"create", "drop", "rename", "alter"};
  constexpr std::array kKinds{"table", "column", "index", "constraint", "type", "view", "trigger", "other"};
  return std::string(kVerbs.at(static_cast<std::size_t>(effect.verb))) + (effect.conditional ? "?" : "") +
         (effect.temporary ? " temporary " : " ") + kKinds.at(static_cast<std::size_t>(effect.kind)) + " " +
         effect.table + "." + effect.name + (effect.new_name.empty() ? "" : ">" + effect.new_name) +
         (effect.members.empty() ? "" : "(" + join(effect.members, " ") + ")");
}

TEST(Effects, NameWhatADefinitionTouches) {
  const std::vector<Case> cases{
      {sqlite,
       "create table if not exists main.t (a references u, key text, check (a), foreign key (a) references "
       "v)",
       "create? table t.t(a key) -> u v"},
      {sqlite, "CREATE TABLE temp.t AS SELECT (1)", "create temporary table t.t"},
      {sqlite, "CREATE UNIQUE INDEX i ON t (a DESC, lower(b))", "create index t.i(a)"},
      {sqlite, "CREATE TRIGGER g AFTER UPDATE OF a ON t BEGIN SELECT 1; END", "create trigger t.g"},
      {sqlite, "ALTER TABLE t RENAME a TO b", "rename column t.a>b"},
      {postgres, "CREATE INDEX CONCURRENTLY ON ONLY s.T USING gin (a)", "create index t.(a)"},
      {postgres,
       "ALTER TABLE ONLY t ADD IF NOT EXISTS a numeric(1,2), DROP CONSTRAINT k, ALTER b SET NOT NULL",
       "create? column t.a, drop constraint t.k, alter column t.b"},
      {postgres, "DROP TABLE IF EXISTS a, b CASCADE", "drop? table a.a, drop? table b.b"},
      {postgres, "CREATE TYPE e AS ENUM ('a', 'B')", "create type .e(a B)"},
      {postgres, "ALTER TYPE e ADD VALUE 'c'", "alter type .e(c)"},
      {postgres, "ALTER INDEX i RENAME TO j", "rename index .i>j"},
      {postgres, "CREATE OR REPLACE FUNCTION f() RETURNS TABLE (a int)", "create? other .f"},
      {mysql, "CREATE ALGORITHM=MERGE DEFINER=a@b SQL SECURITY INVOKER VIEW v AS SELECT 1", "create view .v"},
      {mysql, "ALTER TABLE t CHANGE a b int, ADD UNIQUE KEY i (b(3)), DROP FOREIGN KEY k, RENAME u",
       "rename column t.a>b, create index t.i(b), drop constraint t.k, rename table t.t>u"},
      {mysql, "RENAME TABLE a TO b, c TO d", "rename table a.a>b, rename table c.c>d"},
      {mysql, "DROP INDEX i ON t", "drop index t.i"},
  };
  for (const Case& each : cases) {
    const Effects effects = effects_of(each.dialect, each.sql);
    const std::string references = effects.references.empty() ? "" : " -> " + join(effects.references, " ");
    EXPECT_EQ(join(effects.changes, ", ", describe) + references, each.expected);
  }
}

TEST(Effects, TellDataFromTransactionControl) {
  using enum Effects::Action;
  for (const char* sql :
       {"INSERT OR IGNORE INTO t VALUES (1)", "update only t set a = 1", "TRUNCATE TABLE s.t",
        "WITH x (a) AS (SELECT 1) DELETE FROM t", "WITH x AS (DELETE FROM t) SELECT 1"}) {
    EXPECT_EQ(effects_of(postgres, sql).action, data) << sql;
    EXPECT_EQ(effects_of(postgres, sql).table, "t") << sql;
  }
  const std::vector<std::pair<std::string, Effects::Action>> cases{
      {"BEGIN IMMEDIATE", begin},        {"END", commit},          {"ABORT", rollback},
      {"ROLLBACK WORK TO s", savepoint}, {"PRAGMA a", setting},    {"WITH x AS (SELECT 1) SELECT 2", query},
      {"BEGIN NOT ATOMIC END", other},   {"DO $$ BEGIN $$", other}};
  for (const auto& [sql, action] : cases) EXPECT_EQ(effects_of(postgres, sql).action, action) << sql;
}

TEST(Effects, NameTheKindOfObjectFromTheFirstWords) {
  const std::vector<Case> cases{
      {sqlite, "create unique index i on t (a)", "unique index"},
      {postgres, "CREATE OR REPLACE TEMP VIEW v AS SELECT 1", "temp view"},
      {postgres, "CREATE EVENT TRIGGER e ON sql_drop EXECUTE FUNCTION f()", "event trigger"},
      {postgres, "DROP USER MAPPING FOR a SERVER s", "user mapping"},
      {postgres, "COMMENT ON DATABASE d IS 'x'", "database"},
      {mysql, "CREATE DEFINER=a@b PROCEDURE p() SELECT 1", "definer procedure"},
      {mysql, "RENAME USER a TO b", "user"},
      {mysql, "INSERT INTO t VALUES (1)", ""},
  };
  for (const Case& each : cases) EXPECT_EQ(head_of(each.dialect, each.sql).object, each.expected) << each.sql;
}

std::string traits_of(const Effects& effects) {
  std::vector<std::string> traits;
  const auto note = [&traits](bool holds, std::string_view trait) {
    if (holds) traits.emplace_back(trait);
  };
  note(effects.runs_code, "code");
  note(effects.controls_transaction(), "transaction");
  note(effects.chains, "chains");
  note(!effects.modes.empty(), effects.modes);
  note(effects.if_exists, "if-exists");
  note(effects.sets_counter, "counter");
  note(effects.restores_rows, "restores");
  for (const Effect& effect : effects.changes) note(effect.cascades, effect.name + " cascades");
  for (const SettingChange& setting : effects.settings) traits.push_back(setting.name + "=" + setting.value);
  return join(traits, ", ");
}

TEST(Effects, TellWhatElseAStatementDoes) {
  const std::vector<Case> cases{
      {postgres, "DO $$ BEGIN END $$", "code"},
      {postgres, "BEGIN WORK READ ONLY", "transaction, READ ONLY"},
      {sqlite, "BEGIN IMMEDIATE", "transaction"},
      {postgres, "COMMIT AND CHAIN", "transaction, chains"},
      {mysql, "BEGIN; DELETE FROM t", ""},
      {postgres, "ALTER TABLE IF EXISTS t DROP a CASCADE, DROP b", "if-exists, a cascades"},
      {postgres, "ALTER TABLE t DROP a, ADD b int REFERENCES u ON DELETE CASCADE", ""},
      {postgres, "ALTER SEQUENCE s RESTART WITH 5", "counter"},
      {mysql, "ALTER TABLE t AUTO_INCREMENT = 5", "counter"},
      {mysql, "ALTER TABLE t MODIFY id int AUTO_INCREMENT", ""},
      {mysql, "INSERT INTO t (`id`, a) VALUES (1, 2)", "restores"},
      {mysql, "INSERT INTO t (a) VALUES (2)", ""},
      {mysql, "SET @old = IF(a, 1, 2), @@SESSION.FOREIGN_KEY_CHECKS=0", "old=if, foreign_key_checks=0"},
      {sqlite, "PRAGMA main.foreign_keys = OFF", "foreign_keys=off"},
  };
  for (const Case& each : cases)
    EXPECT_EQ(traits_of(effects_of(each.dialect, each.sql)), each.expected) << each.sql;
}

}  // namespace
}  // namespace varve
