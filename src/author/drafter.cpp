#include "author/drafter.hpp"

#include <algorithm>
#include <utility>

#include "apply/definition_checks.hpp"
#include "author/hand_edits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/labels.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/impact.hpp"
#include "engine/rules/rules.hpp"
#include "project/history_store.hpp"
#include "sql/quote.hpp"

namespace varve {

Drafter::Drafter(Dialect dialect, const History& history, Rehearsal* rehearsal)
    : dialect_(dialect), numbering_(history.application, history.archived), rehearsal_(rehearsal) {
  for (const ApplicationFile& file : history.application) labels_.emplace(label_of(file.name));
}

void Drafter::add(std::string_view label, Header header, const Script& script) {
  write(label, std::move(header), script);
  rehearse();
}

void Drafter::write(std::string_view label, Header header, const Script& script) {
  header.author = Author::varve;
  header.hazards = script.hazards();
  header.rebuilds = script.rebuilds;
  if (rehearsal_ != nullptr && may_harm(dialect_, header.changes, header.rebuilds))
    header.expectations = expectations_of(header.changes, script);
  // Format 1 has no words for these.
  if (!header.expectations && (!header.declared_enums.empty() || !header.retired.empty() ||
                               std::ranges::any_of(header.changes, is_one_of<ChangeObject>)))
    header.expectations.emplace();
  PlannedFile planned = planned_file(numbering_.next(label), header.changes, header.hazards);
  const std::string statements = to_sql(dialect_, script.statements);
  planned.sql = to_text(header) + fingerprint_line(statements) + "\n" + statements;
  drafts_.files.push_back(draft_migration(planned.name, planned.sql));
  drafts_.planned.push_back(std::move(planned));
}

// They are read from the rehearsal as `migrate` will read them, so they are in the engine's own spelling.
Expectations Drafter::expectations_of(const Changes& changes, const Script& script) {
  rehearse();
  const Schema before = with_enums_as_objects(read_affected_tables(rehearsal_->db(), changes), enums_);
  Expectations expectations;
  for (AffectedPart& each : parts_affected(dialect_, changes, before, script.rebuilds, script.remade))
    expectations.push_back(std::move(each.part));
  return expectations;
}

std::vector<std::string> Drafter::enums_in(const Changes& changes, const Schema& schema) const {
  if (enums_.empty()) return {};
  std::set<std::string> types;
  const auto note_columns = [&types](const Table& table) {
    for (const Column& column : table.columns) types.insert(column.type.name);
  };
  for (const Change& change : changes) {
    if (const Table* table = find_in(schema.tables, table_of(change))) note_columns(*table);
    std::visit(Overloaded{
                   [&](const CreateTable& c) { note_columns(c.definition); },
                   [&](const AddColumn& c) { types.insert(c.column.type.name); },
                   [&](const AlterColumn& c) { types.insert(c.after.type.name); },
                   [&](const ChangeObject& c) {
                     types.insert(quote_name(dialect_, (c.after ? c.after : c.before)->name));
                   },
                   [](const auto&) {},
               },
               change);
  }
  std::vector<std::string> enums = enums_;
  std::erase_if(enums, [&](const std::string& name) { return !types.contains(quote_name(dialect_, name)); });
  return enums;
}

void Drafter::rehearse() {
  if (rehearsal_ == nullptr) return;
  try {
    rehearsal_->run(std::span(drafts_.files).subspan(std::exchange(rehearsed_, drafts_.files.size())));
  } catch (const Error& error) {
    const std::optional<Location>& place = error.diagnostics().front().location;
    const PlannedFile* failed = place ? find_named(drafts_.planned, place->file) : nullptr;
    if (failed == nullptr) throw;
    throw with_context(
        error,
        {.code = "rehearsal-failed",
         .message = failed->name + " failed on a replay of the history, so nothing was written" +
                    join(failed->changes, "", [](const std::string& change) { return "\n    " + change; }),
         .hint =
             "change the schema, or first remove the obstacle in a hand-written migration (`varve new`)"});
  }
}

void Drafter::add(std::vector<Changes> files, Schema schema, RenderOptions options) {
  for (Changes& changes : files) {
    const std::string label = label_for(changes);
    options.table_was_created_before = labels_.contains(label);
    const Script script = render(dialect_, changes, schema, options);
    const bool renames = std::ranges::any_of(changes, is_one_of<RenameTable, RenameColumn>);
    std::vector<std::string> enums = enums_in(changes, schema);
    for (const Change& change : changes) follow(dialect_, change, schema);
    write(label,
          {.changes = std::move(changes),
           .declared_enums = std::move(enums),
           .retired = std::exchange(retired_, {})},
          script);
    if (!script.validations.empty()) write(label + "-validate", {}, {.statements = script.validations});
    // Only the engine knows how a rename rewrites views and triggers.
    if (renames && rehearsal_ != nullptr && !schema.objects.empty()) {
      rehearse();
      schema.objects = rehearsal_->db().introspect().objects;
    }
  }
  rehearse();
}

PlannedFile planned_file(std::string name, const Changes& changes, const std::vector<Hazard>& hazards) {
  PlannedFile file{.name = std::move(name)};
  for (const Change& change : changes) file.changes.push_back(summarize(change));
  for (const Hazard& hazard : hazards)
    file.risks.push_back({std::string(name_of(hazard.kind)), hazard.subject, hazard.reason});
  return file;
}

}  // namespace varve
