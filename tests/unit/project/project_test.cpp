#include "project/project.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>

#include "base/text.hpp"
#include "io/files.hpp"
#include "project/environment.hpp"

namespace varve {
namespace {

struct Case {
  Variables files;
  Variables process;
  std::string expected;  ///< The answer, or `error[CODE]`.
  Context flags;
};

/// Asks each case's project the same question.
void check(const std::vector<Case>& cases, const std::function<std::string(const Project&)>& ask) {
  for (const Case& each : cases) {
    std::string folder = testing::TempDir() + "varve-XXXXXX";
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    const std::string root = real_path(folder);
    write_bytes(root + "/package.json", "{}");
    for (const auto& [name, text] : each.files) write_bytes(join_path(root, name), text);
    Context context = each.flags;
    context.directory = join_path(root, context.directory);
    context.environment = each.process;
    std::string answer;
    try {
      answer = replace_all(ask(Project(context)), root + "/", "");
    } catch (const Error& error) {
      answer = "error[" + error.diagnostics().front().code + "]";
    }
    remove_path(root);
    EXPECT_EQ(answer, each.expected) << "case " << &each - cases.data() + 1;
  }
}

std::string target_of(const Project& project) {
  const Target target = project.target();
  if (target.dialect == Dialect::sqlite) return target.database;
  return target.user + ":" + target.password + "@" + target.host + ":" + std::to_string(target.port) + "/" +
         target.database;
}

TEST(Project, StrongerSourcesChooseTheDatabase) {
  const std::string toml = "[paths]\ndatabase = 'toml.db'";
  const std::string path = "DB_DATABASE_PATH";
  check(
      {
          {{}, {}, "database/stacks.sqlite"},
          {{{"varve.toml", toml}}, {}, "toml.db"},
          {{{"varve.toml", toml}, {".env", path + "=file.db"}}, {}, "file.db"},
          {{{".env", path + "=file.db"}}, {{path, "process.db"}}, "process.db"},
          {{}, {{path, "process.db"}, {"VARVE_URL", "sqlite:url.db"}}, "url.db"},
          {{{".env", "VARVE_URL=sqlite:url.db"}}, {{path, "process.db"}}, "process.db"},
          {{{".env", "VARVE_URL=mysql://a@b/c"}}, {{"DB_CONNECTION", "sqlite"}}, "database/stacks.sqlite"},
          {{{".env", "VARVE_URL=mysql://a@b/c"}}, {{"DB_CONNECTION", "mysql"}}, "a:@b:3306/c"},
          {{{"deep/file", ""}}, {{path, "process.db"}}, "process.db", {.directory = "deep"}},
          {{{"deep/file", ""}},
           {{path, "process.db"}},
           "deep/flag.db",
           {.directory = "deep", .url = "sqlite:flag.db"}},
          {{{"varve.toml", "dialect = 'postgres'"}}, {}, "postgres:@127.0.0.1:5432/stacks"},
          {{{"varve.toml", "dialect = 'postgres'"}, {".env", "DB_CONNECTION=mysql"}},
           {{"DB_DATABASE", "'shop'"}, {"DB_PASSWORD", "${literal}"}},
           "root:${literal}@127.0.0.1:3306/shop"},
          {{}, {}, "error[dialect-conflict]", {.dialect = "mysql", .url = "sqlite:flag.db"}},
          {{}, {{"DB_CONNECTION", "vitess"}}, "error[unsupported-dialect]"},
          {{}, {{"DB_CONNECTION", "mysql"}, {"DB_PORT", "70000"}}, "error[bad-setting]"},
          {{}, {{"VARVE_URL", "sqlite:a%20b.db"}}, "a b.db"},
          {{{"a%20b.db", ""}}, {{"VARVE_URL", "sqlite:a%20b.db"}}, "a%20b.db"},
          {{}, {}, "error[no-project]", {.directory = "missing"}},
      },
      target_of);
}

TEST(Project, LaterEnvFilesWin) {
  const Variables files{{".env", "APP_ENV=Stage\nA=1\nB=1\nC=1\nD=1"},
                        {".env.local", "B=2\nC=2\nD=2"},
                        {".env.staging", "C=3\nD=3"},
                        {".env.staging.local", "D=4\nALL=${A}${B}${C}${D}"},
                        {".env.production", "ALL=live"}};
  std::string chain = "ALL=x\n";
  for (int link = 0; link < 100; ++link) chain += "ALL=${ALL}\n";
  check({{files, {}, "1234"},
         {files, {{"B", "9"}}, "1934"},
         {files, {{"NODE_ENV", "prod"}}, "live"},
         {{{".env/pyvenv.cfg", ""}}, {}, "unset"},
         {{{".env", "OTHER=$(date)\nBROKEN=\"\nALL=fine"}}, {}, "fine"},
         {{{".env", "OTHER=$(date)\nALL=${OTHER}"}}, {}, "error[bad-env]"},
         {{{".env", std::string("A\0L\0L\0=\0", 8)}}, {}, "error[bad-env]"},
         {{{".env", chain}}, {}, "error[bad-env]"}},
        [](const Project& project) { return project.environment().get("ALL").value_or("unset"); });
}

TEST(Project, StacksEnvFilesAreInBunsOrder) {
  const auto having = [](const std::vector<std::string>& endings) {
    Variables files{{"buddy", ""}};
    for (const std::string& ending : endings) files[".env" + ending] = "DB_DATABASE_PATH=db" + ending;
    return files;
  };
  check({{having({"", ".production", ".local"}), {{"NODE_ENV", "production"}}, "db.local"},
         {having({".local", ".production.local"}), {{"NODE_ENV", "production"}}, "db.production.local"},
         {having({"", ".development"}), {{"NODE_ENV", "production"}}, "db"},
         {having({"", ".local"}), {{"NODE_ENV", "test"}}, "db"},
         {having({".test", ".test.local"}), {{"NODE_ENV", "test"}}, "db.test.local"},
         {having({".test", ".local"}), {{"APP_ENV", "test"}}, "db.local"},
         {having({"", ".development", ".staging"}), {{"APP_ENV", "stage"}}, "db.staging"},
         {having({"", ".development"}), {{"APP_ENV", "local"}}, "db.development"},
         {having({".development", ".production"}), {{"BUN_ENV", "production"}}, "db.production"}},
        target_of);
}

TEST(Project, StacksReferencesSeeFinalValues) {
  const auto having = [](const std::string& text, const std::string& local = "") {
    return Variables{{"buddy", ""}, {".env", text}, {".env.local", local}};
  };
  const std::string refused = "error[bad-env]";
  check({{having("N=base\nDB_DATABASE_PATH=$N.db", "N=mine"), {}, "mine.db"},
         {having("DB_DATABASE_PATH=$N.db\nN=later"), {}, "later.db"},
         {having("DB_DATABASE_PATH=$N.db\nN=file"), {{"N", "a$b"}}, "a$b.db"},
         {having("DB_DATABASE_PATH="), {}, "database/stacks.sqlite"},
         {having("DB_DATABASE_PATH=${N:-usual.db}"), {}, "usual.db"},
         {having("DB_DATABASE_PATH=$N.db\nN=$DB_DATABASE_PATH"), {}, refused},
         {having("DB_DATABASE_PATH=$N"), {}, refused},
         {having("VARVE_URL=${N}"), {}, refused},
         {having("DB_CONNECTION=$N"), {}, refused},
         {having("DB_CONNECTION=mysql\nDB_HOST=$N"), {}, refused},
         {having("DB_CONNECTION=mysql\nDB_DATABASE=$N"), {}, refused},
         {having("DB_CONNECTION=mysql\nDB_DATABASE_PATH=$N\nDB_PASSWORD=$N"),
          {},
          "root:@127.0.0.1:3306/stacks"}},
        target_of);
}

TEST(Project, NeverSettlesForLessTlsThanWasAskedFor) {
  const auto url = [](const std::string& query) { return Context{.url = "postgres://a@b/c?" + query}; };
  const std::string refused = "error[bad-setting]";
  check({{{}, {}, "unstated ", url("")},
         {{}, {{"DB_SSL", "true"}}, "require ", url("")},
         {{}, {{"DB_SSL", "0"}}, "disable ", url("")},
         {{}, {{"DB_SSL", "verify"}}, "verify-full ", url("")},
         {{}, {{"DB_SSL", "1"}, {"DB_SSL_CA", "ca.pem"}}, "verify-full ca.pem", url("")},
         {{}, {{"DB_SSL", "0"}, {"DB_SSL_CA", "ca.pem"}}, "disable ", url("")},
         {{}, {{"DB_SSL", "ture"}}, refused, url("")},
         {{}, {}, "verify-ca ca.pem", url("sslrootcert=ca.pem")},
         {{}, {}, "verify-ca ca.pem", url("sslrootcert=ca.pem&sslmode=require")},
         {{}, {}, "verify-ca ca.pem", {.url = "mysql://a@b/c?ssl-ca=ca.pem"}},
         {{}, {{"DB_SSL", "0"}}, "verify-ca ca.pem", url("sslrootcert=ca.pem")},
         {{}, {}, "verify-full system", url("sslrootcert=system")},
         {{}, {{"DB_SSL", "1"}}, "verify-full system", url("sslrootcert=system")},
         {{}, {}, refused, url("sslrootcert=system&sslmode=require")},
         {{}, {{"PGSSLMODE", "verify-ca"}}, refused, url("sslrootcert=system")},
         {{}, {{"DB_SSL", "1"}}, "require ", url("sslmode=prefer")},
         {{}, {{"DB_SSL", "verify"}}, "verify-full ", url("sslmode=require")},
         {{}, {{"DB_SSL_CA", "ca.pem"}}, "verify-full ca.pem", url("sslmode=require")},
         {{}, {{"DB_SSL_CA", "ca.pem"}}, "verify-ca ca.pem", url("sslmode=verify-ca")},
         {{}, {{"DB_SSL_CA", "ca.pem"}}, "verify-full own.pem", url("sslrootcert=own.pem")},
         {{}, {{"DB_SSL", "1"}, {"DB_SSL_CA", "ca.pem"}}, "disable ", url("sslmode=disable")},
         {{}, {{"PGSSLMODE", "require"}}, "prefer ", url("sslmode=prefer")},
         {{}, {{"PGSSLMODE", "verify-full"}, {"DB_SSL", "1"}}, "verify-full ", url("")},
         {{}, {{"PGSSLMODE", "require"}, {"DB_SSL", "0"}}, "require ", url("")},
         {{}, {{"PGSSLMODE", "require"}}, "unstated ", {.url = "mysql://a@b/c"}},
         {{}, {{"PGSSLROOTCERT", "system"}}, "verify-full system", url("")},
         {{{".env", "PGSSLROOTCERT=ca.pem"}}, {}, "verify-full ca.pem", url("sslmode=verify-full")}},
        [](const Project& project) {
          const std::vector<std::string> names{"unstated", "disable",   "prefer",
                                               "require",  "verify-ca", "verify-full"};
          const Target target = project.target();
          return names.at(static_cast<std::size_t>(target.tls)) + " " + target.certificate_authority;
        });
}

TEST(Project, KeepsEachDialectsHistoryApart) {
  const Context postgres{.dialect = "postgres"};
  const std::string first = "m/1-a.sql";
  const auto with = [](Variables files) {
    files.emplace("varve.toml", "[paths]\nmigrations = 'm'\nsnapshots = 's'");
    return files;
  };
  check(
      {
          {with({}), {}, "m", postgres},
          {with({{"m/postgres/1-a.sql", ""}}), {}, "m/postgres", postgres},
          {with({{first, R"(CREATE TABLE "a" ("id" INTEGER PRIMARY KEY AUTOINCREMENT))"}}),
           {},
           "m/postgres",
           postgres},
          {with({{first, R"(CREATE TABLE "a" ("id" BIGSERIAL) -- AUTOINCREMENT)"}}), {}, "m", postgres},
          {with({{first, R"(CREATE TABLE "a" ("id" BIGSERIAL))"}}), {}, "m/sqlite"},
          {with({{first, "CREATE TABLE a (id INT) ENGINE=InnoDB"}}), {}, "m/sqlite"},
          {with({{first, "CREATE TABLE a (serial TEXT, engine TEXT, b TEXT DEFAULT 'BIGSERIAL')"}}), {}, "m"},
          {with({{first, "SELECT 1"}, {"m/varve.state.json", R"({"dialect": "mysql"})"}}), {}, "m/sqlite"},
          {with({{first, "SELECT 1"}, {"m/varve.state.json", "<<<<<<< HEAD"}}), {}, "m"},
          {with({{first, "SELECT 1"}, {"s/model-snapshot.sqlite.json", ""}}), {}, "m/postgres", postgres},
          {with({{first, "SELECT 1"}}), {{"DB_CONNECTION", "sqlite"}}, "m/postgres", postgres},
          {with({{first, "SELECT 1"}}), {{"DB_CONNECTION", "postgres"}}, "m"},
          {{{"x/postgres/1-a.sql", ""}}, {{"DB_MIGRATIONS_PATH", "x"}}, "x", postgres},
          {{{"x/1-a.sql", "PRAGMA foreign_keys"}},
           {{"DB_MIGRATIONS_PATH", "x"}},
           "error[dialect-mismatch]",
           postgres},
          {{{"buddy", ""}, {"config/query-builder.ts", "export default { migrationDir: 'db' }"}}, {}, "db"},
      },
      [](const Project& project) { return project.migrations_folder(); });
}

TEST(Project, GuardsFresh) {
  const Variables configured{
      {"package.json", R"({"dependencies": {"stacks": "1"}})"},
      {"config/database.ts",
       "import { env } from '@stacksjs/env'\n"
       "export default { safety: { migrateFresh: env.APP_ENV === 'staging' ? 'confirm' : 'allow' } }"}};
  check({{{}, {}, "allow"},
         {{}, {{"APP_ENV", "PRODUCTION-eu"}}, "disabled"},
         {{}, {{"NODE_ENV", "production"}}, "disabled"},
         {{}, {{"APP_ENV", "prod"}, {"DB_MIGRATE_FRESH", "allow"}}, "allow"},
         {{}, {{"DB_MIGRATE_FRESH", "disable"}}, "error[bad-setting]"},
         {configured, {{"APP_ENV", "staging"}}, "confirm"},
         {configured, {{"DB_MIGRATE_FRESH", "disabled"}}, "disabled"}},
        [](const Project& project) {
          const std::vector<std::string> names{"allow", "confirm", "disabled"};
          return names.at(static_cast<std::size_t>(project.fresh_guard()));
        });
}

TEST(Project, KnowsAStacksApplication) {
  check({{{}, {}, ""},
         {{{"buddy", ""}}, {}, "stacks"},
         {{{"package.json", R"({"devDependencies": {"stacks": "1"}})"}}, {}, "stacks"},
         {{{"package.json", R"({"name": "stacks", "stacks": {}})"}}, {}, ""},
         {{{"varve.toml", "profile = 'stacks'"}}, {}, "stacks"},
         {{{"varve.toml", "profile = 'none'"}, {"buddy", ""}}, {}, ""}},
        [](const Project& project) { return project.profile(); });
}

}  // namespace
}  // namespace varve
