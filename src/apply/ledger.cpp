#include "apply/ledger.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/catalog.hpp"
#include "history/format.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// Each row of varve's own tables says which format it is in. In the first, a checksum is the SHA-256 of
/// the decoded text.
constexpr int kFormat = 1;

const LedgerSql& ledger_sql(const Connection& db) { return rules_of(db.dialect()).ledger_sql(); }

std::string listing_tables(const Connection& db, const std::string& schema) {
  return fmt::format(
      fmt::runtime(ledger_sql(db).existing_tables),
      fmt::format("('{}', '{}', '{}', '{}')", kLedger, kChecksumsTable, kHeadersTable, kProgressTable),
      quote_text(db.dialect(), schema));
}

std::string own_table(const LedgerSql& sql, std::string_view columns) {
  return fmt::format("(migration {} NOT NULL PRIMARY KEY, format INTEGER NOT NULL, {}){}", sql.key_type,
                     columns, sql.table_options);
}

std::string text_at(Row& row, std::size_t column) { return std::move(row.at(column)).value_or(""); }

/// Why a table with these columns cannot be the ledger. Empty if it can.
std::string flaw_in(const std::vector<Row>& columns) {
  bool has_id = false;
  bool has_name = false;
  for (const Row& column : columns) {
    const std::string name = lower(field(column, 0));
    has_id = has_id || name == "id";
    has_name = has_name || name == "migration";
    if (name == "migration" && field(column, 2) != "1")
      return "its column `migration` cannot hold every name";
    if (name != "migration" && field(column, 1) == "1")
      return fmt::format("it requires a value for `{}`", field(column, 0));
  }
  return has_id && has_name ? "" : fmt::format("it has no column `{}`", has_name ? "id" : "migration");
}

/// Other tools have a table `migrations` too. Throws unless varve can read the one in this schema, and add
/// a row to it by a file's name alone.
void require_ledger_shape(Connection& db, const std::string& schema) {
  const std::string flaw = flaw_in(db.query(fmt::format(
      fmt::runtime(rules_of(db.dialect()).ledger_sql().ledger_columns), quote_text(db.dialect(), schema))));
  if (flaw.empty()) return;
  throw Error({.code = "foreign-ledger",
               .message = fmt::format("the table `{}` is another tool's: {}", kLedger, flaw),
               .hint =
                   "check that this is the database that you meant; if that tool is no longer used on it, "
                   "run `ALTER TABLE migrations RENAME TO old_migrations`"});
}

}  // namespace

const Progress* find_begun(std::span<const Progress> unfinished, std::string_view name) {
  const Progress* progress = find_named(unfinished, name);
  return progress != nullptr && progress->begun() ? progress : nullptr;
}

Ledger::Ledger(Connection& db) : db_(db), schema_(db.home_schema()) {}

std::string Ledger::qualified(std::string_view table) const {
  return fmt::format("{}.{}", quote_name(db_.dialect(), schema_), table);
}

std::string Ledger::progress_table() const { return qualified(kProgressTable); }

std::string Ledger::key(std::string_view name) const {
  if (!ledger_sql(db_).binary) return quote_text(db_.dialect(), name);
  return fmt::format("X'{}'", to_hex(name));
}

std::string Ledger::deleting(std::string_view table, std::string_view name) const {
  return fmt::format("DELETE FROM {} WHERE migration = {}", qualified(table),
                     table == kLedger ? quote_text(db_.dialect(), name) : key(name));
}

std::string Ledger::replacing(std::string_view table, std::string_view keys, std::string_view rows) const {
  if (ledger_sql(db_).has_replace) return fmt::format("REPLACE INTO {} VALUES {}", qualified(table), rows);
  return fmt::format("DELETE FROM {0} WHERE migration IN ({1}); INSERT INTO {0} VALUES {2}", qualified(table),
                     keys, rows);
}

bool Ledger::exists(std::string_view table) {
  if (!contains(tables_, table)) tables_ = db_.column(listing_tables(db_, schema_));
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

std::optional<Header> Ledger::kept_header(const LedgerRow& row) {
  if (row.checksum.empty() || !exists(kHeadersTable)) return std::nullopt;
  std::vector<Row> kept =
      db_.query(fmt::format("SELECT format, checksum, header FROM {} WHERE migration = {}",
                            qualified(kHeadersTable), key(row.name)));
  if (kept.empty() || field(kept.front(), 1) != row.checksum) return std::nullopt;
  require_format(parse_integer(field(kept.front(), 0)).value_or(0), kFormat, kHeadersTable);
  return parse_header(field(kept.front(), 2), row.name);
}

void Ledger::create() {
  const LedgerSql& sql = ledger_sql(db_);
  tables_.clear();
  if (exists(kLedger)) require_ledger_shape(db_, schema_);
  if (!exists(kChecksumsTable)) {
    db_.query(fmt::format("CREATE TABLE {} {}", qualified(kChecksumsTable),
                          own_table(sql, "checksum VARCHAR(64) NOT NULL, ran INTEGER NOT NULL")));
  }
  if (!exists(kProgressTable)) {
    const std::string columns = fmt::format(
        "statements BIGINT NOT NULL, digest VARCHAR(64) NOT NULL, footprint TEXT NOT NULL, session {}",
        sql.note_type);
    db_.query(fmt::format("CREATE TABLE {} {}", qualified(kProgressTable), own_table(sql, columns)));
  }
  if (!exists(kHeadersTable)) {
    const std::string columns = fmt::format("checksum VARCHAR(64) NOT NULL, header {}", sql.note_type);
    db_.query(fmt::format("CREATE TABLE {} {}", qualified(kHeadersTable), own_table(sql, columns)));
  }
  if (!exists(kLedger)) {
    db_.query(fmt::format("DELETE FROM {}; DELETE FROM {}; CREATE TABLE {} {}", qualified(kChecksumsTable),
                          qualified(kProgressTable), qualified(kLedger), sql.ledger_definition));
  }
}

std::string Ledger::storing_checksums(const std::vector<Recording>& files) const {
  const auto key_of = [this](const Recording& each) { return key(each.file->name); };
  const auto row_of = [&](const Recording& each) {
    return fmt::format("({}, {}, '{}', {})", key_of(each), kFormat, each.file->checksum,
                       each.entry == Entry::ran ? 1 : 0);
  };
  const auto header_of = [&](const Recording& each) {
    return fmt::format("({}, {}, '{}', {})", key_of(each), kFormat, each.file->checksum, key(each.header));
  };
  const std::string keys = join(files, ", ", key_of);
  return replacing(kChecksumsTable, keys, join(files, ", ", row_of)) + "; " +
         replacing(kHeadersTable, keys, join(files, ", ", header_of));
}

void Ledger::record(const std::vector<Recording>& files) {
  if (files.empty()) return;
  const auto name_of = [this](const Recording& each) { return quote_text(db_.dialect(), each.file->name); };
  db_.query(fmt::format("INSERT INTO {} (migration) VALUES ({}); {}", qualified(kLedger),
                        join(files, "), (", name_of), storing_checksums(files)));
}

void Ledger::store_checksums(const std::vector<Recording>& files) {
  if (!files.empty()) db_.query(storing_checksums(files));
}

void Ledger::repoint(const LedgerRow& row, const Migration& file) {
  db_.query(fmt::format("UPDATE {} SET migration = {} WHERE migration = {}; {}; {}", qualified(kLedger),
                        quote_text(db_.dialect(), file.name), quote_text(db_.dialect(), row.name),
                        deleting(kChecksumsTable, row.name),
                        storing_checksums({{&file, row.ran ? Entry::ran : Entry::not_run}})));
}

void Ledger::remove(const std::string& name) {
  db_.query(fmt::format("{}; {}; {}; {}; {}; {}", deleting(kLedger, name), deleting(kChecksumsTable, name),
                        deleting(kHeadersTable, name), deleting(kProgressTable, name),
                        deleting(kProgressTable, undo_bookmark(name)),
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
