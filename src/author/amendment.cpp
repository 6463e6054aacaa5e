#include "author/amendment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "apply/source.hpp"
#include "author/hand_edits.hpp"
#include "author/rehearsal.hpp"
#include "base/values.hpp"
#include "diff/part_keys.hpp"
#include "engine/common/working_schema.hpp"
#include "io/git.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

/// Why the file has to stay, or nothing.
std::string_view reason_to_stay(Dialect dialect, const History& history, const ApplicationFile& file) {
  const std::optional<bool> committed = is_committed(file.path);
  if (!committed) {
    throw Error({.code = "cannot-amend",
                 .message = "only Git can tell which files are in no commit, and this is no Git repository, "
                            "or Git is not installed",
                 .hint = "run `varve generate` without --amend, which appends the change"});
  }
  if (*committed) return "is in a commit, so other databases may have run it";
  const Header header = read_header(file);
  if (header.author != Author::varve || is_edited(dialect, file))
    return "is hand-written or edited, and may depend on those before it";
  const auto wrote_it = [&](const Regeneration& each) { return contains(each.written, file.name); };
  const bool is_plain = header.role == Header::Role::changes || header.role == Header::Role::framework;
  return is_plain && std::ranges::none_of(history.regenerations, wrote_it)
             ? ""
             : "stands for earlier migrations, or for a database";
}

/// A header has a column as the history had it, so only what the change is about is taken from there.
void keep_the_rest(AlterColumn& change, const Schema& recorded) {
  const Table* table = find_in(recorded.tables, change.table);
  const Column* column = table != nullptr ? find_named(table->columns, change.before.name) : nullptr;
  if (column != nullptr) change.after = altered(*column, change);
}

/// Whether the step only serves a rolling change, and says nothing of which column is which.
bool is_scaffolding(const Change& step) {
  if (const auto* add = std::get_if<AddColumn>(&step)) return add->twin.has_value();
  const auto* rename = std::get_if<RenameColumn>(&step);
  return rename != nullptr &&
         (rename->from.starts_with(kSparePrefix) || rename->to.starts_with(kSparePrefix));
}

}  // namespace

Amendment::Amendment(Dialect dialect, const History& history) : dialect_(dialect) {
  std::span<const ApplicationFile> kept = history.application;
  std::string_view reason;
  while (!kept.empty() && (reason = reason_to_stay(dialect, history, kept.back())).empty())
    kept = kept.first(kept.size() - 1);
  if (kept.size() == history.application.size()) {
    throw Error({.code = "cannot-amend",
                 .message = kept.empty() ? "there is no file to amend"
                                         : fmt::format("the last file, {}, {}", kept.back().name, reason),
                 .hint = "run `varve generate` without --amend, which appends the change"});
  }
  for (const ApplicationFile& file : std::span(history.application).subspan(kept.size())) {
    Header header = read_header(file);
    files_.push_back(file.name);
    append(changes_, std::move(header.changes));
    retired_.insert(header.retired.begin(), header.retired.end());
    append(hazards_, std::move(header.hazards));
  }
}

void Amendment::take_back(RecordedSchema& recorded) const {
  for (Change& change : inverse(changes_)) {
    const bool was_of_sql = retired_.contains(Keying{dialect_}.of_table(table_of(change))) &&
                            !recorded.schema.tables.contains(table_of(change));
    if (is_one_of<ChangeObject>(change) || was_of_sql) continue;
    if (auto* alter = std::get_if<AlterColumn>(&change)) keep_the_rest(*alter, recorded.schema);
    follow(dialect_, change, recorded.schema);
  }
  recorded.order = table_names(recorded.schema);
}

Changes Amendment::steps() const {
  Changes steps = changes_;
  std::erase_if(
      steps,
      std::not_fn(is_one_of<CreateTable, RenameTable, DropTable, AddColumn, RenameColumn, DropColumn>));
  for (Change& step : steps) {
    if (auto* add = std::get_if<AddColumn>(&step)) add->backfill.clear();
    if (const auto* drop = std::get_if<DropColumn>(&step); drop != nullptr && drop->twin)
      step = RenameColumn{drop->table, drop->column.name, drop->twin->name};
  }
  std::erase_if(steps, is_scaffolding);
  return steps;
}

}  // namespace varve
