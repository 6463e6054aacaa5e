#include "commands/rewind.hpp"

#include <fmt/core.h>

#include <utility>

#include "sql/quote.hpp"

namespace varve {
namespace {

bool is_stray(const History& history, const LedgerRow& row) {
  const Migration* file = history.find(row.name);
  if (file == nullptr) return !history.was_replaced(row.name) && !in_band(row.name);
  return row.checksum != file->checksum && !history.accepts_edit(row.name, row.checksum);
}

/// Only the row of a file that never ran has to go, and the framework would make its own objects again.
Header header_to_rewind(Dialect dialect, const LedgerRow& row, Header kept) {
  if (!row.ran || kept.role == Header::Role::framework) return {};
  if (kept.author == Author::varve && kept.role == Header::Role::changes) return kept;
  refuse_reversal(
      row.name, "varve did not generate it from models, so its changes are not known",
      fmt::format("undo what it did, if need be, and run `DELETE FROM migrations WHERE migration = {}`; or "
                  "start again with `varve fresh`",
                  quote_text(dialect, row.name)));
}

/// A file that ran later, and stays, may have renamed or dropped what the stray changed.
void carry_over(Changes& changes, const Change& later) {
  if (is_one_of<DropTable>(later))
    std::erase_if(changes, [&](const Change& each) { return table_of(each) == table_of(later); });
  const auto* rename = std::get_if<RenameTable>(&later);
  if (rename == nullptr) return;
  for (Change& change : changes) {
    std::visit(
        [rename](auto& each) {
          if constexpr (requires { each.table; }) {
            if (each.table == rename->from) each.table = rename->to;
          }
        },
        change);
  }
}

}  // namespace

std::vector<LedgerRow> choose_strays(Reversing& reversing, Ledger& ledger, const History& history) {
  std::vector<LedgerRow> rows = ledger.rows();
  for (std::size_t i = rows.size(); i-- > 0;) {
    std::optional<Header> kept = is_stray(history, rows[i]) ? ledger.kept_header(rows[i]) : std::nullopt;
    if (!kept) continue;
    Header header = header_to_rewind(ledger.dialect(), rows[i], std::move(*kept));
    for (const LedgerRow& later : std::span(rows).subspan(i + 1)) {
      for (const Change& change : ledger.kept_header(later).value_or(Header()).changes)
        carry_over(header.changes, change);
    }
    reversing.add(rows[i].name, std::move(header));
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return rows;
}

}  // namespace varve
