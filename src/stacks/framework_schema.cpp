#include "stacks/framework_schema.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/session/engine_error.hpp"
#include "io/files.hpp"
#include "stacks/framework_sql.hpp"
#include "stacks/live_catalog.hpp"
#include "stacks/mentions.hpp"

namespace varve::stacks {
namespace {

using Group = FrameworkTable::Group;
using Statements = std::vector<std::string>;

const Column* column_of(Dialect dialect, const Table& table, const std::string& name) {
  return find_where(table.columns,
                    [&](const Column& column) { return comparable(dialect, column.name) == name; });
}

/// What must be made: the table, or else its retrofitted columns.
Statements essentials(Dialect dialect, const FrameworkTable& wanted, const std::string& needs,
                      const Schema& live) {
  const Table* table = find_in(live.tables, wanted.name);
  if (table == nullptr) {
    const bool creates = wanted.group != Group::application && (needs.empty() || live.tables.contains(needs));
    return creates ? create_table_sql(dialect, wanted) : Statements{};
  }
  std::vector<FrameworkColumn> missing;
  for (const FrameworkColumn& column : wanted.columns) {
    if (column.retrofitted && column_of(dialect, *table, column.name) == nullptr) missing.push_back(column);
  }
  return add_columns_sql(dialect, wanted.name, missing);
}

bool can_refer_to_users(Dialect dialect, const Table& table, const Schema& live) {
  const Table* users = find_in(live.tables, "users");
  const Column* key = column_of(dialect, table, "user_id");
  if (users == nullptr || key == nullptr || users->primary_key.columns != Statements{"id"}) return false;
  const ColumnType& id = column_of(dialect, *users, "id")->type;
  const auto is_whole = [](const ColumnType& type) {
    return type.kind == TypeKind::integer || type.kind == TypeKind::bigint;
  };
  return id == key->type || (dialect == Dialect::postgres && is_whole(id) && is_whole(key->type));
}

bool lacks_user_key(const Table& table) {
  return std::ranges::none_of(table.foreign_keys, [&](const ForeignKey& key) {
    return key.name == table.name + "_user_id_fk" || key.columns == Statements{"user_id"};
  });
}

/// What rows, or a shape that the history chose, may stand in the way of.
Statements refinements(Connection& db, const FrameworkTable& wanted, const Schema& live) {
  const Dialect dialect = db.dialect();
  const Table* table = find_in(live.tables, wanted.name);
  if (table == nullptr) return {};
  Statements statements;
  const auto has_column = [&](const std::string& name) {
    return column_of(dialect, *table, name) != nullptr;
  };
  for (const FrameworkIndex& index : wanted.indexes) {
    const bool missing = find_named(table->indexes, index.name) == nullptr &&
                         std::ranges::all_of(index.columns, has_column) &&
                         !has_index(db, table->name, index.name);
    if (missing) statements.push_back(add_index_sql(dialect, *table, index));
  }
  if (dialect == Dialect::sqlite) return statements;
  if (wanted.refers_to_user && lacks_user_key(*table) && can_refer_to_users(dialect, *table, live)) {
    statements.push_back(add_user_key_sql(dialect, table->name));
  }
  for (const Column& column : table->columns) {
    const bool outdated = dialect == Dialect::mysql && equal_ignoring_case(column.type.name, "timestamp") &&
                          find_named(wanted.columns, column.name) != nullptr;
    if (outdated) statements.push_back(to_datetime_sql(table->name, column));
  }
  return statements;
}

std::string random_secret() {
  std::array<unsigned char, 40> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) fail_with_errno("get", "random bytes");
  return join(bytes, "", [](unsigned char byte) { return fmt::format("{:02x}", byte); });
}

}  // namespace

bool FrameworkSchema::wants(const FrameworkTable& table) const {
  return auth_ || table.group == Group::notification;
}

const FrameworkSchema::WantedTables& FrameworkSchema::wanted() {
  if (wanted_) return *wanted_;
  WantedTables tables;
  for (const FrameworkTable& table : fixed_tables()) {
    if (wants(table)) tables[table.name].table = table;
  }
  if (auth_) tables[users_additions().name].table = users_additions();

  std::vector<ModelFacts> models = application_.own_models();
  append(models, application_.default_models());
  for (const ModelFacts& model : models) {
    if (auth_ && model.likes)
      tables.try_emplace(model.likes->table, Wanted{likes_table(*model.likes), model.table});
  }
  for (const ModelFacts& model : models) {
    if (!model.uses_uuid) continue;
    FrameworkTable& table = tables[model.table].table;
    table.name = model.table;
    if (FrameworkColumn* own = find_named(table.columns, uuid_column().name)) {
      own->retrofitted = true;
    } else {
      table.columns.push_back(uuid_column());
    }
  }
  return wanted_.emplace(std::move(tables));
}

void FrameworkSchema::make_early_tables(Connection& db, std::span<const Migration> files) {
  const std::vector<std::string> present = db.table_names();
  std::vector<std::string> absent;
  for (const FrameworkTable& table : fixed_tables()) {
    const bool early = table.group == Group::auth || table.group == Group::notification;
    if (early && wants(table) && !contains(present, table.name)) absent.push_back(table.name);
  }
  const std::map<std::string, Mention> mentions = first_mentions(db.dialect(), files, absent);
  Statements statements;
  for (const std::string& name : absent) {
    const FrameworkTable& table = *find_named(fixed_tables(), name);
    const Mention* mention = find_in(mentions, name);
    // Stacks makes the auth tables regardless, and then fails at a file that insists on creating one.
    const bool left_to_history =
        mention != nullptr && (*mention == Mention::creates ||
                               (*mention == Mention::creates_if_missing && table.group != Group::auth));
    if (!left_to_history) append(statements, create_table_sql(db.dialect(), table));
  }
  run(db, statements);
}

void FrameworkSchema::make_the_rest(Connection& db) {
  std::vector<std::string> names{users_additions().name};
  for (const auto& [name, each] : wanted()) {
    names.push_back(name);
    if (!each.needs.empty()) names.push_back(each.needs);
  }
  Schema live = db.introspect(names);
  Statements statements;
  for (const auto& [name, each] : wanted())
    append(statements, essentials(db.dialect(), each.table, each.needs, live));
  if (!statements.empty()) {
    run(db, statements);
    live = db.introspect(names);
  }
  for (const auto& [name, each] : wanted()) {
    for (const std::string& statement : refinements(db, each.table, live)) attempt(db, statement, statement);
  }
  if (auth_) add_personal_client(db, live);
}

// On SQLite, Stacks' runner passes over a file that holds only columns that exist, and fails at one that
// holds more. So columns and indexes come in separate batches.
Statements FrameworkSchema::next_statements(Connection& db, const std::string& table) {
  const Wanted* each = find_in(wanted(), table);
  if (each == nullptr) return {};
  const Schema live = db.introspect({table, each->needs.empty() ? users_additions().name : each->needs});
  Statements statements = essentials(db.dialect(), each->table, each->needs, live);
  if (statements.empty()) statements = refinements(db, each->table, live);
  if (db.dialect() != Dialect::mysql) return statements;
  Statements guarded;
  for (const std::string& statement : statements) append(guarded, guarded_for_mysql(statement));
  return guarded;
}

void FrameworkSchema::run(Connection& db, const Statements& statements) {
  if (statements.empty()) return;
  const bool brackets = db.dialect() != Dialect::mysql && !db.in_transaction();
  if (brackets) db.execute(db.dialect() == Dialect::sqlite ? "BEGIN IMMEDIATE" : "BEGIN");
  try {
    for (const std::string& statement : statements) {
      observer_.detail("for the framework: " + statement.substr(0, statement.find(" (\n")));
      db.execute(statement);
    }
    if (brackets) db.execute("COMMIT");
  } catch (const EngineError& error) {
    if (brackets) db.roll_back();
    Failure failure = error.failure();
    failure.message = "while making what Stacks keeps outside the history: " + failure.message;
    throw EngineError(std::move(failure));
  }
}

void FrameworkSchema::attempt(Connection& db, const std::string& statement, const std::string& what) {
  const bool shielded = db.dialect() == Dialect::postgres && db.in_transaction();
  if (shielded) db.execute("SAVEPOINT varve_framework");
  try {
    db.execute(statement);
    observer_.detail("for the framework: " + what);
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::statement)) throw;
    if (shielded) db.execute("ROLLBACK TO varve_framework");
    observer_.warn(
        {.code = "framework-object",
         .message = fmt::format("could not do this for the framework: {}: {}", what, error.failure().message),
         .hint = "the history is applied regardless, and every `migrate` tries this again",
         .severity = Severity::warning});
  }
}

void FrameworkSchema::add_personal_client(Connection& db, const Schema& live) {
  const Table* clients = find_in(live.tables, "oauth_clients");
  const Column* marker =
      clients == nullptr ? nullptr : column_of(db.dialect(), *clients, "personal_access_client");
  if (marker == nullptr) return;
  // '1' is true to a boolean and to an integer, on every engine.
  if (!db.query("SELECT 1 FROM oauth_clients WHERE personal_access_client = '1' LIMIT 1").empty()) return;
  attempt(db, personal_client_sql(db.dialect(), random_secret()), "add the personal access client");
}

}  // namespace varve::stacks
