// For random schemas A and B: migrating from A to B gives the catalog that building B from nothing gives,
// keeps the values that survive, and leaves nothing to generate. Rolling back gives A's catalog again.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <cstdlib>

#include "applications.hpp"
#include "base/text.hpp"
#include "catalog.hpp"
#include "commands/rollback.hpp"
#include "engine/connect.hpp"
#include "io/files.hpp"
#include "varve/generate.hpp"
#include "varve/migrate.hpp"

namespace varve::testing {
namespace {

/// A project and a database that the test owns, emptied for each case.
class Site {
 public:
  Site(const std::string& engine, const std::string& role)
      : name_(fmt::format("property_{}_{}", role, ::getpid())) {
    context_.directory = join_path(::testing::TempDir(), name_);
    context_.environment.emplace();
    make_folders(context_.directory);
    const std::string variable = "VARVE_TEST_" + upper(engine) + "_URL";
    const char* server = std::getenv(variable.c_str());  // NOLINT(concurrency-mt-unsafe)
    if (engine != "sqlite" && server == nullptr) throw std::runtime_error(variable + " is not set");
    context_.url = engine == "sqlite" ? "sqlite:" + join_path(context_.directory, "live.sqlite")
                                      : join_path(server, name_);
    target_ = parse_url(context_.url, variable);
    if (target_.dialect != Dialect::sqlite) create_database(target_);
    db_ = connect(target_);
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() {  // NOLINT(bugprone-exception-escape): a test that cannot clean up should end loudly.
    db_.reset();
    if (target_.dialect != Dialect::sqlite) drop_database(target_);
    remove_path(context_.directory);
  }

  Context& context() { return context_; }
  Connection& db() { return *db_; }

  void start(const Application& application) {
    db_->drop_everything();
    for (const char* folder : {"database", "storage"}) remove_path(join_path(context_.directory, folder));
    declare(application);
    generate(context_, {.rehearse = false});
    migrate(context_, {});
  }

  void declare(const Application& application) const {
    remove_path(join_path(context_.directory, "app"));
    write_bytes(join_path(context_.directory, "package.json"), "{}");
    for (const Model& model : application) {
      write_bytes(fmt::format("{}/app/Models/M{}.ts", context_.directory, model.id),
                  source_of(model, application));
    }
  }

 private:
  std::string name_;
  Context context_;
  Target target_;
  std::unique_ptr<Connection> db_;
};

void insert_rows(Connection& db, const Application& application) {
  std::vector<std::string> links;  // Made last, since keys may form a cycle.
  for (const Model& model : application) {
    for (const int row : {1, 2}) {
      std::string columns = "id, part";
      std::string values = fmt::format("'{0}', {0}", row);
      for (const Attribute& attribute : model.attributes) {
        const std::string value =
            row == 2 && attribute.second_is_null ? "NULL" : "'" + attribute.value(row) + "'";
        if (attribute.is_key())
          links.push_back(
              fmt::format("UPDATE {} SET {} = {} WHERE part = {}", model.table, attribute.name, value, row));
        columns += ", " + attribute.name;
        values += ", " + (attribute.is_key() ? "NULL" : value);
      }
      db.execute(fmt::format("INSERT INTO {} ({}) VALUES ({})", model.table, columns, values));
    }
  }
  for (const std::string& link : links) db.execute(link);
}

void delete_rows(Connection& db, const Application& application) {
  for (const Model& model : application) {
    for (const Attribute& attribute : model.attributes) {
      if (attribute.is_key()) db.execute(fmt::format("UPDATE {} SET {} = NULL", model.table, attribute.name));
    }
  }
  for (const Model& model : application) db.execute("DELETE FROM " + model.table);
}

/// One spelling for a value, whichever type holds it.
std::string plain(std::string value) {
  if (value == "t" || value == "true") return "1";
  if (value == "f" || value == "false") return "0";
  value = value.substr(0, value.find(" 00:00:00"));
  return value.find_first_not_of(".0", 1) == std::string::npos ? value.substr(0, 1) : value;
}

void check_values(Connection& db, const Model& model) {
  const auto values_of = [&](const std::string& column) {
    return join(db.column(fmt::format("SELECT {} FROM {} ORDER BY part", column, model.table)), " ", plain);
  };
  RC_ASSERT(values_of("id") == "1 2");
  for (const Attribute& attribute : model.attributes) {
    const std::string second = attribute.renames_value ? "one" : attribute.value(2);
    if (!attribute.old_name.empty()) {
      RC_ASSERT(values_of(attribute.name) ==
                attribute.value(1) + " " + (attribute.second_is_null && !attribute.required ? "" : second));
    } else if (attribute.required) {
      RC_ASSERT(values_of(attribute.name) == second + " " + second);
    }
  }
}

void check_catalog(Connection& db, const std::set<std::string>& expected) {
  const std::set<std::string> actual = catalog_of(db);
  if (actual == expected) return;
  RC_FAIL(join(actual, "",
               [&](const std::string& fact) { return expected.contains(fact) ? "" : "\n+ " + fact; }) +
          join(expected, "",
               [&](const std::string& fact) { return actual.contains(fact) ? "" : "\n- " + fact; }));
}

void check_one_pair(Site& live, Site& twin) {
  const Application before = any_application();
  const Application after = any_successor(before);
  const bool online = one_in(4);
  const bool rolls_back = one_in(4);
  for (const Application* each : {&before, &after}) {
    RC_LOG() << join(*each, "", [&](const Model& model) { return source_of(model, *each); }) << "----\n";
  }

  live.start(before);
  const std::set<std::string> first_catalog = rolls_back ? catalog_of(live.db()) : std::set<std::string>();
  insert_rows(live.db(), before);
  live.declare(after);
  twin.db().drop_everything();  // On a server it is the scratch database too.
  const std::vector<PlannedFile> files = generate(live.context(), {.force = true, .online = online}).files;
  for (const PlannedFile& file : files) RC_LOG() << file.name << "\n" << file.sql;
  migrate(live.context(), {});

  twin.start(after);
  check_catalog(live.db(), catalog_of(twin.db()));
  for (const Model& model : after) {
    if (!model.old_table.empty()) check_values(live.db(), model);
  }
  RC_ASSERT(generate(live.context()).up_to_date());

  if (!rolls_back || files.empty()) return;
  delete_rows(live.db(), after);
  rollback(live.context(), {.steps = files.size(), .force = true});
  check_catalog(live.db(), first_catalog);
}

class Evolution : public ::testing::TestWithParam<std::string> {};

TEST_P(Evolution, LeadsFromOneSchemaToTheOther) {
  Site live(GetParam(), "live");
  Site twin(GetParam(), "twin");
  if (GetParam() != "sqlite") live.context().scratch_url = twin.context().url;
  EXPECT_TRUE(rc::check([&] { check_one_pair(live, twin); }));
}

INSTANTIATE_TEST_SUITE_P(Engines, Evolution, ::testing::Values("sqlite", "postgres", "mariadb", "mysql"),
                         [](const auto& engine) { return engine.param; });

}  // namespace
}  // namespace varve::testing
