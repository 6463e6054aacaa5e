#include "apply/ledger.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "apply/ledger_shape.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/format.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// Each row of varve's own tables says which format it is in. In the first, a checksum is the SHA-256 of
/// the decoded text.
constexpr int kFormat = 1;

std::string listing_tables(Dialect dialect, const std::string& schema) {
  const std::string names = fmt::format("('{}', '{}', '{}')", kLedger, kChecksumsTable, kProgressTable);
  // The limit ends the scan, since these tables are usually the first.
  if (dialect == Dialect::sqlite)
    return fmt::format(
        "SELECT lower(name) FROM main.sqlite_master WHERE name COLLATE NOCASE IN {} "
        "AND type <> 'trigger' LIMIT 3",
        names);
  const std::string_view tables =
      dialect == Dialect::postgres
          ? "SELECT relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = "
            "relnamespace "
            "WHERE relname IN {} AND nspname = {}"
          : "SELECT table_name FROM information_schema.tables WHERE table_name IN {} AND table_schema = {}";
  return fmt::format(fmt::runtime(tables), names, quote_text(dialect, schema));
}

std::string_view ledger_columns(Dialect dialect) {
  switch (dialect) {
    case Dialect::sqlite:
      break;
    case Dialect::postgres:
      return "id SERIAL PRIMARY KEY, migration VARCHAR(255) NOT NULL UNIQUE, "
             "executed_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP";
    case Dialect::mysql:
      return "id INT AUTO_INCREMENT PRIMARY KEY, migration VARCHAR(255) NOT NULL UNIQUE, "
             "executed_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP";
  }
  return "id INTEGER PRIMARY KEY AUTOINCREMENT, migration TEXT NOT NULL UNIQUE, "
         "executed_at DATETIME DEFAULT CURRENT_TIMESTAMP";
}

std::string own_table(Dialect dialect, std::string_view columns) {
  const bool mysql = dialect == Dialect::mysql;
  return fmt::format("(migration {} NOT NULL PRIMARY KEY, format INTEGER NOT NULL, {}){}",
                     mysql ? "VARBINARY(300)" : "TEXT", columns, mysql ? " ENGINE=InnoDB" : "");
}

std::string text_at(Row& row, std::size_t column) { return std::move(row.at(column)).value_or(""); }

}  // namespace

Ledger::Ledger(Connection& db) : db_(db), schema_(db.home_schema()) {}

std::string Ledger::qualified(std::string_view table) const {
  return fmt::format("{}.{}", quote_name(db_.dialect(), schema_), table);
}

std::string Ledger::progress_table() const { return qualified(kProgressTable); }

// Bytes mean the same whatever character set and mode a MySQL file has switched to.
std::string Ledger::key(std::string_view name) const {
  if (db_.dialect() != Dialect::mysql) return quote_text(db_.dialect(), name);
  return fmt::format("X'{}'", join(name, "", [](unsigned char byte) { return fmt::format("{:02x}", byte); }));
}

std::string Ledger::deleting(std::string_view table, std::string_view name) const {
  return fmt::format("DELETE FROM {} WHERE migration = {}", qualified(table),
                     table == kLedger ? quote_text(db_.dialect(), name) : key(name));
}

std::string Ledger::replacing(std::string_view table, std::string_view keys, std::string_view rows) const {
  if (db_.dialect() != Dialect::postgres)
    return fmt::format("REPLACE INTO {} VALUES {}", qualified(table), rows);
  return fmt::format("DELETE FROM {0} WHERE migration IN ({1}); INSERT INTO {0} VALUES {2}", qualified(table),
                     keys, rows);
}

bool Ledger::exists(std::string_view table) {
  if (!contains(tables_, table)) tables_ = db_.column(listing_tables(db_.dialect(), schema_));
  return contains(tables_, table);
}

std::vector<Row> Ledger::own_rows(std::string_view table, std::string_view columns) {
  // A tool that drops the ledger leaves these tables behind, and then they say nothing.
  if (!exists(kLedger) || !exists(table)) return {};
  const std::string newest = db_.value(fmt::format("SELECT max(format) FROM {}", qualified(table)));
  if (newest.empty()) return {};
  require_format(parse_integer(newest).value_or(0), kFormat, table);
  return db_.query(fmt::format("SELECT migration, {} FROM {}", columns, qualified(table)));
}

std::vector<LedgerRow> Ledger::rows() {
  if (!exists(kLedger)) return {};
  require_ledger_shape(db_, schema_);
  std::vector<LedgerRow> rows;
  for (std::string& name :
       db_.column(fmt::format("SELECT migration FROM {} ORDER BY id", qualified(kLedger)))) {
    rows.push_back({.name = std::move(name)});
  }
  std::unordered_map<std::string_view, LedgerRow*> by_name(rows.size());
  for (LedgerRow& row : rows) by_name.emplace(row.name, &row);
  for (Row& kept : own_rows(kChecksumsTable, "checksum, ran")) {
    if (LedgerRow* const* row = find_in(by_name, text_at(kept, 0))) {
      (*row)->checksum = text_at(kept, 1);
      (*row)->ran = text_at(kept, 2) != "0";
    }
  }
  return rows;
}

std::vector<Progress> Ledger::unfinished() {
  std::vector<Progress> files;
  for (Row& row : own_rows(kProgressTable, "statements, digest, footprint, session")) {
    files.push_back({.name = text_at(row, 0),
                     .statements = static_cast<std::size_t>(parse_integer(text_at(row, 1)).value_or(0)),
                     .digest = text_at(row, 2),
                     .footprint = text_at(row, 3),
                     .session = text_at(row, 4)});
  }
  return files;
}

bool Ledger::has(std::string_view name) {
  return !db_.query(fmt::format("SELECT 1 FROM {} WHERE migration = {}", qualified(kLedger),
                                quote_text(db_.dialect(), name)))
              .empty();
}

void Ledger::create() {
  const Dialect dialect = db_.dialect();
  tables_.clear();
  if (exists(kLedger)) require_ledger_shape(db_, schema_);
  if (!exists(kChecksumsTable)) {
    db_.query(fmt::format("CREATE TABLE {} {}", qualified(kChecksumsTable),
                          own_table(dialect, "checksum VARCHAR(64) NOT NULL, ran INTEGER NOT NULL")));
  }
  if (!exists(kProgressTable)) {
    const std::string columns = fmt::format(
        "statements BIGINT NOT NULL, digest VARCHAR(64) NOT NULL, footprint TEXT NOT NULL, session {}",
        dialect == Dialect::mysql ? "LONGBLOB" : "TEXT");
    db_.query(fmt::format("CREATE TABLE {} {}", qualified(kProgressTable), own_table(dialect, columns)));
  }
  if (!exists(kLedger)) {
    db_.query(fmt::format("DELETE FROM {}; DELETE FROM {}; CREATE TABLE {} ({}){}",
                          qualified(kChecksumsTable), qualified(kProgressTable), qualified(kLedger),
                          ledger_columns(dialect),
                          dialect == Dialect::mysql ? " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4" : ""));
  }
}

std::string Ledger::vouching(const std::vector<Recording>& files) const {
  const auto key_of = [this](const Recording& each) { return key(each.first->name); };
  const auto row_of = [&](const Recording& each) {
    return fmt::format("({}, {}, '{}', {})", key_of(each), kFormat, each.first->checksum,
                       each.second == Entry::ran ? 1 : 0);
  };
  return replacing(kChecksumsTable, join(files, ", ", key_of), join(files, ", ", row_of));
}

void Ledger::record(const std::vector<Recording>& files) {
  if (files.empty()) return;
  const auto name_of = [this](const Recording& each) { return quote_text(db_.dialect(), each.first->name); };
  db_.query(fmt::format("INSERT INTO {} (migration) VALUES ({}); {}", qualified(kLedger),
                        join(files, "), (", name_of), vouching(files)));
}

void Ledger::vouch_for(const std::vector<Recording>& files) {
  if (!files.empty()) db_.query(vouching(files));
}

void Ledger::repoint(const LedgerRow& row, const Migration& file) {
  db_.query(fmt::format("UPDATE {} SET migration = {} WHERE migration = {}; {}; {}", qualified(kLedger),
                        quote_text(db_.dialect(), file.name), quote_text(db_.dialect(), row.name),
                        deleting(kChecksumsTable, row.name),
                        vouching({{&file, row.ran ? Entry::ran : Entry::not_run}})));
}

void Ledger::remove(const std::string& name) {
  db_.query(fmt::format("{}; {}; {}; {}; {}", deleting(kLedger, name), deleting(kChecksumsTable, name),
                        deleting(kProgressTable, name), deleting(kProgressTable, undo_bookmark(name)),
                        deleting(kProgressTable, undo_script(name))));
}

std::string Ledger::saving(const Progress& progress) const {
  return replacing(
      kProgressTable, key(progress.name),
      fmt::format("({}, {}, {}, '{}', {}, {})", key(progress.name), kFormat, progress.statements,
                  progress.digest, quote_text(db_.dialect(), progress.footprint), progress.session));
}

void Ledger::keep_note(std::string_view name, std::string_view text) {
  db_.query(saving({.name = std::string(name), .session = key(text)}));
}

void Ledger::forget_progress(std::string_view name) { db_.query(deleting(kProgressTable, name)); }

}  // namespace varve
