#include "apply/data_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "apply/row_checks.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"

namespace varve {
namespace {

bool needs_data_check(const Header& header) { return std::ranges::any_of(header.changes, depends_on_rows); }

/// The live tables whose rows the changes depend on, and perhaps a few more.
std::vector<std::string> tables_involved(const Header& header, const Changes& not_yet_run) {
  std::set<std::string> names;
  for (const Change& change : header.changes) {
    if (depends_on_rows(change)) names.insert(table_of(change));
    if (const auto* added = std::get_if<AddForeignKey>(&change)) names.insert(added->key.target);
  }
  for (const Changes* changes : {&not_yet_run, &header.changes}) {
    for (const Change& change : *changes) {
      if (const auto* rename = std::get_if<RenameTable>(&change)) names.insert(rename->from);
    }
  }
  return {names.begin(), names.end()};
}

std::string hint_for(const RowCheck& check, std::string_view file, Direction direction) {
  const bool is_forward = direction == Direction::forward;
  if (check.of_new_column) {
    return fmt::format("the column is not there yet, so name their value with `--fill {}=SQL`{}",
                       check.subject,
                       is_forward ? "; or, while the file is in no commit, add a `backfill` to the attribute "
                                    "and run `varve generate --amend`"
                                  : "");
  }
  return fmt::format(
      "{}{}{}. This finds them: {}",
      when(!check.filled_column.empty(),
           fmt::format("correct the backfill or the `--fill` of {}; or ", check.filled_column)),
      check.remedy,
      is_forward ? fmt::format(", by hand or in a migration from `varve new NAME --before {}`", file) : "",
      check.find);
}

void run_check(Connection& db, const RowCheck& check, std::string_view file, Direction direction,
               DataReport& report) {
  try {
    const auto count =
        static_cast<std::size_t>(parse_integer(field(db.query_every_row(check.count).at(0), 0)).value_or(0));
    if (count == 0) return;
    report.problems.push_back(
        {.code = check.code,
         .message = fmt::format("{}: {} {}", check.subject, counted(count, "row"), check.fault),
         .hint = hint_for(check, file, direction),
         .location = Location{.file = std::string(file)}});
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::statement)) throw;
    report.unjudged.push_back(fmt::format("{}: could not ask whether any row {}: {}", check.subject,
                                          check.fault, error.failure().message));
  }
}

/// The change from what the column is by now, unless it has its new type already.
std::optional<AlterColumn> remaining_conversion(const AlterColumn& change, const Changes& all,
                                                const Schema& live) {
  const Table* table = find_in(live.tables, change.table);
  const Column* column = table == nullptr ? nullptr : find_named(table->columns, change.after.name);
  if (column == nullptr || change.before.type == change.after.type || column->type == change.after.type)
    return std::nullopt;
  // Until its rename has run, the name may be another column's. The file's own guard is still to come then.
  const auto is_yet_to_be_renamed = [&](const Change& each) {
    const auto* rename = std::get_if<RenameColumn>(&each);
    return rename != nullptr && rename->to == column->name && column->type != change.before.type &&
           find_named(table->columns, rename->from) != nullptr;
  };
  if (std::ranges::any_of(all, is_yet_to_be_renamed)) return std::nullopt;
  AlterColumn rest{change.table, *column, change.after, "", change.renamed_values};
  rest.after.nullable = true;
  return rest;
}

}  // namespace

DataReport check_conversions(Connection& db, const Header& header, std::string_view file) {
  if (!needs_data_check(header)) return {};
  const Schema live = db.introspect(tables_involved(header, {}));
  Header rest;
  for (const Change& change : header.changes) {
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (auto conversion =
            alter == nullptr ? std::nullopt : remaining_conversion(*alter, header.changes, live))
      rest.changes.emplace_back(std::move(*conversion));
  }
  return check_data(db, rest, file);
}

DataReport check_data(Connection& db, const Header& header, std::string_view file, const Changes& not_yet_run,
                      Direction direction) {
  if (!needs_data_check(header)) return {};
  const Schema live =
      with_enums_as_objects(db.introspect(tables_involved(header, not_yet_run)), header.declared_enums);

  RowChecks planned = plan_row_checks(db.dialect(), live, not_yet_run, header.changes);
  DataReport report{.unjudged = std::move(planned.unjudged)};
  for (const RowCheck& check : planned.checks) run_check(db, check, file, direction, report);
  return report;
}

}  // namespace varve
