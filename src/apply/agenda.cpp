#include "apply/agenda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "history/ordinals.hpp"
#include "schema/hazard.hpp"

namespace varve {
namespace {

constexpr std::size_t kNamesShown = 5;

/// Empty for the application.
std::string owner_of(const std::string& name) {
  return in_band(name) ? PackageFile{{.name = name}}.package() : "";
}

bool answers_to(std::string_view name, std::string_view wanted) {
  wanted.remove_prefix(wanted.rfind('/') + 1);  // npos wraps to 0.
  const auto number = parse_integer(wanted);
  if (number && number == parse_integer(ordinal_of(name))) return true;
  return name == wanted || (name.starts_with(wanted) && name.substr(wanted.size()) == ".sql");
}

/// Names the table, column or index that the change makes. Empty for any other change.
std::string addition_of(const Change& change) {
  if (const auto* add = std::get_if<AddColumn>(&change))
    return "column " + add->table + "." + add->column.name;
  if (const auto* add = std::get_if<AddIndex>(&change)) return "index " + add->table + "." + add->index.name;
  if (const auto* rename = std::get_if<RenameColumn>(&change))
    return "column " + rename->table + "." + rename->to;
  return is_one_of<CreateTable, RenameTable>(change) ? "table " + table_of(change) : "";
}

/// Each is a column, with the value after which its enum type gains another.
using Places = std::set<std::pair<std::string, std::string>>;

Places places_of_new_values(const Changes& changes) {
  Places places;
  for (const Change& change : changes) {
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (alter == nullptr || !edits_enum_in_place(*alter) || !alter->renamed_values.empty()) continue;
    std::string previous;
    for (const std::string& value : alter->after.type.values) {
      if (contains(alter->before.type.values, value)) {
        previous = value;
      } else {
        places.emplace(alter->table + "." + alter->after.name, previous);
      }
    }
  }
  return places;
}

class Planner {
 public:
  Planner(const History& history, std::span<const LedgerRow> ledger, const AgendaOptions& options)
      : history_(history), ledger_(ledger), options_(options) {}

  Agenda plan() && {
    agenda_.steps = pending_steps(history_, ledger_);
    if (!options_.to.empty()) stop_at(file_called(history_, options_.to));
    for (const LedgerRow& row : ledger_) check_row(row);
    for (Step& step : agenda_.steps) {
      if (step.runs()) apply_gate(step);
      if (step.runs()) apply_holdback(step);
      if (step.runs()) check_pending(*step.file);
    }
    for (const Progress& progress : options_.unfinished) check_unfinished(progress);
    throw_if_any(std::move(errors_));
    if (!orphans_.empty()) warn_of_orphans();
    return std::move(agenda_);
  }

 private:
  void stop_at(const std::string& last) {
    std::vector<Step>& steps = agenda_.steps;
    const std::size_t pending = steps.size();
    const auto found = std::ranges::find(steps, last, [](const Step& step) { return step.file->name; });
    if (found != steps.end()) {
      steps.erase(found + 1, steps.end());
    } else {
      std::erase_if(steps, [&](const Step& step) { return step.file->name > last; });
    }
    agenda_.reaches_end = steps.size() == pending;
  }

  void check_row(const LedgerRow& row) {
    const Migration* file = history_.find(row.name);
    if (file == nullptr) {
      orphans_.push_back(&row);
      if (!options_.may_be_ahead) check_orphan(row);
      return;
    }
    if (!agenda_.steps.empty()) {
      std::string_view& latest = latest_[owner_of(row.name)];
      latest = std::max<std::string_view>(latest, row.name);
    }
    if (row.checksum == file->checksum) return;
    agenda_.checksums_to_store.push_back({file, row.ran ? Ledger::Entry::ran : Ledger::Entry::not_run});
    if (row.checksum.empty()) return;
    Diagnostic edit{.code = "changed-after-applying",
                    .message = fmt::format("{} has changed since it was applied to this database", row.name),
                    .hint = "varve.sum accepts the edit, which does not reach this database",
                    .location = Location{.file = row.name}};
    if (is_accepted_edit(history_, *file, row, options_.kept_header)) {
      agenda_.warnings.push_back(as_warning(std::move(edit)));
      return;
    }
    const std::optional<Header> applied = options_.kept_header(row);
    edit.hint = file->listed && applied && applied->author == Author::varve
                    ? "the database ran another branch's file of this name, or one that was amended since; "
                      "`varve migrate --rewind` takes that back"
                    : fmt::format(
                          "restore it and put the change in a new migration, or accept a deliberate edit "
                          "with `varve seal --accept {}`",
                          row.name);
    errors_.push_back(std::move(edit));
  }

  /// What another branch only added leaves this checkout's schema whole, unless an insert must fill it, or a
  /// pending file adds it too.
  void check_orphan(const LedgerRow& row) {
    if (!row.ran || history_.was_replaced(row.name) || history_.accepts_edit(row.name, row.checksum)) return;
    const Changes changes = options_.kept_header(row).value_or(Header()).changes;
    const Change* taking = find_where(changes, [this](const Change& change) {
      const auto* add = std::get_if<AddColumn>(&change);
      return is_one_of<DropTable, RenameTable, DropColumn, RenameColumn, AlterColumn>(change) ||
             (add != nullptr && needs_a_value(add->column)) || is_made_again(change);
    });
    if (taking == nullptr) return;
    const std::string done = summarize(*taking);
    errors_.push_back(
        {.code = "needs-rewind",
         .message = fmt::format("this checkout lacks {}, which the database ran to {}", row.name, done),
         .hint = "`varve migrate --rewind` takes it back; or switch to a branch that has it"});
  }

  bool is_made_again(const Change& change) {
    if (!pending_additions_) {
      pending_additions_.emplace();
      for (const Step& step : agenda_.steps) {
        const auto has_its_text = [&](const LedgerRow& row) { return row.checksum == step.file->checksum; };
        if (!step.runs() || std::ranges::any_of(ledger_, has_its_text)) continue;
        for (const Change& each : options_.header(*step.file).changes)
          pending_additions_->insert(addition_of(each));
      }
    }
    return !addition_of(change).empty() && pending_additions_->contains(addition_of(change));
  }

  void apply_gate(Step& step) const {
    if (auto reason = options_.gate ? options_.gate(*step.file) : std::nullopt) {
      step = {step.file, MigratedFile::Outcome::gated, std::move(*reason)};
    }
  }

  void apply_holdback(Step& step) {
    std::optional<std::string> reason = options_.holdback(*step.file);
    if (!reason) return;
    if (!options_.may_be_late(*step.file)) {
      agenda_.warnings.push_back(as_warning(
          {.code = "held-back",
           .message = fmt::format("the new release starts without {}, since {}", step.file->name, *reason),
           .hint =
               "if that file is of a deploy that is over, apply it first with `varve migrate --to FILE`"}));
    }
    step = {step.file, MigratedFile::Outcome::gated, std::move(*reason), true};
  }

  void check_pending(const Migration& file) {
    const auto has_its_text = [&](const LedgerRow* row) { return row->checksum == file.checksum; };
    if (const LedgerRow* const* twin = find_where(orphans_, has_its_text)) {
      errors_.push_back(
          {.code = "renumbered-migration",
           .message = fmt::format("{} was applied as {}, and would run twice", file.name, (*twin)->name),
           .hint = "give it its old name back, or repoint the ledger with `varve status --reconcile`",
           .location = Location{.file = file.name}});
      return;
    }
    const std::string_view latest = latest_[owner_of(file.name)];
    if (file.name > latest || options_.may_be_late(file)) return;
    Diagnostic late{
        .code = "out-of-order",
        .message = fmt::format("{} is pending, but sorts before {}, which is applied", file.name, latest),
        .hint = "a new database runs them in the other order; `varve verify` replays that one"};
    agenda_.overtaken_by[file.name] = latest;
    if (const std::string column = options_.may_be_ahead ? "" : enum_in_dispute(file); !column.empty()) {
      late.message += ", and the values of " + column + " would get another order than on a new database";
      late.hint = way_back_in_order(file.name, latest);
      late.location = Location{.file = file.name};
      errors_.push_back(std::move(late));
    } else if (options_.strict_order) {
      errors_.push_back(std::move(late));
    } else {
      agenda_.warnings.push_back(as_warning(std::move(late)));
    }
  }

  /// The column, if any, to which a later file that has run added an enum value in the same place.
  [[nodiscard]] std::string enum_in_dispute(const Migration& file) const {
    const Places own = places_of_new_values(options_.header(file).changes);
    for (const LedgerRow& row : own.empty() ? std::span<const LedgerRow>() : ledger_) {
      if (row.name < file.name || history_.find(row.name) == nullptr) continue;
      for (const auto& place : places_of_new_values(options_.kept_header(row).value_or(Header()).changes)) {
        if (own.contains(place)) return place.first;
      }
    }
    return "";
  }

  /// A file that was begun may be pending under another name, and its first part would then run again.
  void check_unfinished(const Progress& progress) {
    if (!progress.begun() || history_.find(progress.name) != nullptr) return;
    const bool is_rollback = progress.name.starts_with(kUndoing);
    Diagnostic problem{.code = "unfinished-migration",
                       .message = fmt::format("an earlier run stopped after {} of `{}`",
                                              counted(progress.statements, "statement"), progress.name),
                       .hint = is_rollback
                                   ? "run `varve rollback`, or `varve migrate --rewind`, again to finish it"
                                   : "restore that file under that name, or undo those statements and delete "
                                     "its row from varve_progress"};
    // The ledger says that the file is applied, and the schema is not what it builds.
    if (agenda_.steps.empty() && !is_rollback && options_.may_be_ahead) {
      agenda_.warnings.push_back(as_warning(std::move(problem)));
    } else {
      errors_.push_back(std::move(problem));
    }
  }

  void warn_of_orphans() {
    const std::span shown = std::span(orphans_).first(std::min(orphans_.size(), kNamesShown));
    agenda_.warnings.push_back(as_warning(
        {.code = "unknown-ledger-row",
         .message = fmt::format("the ledger has {} without a file: {}{}", counted(orphans_.size(), "row"),
                                join(shown, ", ", [](const LedgerRow* row) { return row->name; }),
                                shown.size() < orphans_.size() ? " and more" : ""),
         .hint = options_.may_be_ahead
                     ? "the database may be ahead of this checkout; `varve status` tells more"
                     : "`varve migrate --rewind` takes back those of another branch, or that were amended"}));
  }

  const History& history_;
  std::span<const LedgerRow> ledger_;
  const AgendaOptions& options_;
  Agenda agenda_;
  std::vector<Diagnostic> errors_;
  std::vector<const LedgerRow*> orphans_;
  std::optional<std::set<std::string>> pending_additions_;
  std::map<std::string, std::string_view> latest_;  ///< Each owner's last applied file.
};

}  // namespace

std::string file_called(const History& history, const std::string& wanted) {
  std::vector<std::string> names;
  for (const Migration& file : history.in_order()) names.push_back(file.name);
  for (const Migration& file : history.archived) names.push_back(file.name);
  std::vector<std::string> matches;
  std::ranges::copy_if(names, std::back_inserter(matches),
                       [&](const std::string& name) { return answers_to(name, wanted); });
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) {
    throw Error({.code = "unknown-migration",
                 .message = fmt::format("{} may be any of {}", wanted, join(matches, ", ")),
                 .hint = "give the whole name"});
  }
  const std::optional<std::string> near = closest(wanted, names);
  throw Error({.code = "unknown-migration",
               .message = fmt::format("the history has no file {}", wanted),
               .hint = near ? fmt::format("did you mean {}?", *near) : ""});
}

bool is_accepted_edit(const History& history, const Migration& file, const LedgerRow& row,
                      const KeptHeader& kept) {
  return file.listed && (history.accepts_edit(row.name, row.checksum) || !kept(row));
}

std::string way_back_in_order(std::string_view pending, std::string_view applied) {
  return fmt::format(
      "if no database has run this file, delete it, and run `varve seal --accept {}`, `varve resolve` and "
      "`varve generate`, which writes its changes last. Otherwise take back {} with `varve rollback`, and "
      "migrate",
      pending, applied);
}

Agenda plan_agenda(const History& history, std::span<const LedgerRow> ledger, const AgendaOptions& options) {
  return Planner(history, ledger, options).plan();
}

}  // namespace varve
