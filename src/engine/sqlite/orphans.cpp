#include "engine/sqlite/orphans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

/// False when a key is aimed at columns that are not unique, which SQLite cannot check.
bool count_into(Orphans& orphans, Connection& db, std::string_view arguments) {
  try {
    const std::string sql = fmt::format(
        R"(SELECT "table", parent, count(*) FROM pragma_foreign_key_check{} GROUP BY 1, 2)", arguments);
    for (const Row& row : db.query(sql)) {
      orphans[{row[0].value_or(""), row[1].value_or("")}] = parse_integer(row[2].value_or("")).value_or(0);
    }
    return true;
  } catch (const EngineError& error) {
    if (!error.failure().message.starts_with("foreign key mismatch")) throw;
    return false;
  }
}

}  // namespace

Orphans count_orphans(Connection& db) {
  Orphans orphans;
  if (count_into(orphans, db, "")) return orphans;
  for (const std::string& table : db.table_names()) {
    count_into(orphans, db, fmt::format("({})", quote_text(Dialect::sqlite, table)));
  }
  return orphans;
}

void require_no_new_orphans(Connection& db, const Orphans& before,
                            const std::vector<std::string>& tables_before) {
  const Orphans now = count_orphans(db);
  if (now.empty()) return;
  // The old orphans of a table that was renamed turn up under its new name.
  const std::vector<std::string> tables = db.table_names();
  const bool lost_table = !std::ranges::includes(tables, tables_before);  // Then a new one may be that one.
  std::multiset<std::int64_t> renamed;
  for (const auto& [key, count] : before) {
    const bool gone = !contains(tables, key.first) || !contains(tables, key.second);
    if (gone && !now.contains(key)) renamed.insert(count);
  }
  for (const auto& [key, count] : now) {
    const std::int64_t* known = find_in(before, key);
    if (const auto old = renamed.find(count); known == nullptr && old != renamed.end()) {
      renamed.erase(old);
      continue;
    }
    const std::int64_t added = count - (known == nullptr ? 0 : *known);
    const bool are_new =
        !contains(tables_before, key.first) && !contains(tables_before, key.second) && !lost_table;
    if (added <= 0 || are_new) continue;
    throw Error(
        {.code = "orphan-rows",
         .message = fmt::format("with foreign keys off, the file leaves {} of `{}` without a parent in `{}`",
                                counted(static_cast<std::size_t>(added), "row"), key.first, key.second),
         .hint = "delete or repoint those rows in the same file; nothing cascades while keys are off"});
  }
}

}  // namespace varve::sqlite
