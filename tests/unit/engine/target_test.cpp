#include "engine/session/target.hpp"

#include <gtest/gtest.h>

#include "base/diagnostic.hpp"
#include "engine/rules/rules.hpp"
#include "engine/scratch.hpp"

namespace varve {
namespace {

TEST(Url, NamesItsParts) {
  struct Case {
    std::string_view url, described, password;
    Tls tls = Tls::unstated;
  };
  const std::vector<Case> cases{
      {"sqlite:data/app.sqlite", "data/app.sqlite"},
      {"sqlite:///var/app.sqlite", "/var/app.sqlite"},
      {"postgresql://db/app", "postgres://postgres@db:5432/app"},
      {"postgres://a%40b:p%3Aw@[::1]:6432/my%20app", "postgres://a@b@[::1]:6432/my app", "p:w"},
      {"mariadb://me:p@/?#%w@db/app?ssl-mode=REQUIRED", "mysql://me@db:3306/app", "p@/?#%w", Tls::required},
      {"postgres:///app?host=/run/pg&sslmode=verify-ca", "postgres://postgres@/run/pg:5432/app", "",
       Tls::authority_verified},
      {"mysql://db/app?sslmode=verify-full&ssl=true", "mysql://root@db:3306/app", "", Tls::verified},
      {"sqlite://my%20app.db?mode=rwc&cache=shared", "my app.db"},
      {"sqlite:100%#1.db", "100%#1.db"},
      {"file://localhost/var/what%3F.db", "/var/what?.db"},
      {"sqlite:file:app.db?mode=memory", ":memory:"},
      {"sqlite:///:memory:", ":memory:"},
  };
  for (const Case& each : cases) {
    const Target target = parse_url(each.url, "--url");
    EXPECT_EQ(describe(target), each.described);
    EXPECT_EQ(target.password, each.password);
    EXPECT_EQ(target.tls, each.tls);
  }
}

TEST(Url, IsRefusedWithoutBeingRepeated) {
  for (const char* url :
       {"secret", "oracle://me:secret@db/app", "postgres://me:secret/app", "mysql://me:secret@db",
        "mysql://db/app?secret=1", "postgres://db/app?sslmode=secret", "mysql://db/app?password=a@secret",
        "sqlite:app.db?key=secret", "sqlite:secret.db?mode=ro", "sqlite:?mode=rwc", "file:app.db#secret",
        "postgres://db/secret?sslmode=require&sslmode=disable",
        "postgres://db/secret?sslmode=prefer&ssl=true", "mysql://db/app?ssl-ca=secret&sslrootcert=other"}) {
    try {
      parse_url(url, "--url");
      ADD_FAILURE() << url;
    } catch (const Error& error) {
      EXPECT_EQ(std::string_view(error.what()).find("secret"), std::string_view::npos) << error.what();
    }
  }
}

TEST(Confinement, TellsWhatReachesOutside) {
  struct Case {
    Dialect dialect;
    std::string_view sql;
    bool outside;
  };
  const std::vector<Case> cases{
      {Dialect::postgres, "CREATE ROLE reader", true},
      {Dialect::postgres, "ALTER DATABASE app SET timezone = 'UTC'", true},
      {Dialect::postgres, "DO $$ BEGIN IF true THEN EXECUTE 'DROP ROLE x'; END IF; END $$", true},
      {Dialect::postgres, "GRANT admin TO app", true},
      {Dialect::postgres, "COPY t TO '/tmp/t'", true},
      {Dialect::postgres, "GRANT SELECT ON t TO app", false},
      {Dialect::postgres, "CREATE SCHEMA app", false},
      {Dialect::postgres, "ALTER TABLE t DROP role", false},
      {Dialect::postgres, "INSERT INTO notes VALUES ('DROP ROLE x')", false},
      {Dialect::mysql, "USE app", true},
      {Dialect::mysql, "DELETE FROM `App`.users", true},
      {Dialect::mysql, "UPDATE t, app.users SET a = 1", true},
      {Dialect::mysql, "/*!40000 DROP DATABASE x */", true},
      {Dialect::mysql, "SET a = 1, @@GLOBAL.max_connections = 1", true},
      {Dialect::mysql, "SET @sql = 'TRUNCATE app.users'", true},
      {Dialect::mysql, "CREATE PROCEDURE p() BEGIN DROP USER x; END", true},
      {Dialect::mysql, "UPDATE app SET app.n = 1", false},
      {Dialect::mysql, "SET @old = @@GLOBAL.sql_mode", false},
      {Dialect::mysql, "SELECT CASE WHEN a THEN stop END FROM t USE INDEX (i)", false},
  };
  for (const Case& each : cases) {
    EXPECT_EQ(rules_of(each.dialect).reach_outside(each.sql, {"app"}).has_value(), each.outside) << each.sql;
  }
}

TEST(Scratch, IsRestoredFromItsImageAndFromNothingElse) {
  const auto first = Scratch::embedded();
  first->connection().execute("CREATE TABLE t AS SELECT 7 AS n");
  const auto second = Scratch::embedded();
  ASSERT_TRUE(second->restore(first->image().value_or("")));
  EXPECT_FALSE(second->restore(std::string(4096, 'x')));
  second->connection().execute("CREATE TABLE u AS SELECT n FROM t");
  EXPECT_EQ(second->connection().value("SELECT n FROM u"), "7");
}

}  // namespace
}  // namespace varve
