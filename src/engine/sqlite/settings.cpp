#include "engine/sqlite/settings.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/values.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

/// Without `foreign_keys`, which the executor switches itself, and `defer_foreign_keys`, which ends with
/// the transaction: turning that off earlier would forget the violations.
constexpr auto kOfTheConnection =
    std::to_array<std::string_view>({"analysis_limit",     "automatic_index",
                                     "busy_timeout",       "cache_size",
                                     "cache_spill",        "case_sensitive_like",
                                     "cell_size_check",    "checkpoint_fullfsync",
                                     "fullfsync",          "ignore_check_constraints",
                                     "journal_mode",       "journal_size_limit",
                                     "legacy_alter_table", "locking_mode",
                                     "max_page_count",     "mmap_size",
                                     "query_only",         "read_uncommitted",
                                     "recursive_triggers", "reverse_unordered_selects",
                                     "secure_delete",      "synchronous",
                                     "temp_store",         "threads",
                                     "trusted_schema",     "wal_autocheckpoint",
                                     "writable_schema"});

}  // namespace

std::optional<SettingChange> pragma_in(std::string_view statement) {
  if (!Cursor(Dialect::sqlite, statement).at("PRAGMA")) return std::nullopt;
  return effects_of(Dialect::sqlite, statement).settings.front();
}

bool sets_connection(const SettingChange& pragma) {
  return !pragma.value.empty() && contains(kOfTheConnection, pragma.name);
}

void SessionSettings::observe(std::string_view statement) {
  attached_ = attached_ || Cursor(Dialect::sqlite, statement).at("ATTACH");
  const std::optional<SettingChange> pragma = pragma_in(statement);
  if (!pragma || !sets_connection(*pragma) || before_.contains(pragma->name)) return;
  const std::string value = db_.value("PRAGMA " + pragma->name);
  before_[pragma->name] = value.empty() ? "0" : value;  // `case_sensitive_like` cannot be asked.
}

void SessionSettings::restore() {
  for (const auto& [name, value] : std::exchange(before_, {})) {
    // Going into or out of WAL changes the file, and is what such a migration is for.
    if (name == "journal_mode" && (value == "wal" || db_.value("PRAGMA journal_mode") == "wal")) continue;
    // A dump writes a virtual table straight into the schema table, which must then be read again.
    db_.query(fmt::format("PRAGMA {} = {}", name, name == "writable_schema" ? "RESET" : value));
    if (name == "busy_timeout") db_.install_handlers();
  }
  if (!std::exchange(attached_, false)) return;
  for (const std::string& name : db_.column("SELECT name FROM pragma_database_list WHERE seq > 1"))
    db_.query("DETACH " + quote_name(Dialect::sqlite, name));
}

void SessionSettings::drop_temporaries() {
  for (const Row& object :
       db_.query("SELECT type, name FROM temp.sqlite_master WHERE type <> 'index' AND "
                 "name NOT GLOB 'sqlite_*' ORDER BY type <> 'trigger', rootpage > 0, rowid DESC")) {
    db_.query(fmt::format("DROP {} IF EXISTS temp.{}", field(object, 0),
                          quote_name(Dialect::sqlite, field(object, 1))));
  }
}

}  // namespace varve::sqlite
