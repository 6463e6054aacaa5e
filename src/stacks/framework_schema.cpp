#include "stacks/framework_schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/lookups.hpp"
#include "io/random.hpp"
#include "stacks/by_engine.hpp"
#include "stacks/mentions.hpp"

namespace varve::stacks {
namespace {

using Group = FrameworkTable::Group;
using Statements = std::vector<std::string>;

/// Each statement does nothing where its work is done already, as far as the engine has words for that.
Statements statements_for(Dialect dialect, const Changes& changes, const Schema& live) {
  if (changes.empty()) return {};
  Statements statements;
  // The application wrote its times in the server's time zone, so a TIMESTAMP must be converted in that zone.
  for (const Statement& each : render(dialect, changes, live, {.engine_converts = true}).statements)
    statements.push_back(rules_of(dialect).if_missing(each.sql));
  return statements;
}

const Column* column_of(Dialect dialect, const Table& table, const std::string& name) {
  return find_where(table.columns,
                    [&](const Column& column) { return comparable_name(dialect, column.name) == name; });
}

/// An engine with index prefixes cannot index a whole TEXT column.
Index with_prefixes(Dialect dialect, const Table& table, Index index) {
  if (!syntax_of(dialect).index_prefixes) return index;
  for (IndexPart& part : index.parts) {
    const Column* column = find_named(table.columns, part.column);
    if (column != nullptr &&
        (column->type.kind == TypeKind::text || lower(column->type.name).ends_with("text")))
      part.prefix = 255;
  }
  return index;
}

Change creation(Dialect dialect, Table table) {
  for (Index& index : table.indexes) index = with_prefixes(dialect, table, index);
  return CreateTable{std::move(table)};
}

/// The changes that must succeed: the table itself, or else the columns that it lacks.
Changes required_changes(Dialect dialect, const FrameworkTable& wanted, const Schema& live) {
  const Table* table = find_in(live.tables, wanted.definition.name);
  if (table == nullptr) {
    const bool creates =
        wanted.group != Group::application && (wanted.needs.empty() || live.tables.contains(wanted.needs));
    return creates ? Changes{creation(dialect, wanted.definition)} : Changes{};
  }
  Changes changes;
  for (const Column& column : wanted.definition.columns) {
    if (contains(wanted.added_if_missing, column.name) && column_of(dialect, *table, column.name) == nullptr)
      changes.emplace_back(AddColumn{table->name, column});
  }
  return changes;
}

bool can_refer_to_users(Dialect dialect, const Table& table, const Schema& live) {
  const Capabilities& engine = capabilities_of(dialect);
  const Table* users = find_in(live.tables, "users");
  const Column* key = column_of(dialect, table, "user_id");
  if (!engine.alters_constraints || users == nullptr || key == nullptr) return false;
  if (users->primary_key.columns != Statements{"id"}) return false;
  const ColumnType& id = column_of(dialect, *users, "id")->type;
  const auto is_whole = [](const ColumnType& type) {
    return type.kind == TypeKind::integer || type.kind == TypeKind::bigint;
  };
  return id == key->type || (!engine.keys_need_same_type && is_whole(id) && is_whole(key->type));
}

std::optional<ForeignKey> missing_user_key(Dialect dialect, const Table& table, const Schema& live) {
  ForeignKey wanted{.name = table.name + "_user_id_fk",
                    .columns = {"user_id"},
                    .target = "users",
                    .target_columns = {"id"},
                    .on_delete = "CASCADE"};
  const bool exists = std::ranges::any_of(table.foreign_keys, [&](const ForeignKey& key) {
    return key.name == wanted.name || key.columns == wanted.columns;
  });
  if (exists || !can_refer_to_users(dialect, table, live)) return std::nullopt;
  return wanted;
}

/// The changes that may fail, on existing rows or on a shape that the history gave the table.
Changes optional_changes(Connection& db, const FrameworkTable& wanted, const Schema& live) {
  const Dialect dialect = db.dialect();
  const Table* table = find_in(live.tables, wanted.definition.name);
  if (table == nullptr) return {};
  Changes changes;
  const auto has_column = [&](const IndexPart& part) {
    return column_of(dialect, *table, part.column) != nullptr;
  };
  for (const Index& index : wanted.definition.indexes) {
    const bool missing = !index.constraint && find_named(table->indexes, index.name) == nullptr &&
                         std::ranges::all_of(index.parts, has_column) &&
                         !is_index_name_taken(db, table->name, index.name);
    if (missing) changes.emplace_back(AddIndex{table->name, with_prefixes(dialect, *table, index)});
  }
  if (const auto key = wanted.refers_to_user ? missing_user_key(dialect, *table, live) : std::nullopt)
    changes.emplace_back(AddForeignKey{table->name, *key});
  if (!by_engine(dialect).converts_timestamps) return changes;
  for (const Column& column : table->columns) {
    if (!equal_ignoring_case(column.type.name, "timestamp") ||
        find_named(wanted.definition.columns, column.name) == nullptr)
      continue;
    Column converted = column;
    converted.type = {TypeKind::datetime};
    changes.emplace_back(AlterColumn{table->name, column, std::move(converted)});
  }
  return changes;
}

/// Each change has its own statement, so that one failure does not stop the others.
Statements optional_statements(Connection& db, const FrameworkTable& wanted, const Schema& live) {
  Statements statements;
  for (const Change& change : optional_changes(db, wanted, live))
    append(statements, statements_for(db.dialect(), {change}, live));
  return statements;
}

bool lacks_personal_client(Connection& db, const Schema& live) {
  const Table* clients = find_in(live.tables, "oauth_clients");
  // '1' is true to a boolean and to an integer, on every engine.
  return clients != nullptr && column_of(db.dialect(), *clients, "personal_access_client") != nullptr &&
         db.query("SELECT 1 FROM oauth_clients WHERE personal_access_client = '1' LIMIT 1").empty();
}

}  // namespace

bool FrameworkSchema::wants(const FrameworkTable& table) const {
  return auth_ || table.group == Group::notification;
}

const FrameworkSchema::WantedTables& FrameworkSchema::wanted() {
  if (wanted_) return *wanted_;
  WantedTables tables;
  for (const FrameworkTable& table : fixed_tables(dialect_)) {
    if (wants(table)) tables.emplace(table.definition.name, table);
  }
  if (auth_) tables.emplace("users", users_additions(dialect_));

  std::vector<std::reference_wrapper<const ModelFacts>> models;
  for (const auto* each : {&application_.own_models(), &application_.default_models()})
    models.insert(models.end(), each->begin(), each->end());
  for (const ModelFacts& model : models) {
    if (auth_ && model.likes)
      tables.try_emplace(model.likes->table, likes_table(dialect_, model, *model.likes));
  }
  const Column uuid = uuid_column(dialect_);
  for (const ModelFacts& model : models) {
    if (!model.uses_uuid) continue;
    FrameworkTable& table = tables[model.table];
    table.definition.name = model.table;
    if (find_named(table.definition.columns, uuid.name) == nullptr) table.definition.columns.push_back(uuid);
    table.added_if_missing.push_back(uuid.name);
  }
  return wanted_.emplace(std::move(tables));
}

void FrameworkSchema::make_early_tables(Connection& db, std::span<const Migration> files) {
  const std::vector<std::string> present = db.table_names();
  std::vector<FrameworkTable> absent = fixed_tables(dialect_);
  std::erase_if(absent, [&](const FrameworkTable& table) {
    const bool early = table.group == Group::auth || table.group == Group::notification;
    return !early || !wants(table) || contains(present, table.definition.name);
  });
  std::vector<std::string> names;
  names.reserve(absent.size());
  for (const FrameworkTable& table : absent) names.push_back(table.definition.name);
  const std::map<std::string, Mention> mentions = first_mentions(dialect_, files, std::move(names));

  Changes changes;
  for (const FrameworkTable& table : absent) {
    const Mention* mention = find_in(mentions, table.definition.name);
    // Stacks makes the auth tables regardless, and then fails at a file that creates one unconditionally.
    const bool left_to_history =
        mention != nullptr && (*mention == Mention::creates ||
                               (*mention == Mention::creates_if_missing && table.group != Group::auth));
    if (!left_to_history) changes.push_back(creation(dialect_, table.definition));
  }
  run(db, statements_for(dialect_, changes, {}));
}

std::vector<std::string> FrameworkSchema::own_tables() {
  std::vector<std::string> names{"users"};
  for (const auto& [name, table] : wanted()) {
    if (table.group != Group::application) names.push_back(name);
    if (!table.needs.empty()) names.push_back(table.needs);
  }
  return names;
}

Schema FrameworkSchema::read_wanted(Connection& db) {
  std::vector<std::string> names = own_tables();
  for (const auto& [name, table] : wanted()) {
    if (table.group == Group::application) names.push_back(name);
  }
  return db.introspect(names);
}

bool FrameworkSchema::is_complete(Connection& db) {
  const Schema live = read_wanted(db);
  const auto is_there = [&](const auto& entry) {
    return required_changes(dialect_, entry.second, live).empty() &&
           optional_changes(db, entry.second, live).empty();
  };
  return std::ranges::all_of(wanted(), is_there) && !(auth_ && lacks_personal_client(db, live));
}

void FrameworkSchema::make_the_rest(Connection& db) {
  Schema live = read_wanted(db);
  Changes changes;
  for (const auto& [name, table] : wanted()) append(changes, required_changes(dialect_, table, live));
  if (!changes.empty()) {
    run(db, statements_for(dialect_, changes, live));
    live = read_wanted(db);
  }
  for (const auto& [name, table] : wanted()) {
    for (const std::string& statement : optional_statements(db, table, live))
      attempt(db, statement, statement);
  }
  if (auth_ && lacks_personal_client(db, live)) add_personal_client(db);
}

// On SQLite, Stacks' runner skips a file that only adds columns that exist, but fails at one that also does
// anything else. So columns and indexes come in separate batches.
Statements FrameworkSchema::next_statements(Connection& db, const std::string& table) {
  const FrameworkTable* each = find_in(wanted(), table);
  if (each == nullptr) return {};
  const Schema live = db.introspect({table, each->needs.empty() ? "users" : each->needs});
  Statements statements = statements_for(dialect_, required_changes(dialect_, *each, live), live);
  if (statements.empty()) statements = optional_statements(db, *each, live);
  Statements guarded;
  for (const std::string& statement : statements) append(guarded, rules_of(dialect_).with_guard(statement));
  return guarded;
}

void FrameworkSchema::run(Connection& db, const Statements& statements) {
  if (statements.empty()) return;
  const bool own_transaction = capabilities_of(dialect_).transactional_ddl && !db.in_transaction();
  if (own_transaction) db.execute(capabilities_of(dialect_).begin_writing);
  try {
    for (const std::string& statement : statements) {
      observer_.detail("for the framework: " + statement.substr(0, statement.find(" (\n")));
      db.execute(statement);
    }
    if (own_transaction) db.execute("COMMIT");
  } catch (const EngineError& error) {
    if (own_transaction) db.roll_back();
    Failure failure = error.failure();
    failure.message = "while making what Stacks keeps outside the history: " + failure.message;
    throw EngineError(std::move(failure));
  }
}

void FrameworkSchema::attempt(Connection& db, const std::string& statement, const std::string& what) {
  const bool needs_savepoint = capabilities_of(dialect_).error_aborts_transaction && db.in_transaction();
  if (needs_savepoint) db.execute("SAVEPOINT varve_framework");
  try {
    db.execute(statement);
    observer_.detail("for the framework: " + what);
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::statement)) throw;
    if (needs_savepoint) db.execute("ROLLBACK TO varve_framework");
    observer_.warn(
        {.code = "framework-object",
         .message = fmt::format("could not do this for the framework: {}: {}", what, error.failure().message),
         .hint = "the history is applied regardless, and every `migrate` tries this again",
         .severity = Severity::warning});
  }
}

void FrameworkSchema::add_personal_client(Connection& db) {
  const std::string insert = fmt::format(
      "INSERT INTO oauth_clients (name, secret, provider, redirect, personal_access_client, password_client, "
      "revoked) VALUES ('Personal Access Client', '{0}', 'local', 'http://localhost', {1}, {2}, {2})",
      random_hex(40), by_engine(dialect_).true_value, by_engine(dialect_).false_value);
  attempt(db, insert, "add the personal access client");
}

bool FrameworkSchema::makes(const std::string& table, std::string_view name) {
  const FrameworkTable* made = find_in(wanted(), table);
  return made != nullptr && (find_named(made->definition.columns, name) != nullptr ||
                             find_named(made->definition.indexes, name) != nullptr);
}

}  // namespace varve::stacks
