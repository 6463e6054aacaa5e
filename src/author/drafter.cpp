#include "author/drafter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/definition_checks.hpp"
#include "apply/source.hpp"
#include "author/consent.hpp"
#include "author/hand_edits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/labels.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/impact.hpp"
#include "engine/rules/reach.hpp"
#include "engine/rules/rules.hpp"
#include "project/history_store.hpp"
#include "schema/physical_names.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

bool is_newer_than_format_1(const Change& change) {
  const auto* add = std::get_if<AddColumn>(&change);
  return is_one_of<ChangeObject, FillColumn>(change) || (add != nullptr && add->twin);
}

}  // namespace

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
  header.after_deploy = after_deploy_;
  header.hazards = hazards_in(header.changes, script);
  header.rebuilds = script.rebuilds;
  const bool breaks_clients =
      std::ranges::count(header.hazards, HazardKind::breaks_clients, &Hazard::kind) > 0;
  if (rehearsal_ != nullptr && (breaks_clients || may_harm(dialect_, header.changes, header.rebuilds)))
    header.expectations = expectations_of(header.changes, script);
  // Format 1 has no words for these.
  if (!header.expectations && (breaks_clients || !header.declared_enums.empty() || !header.retired.empty() ||
                               std::ranges::any_of(header.changes, is_newer_than_format_1)))
    header.expectations.emplace();
  PlannedFile planned = planned_file(numbering_.next(label), header.changes, header.hazards);
  planned.after_deploy = after_deploy_;
  const std::string statements = to_sql(dialect_, script.statements);
  planned.sql =
      to_text(header) + fingerprint_line(statements) + "\n" + allowances(header.hazards) + statements;
  drafts_.files.push_back(draft_migration(planned.name, planned.sql));
  drafts_.planned.push_back(std::move(planned));
}

std::vector<Hazard> Drafter::hazards_in(const Changes& changes, const Script& script) {
  std::vector<Hazard> hazards = script.hazards();
  std::vector<Hazard> for_clients = hazards_for_clients(changes);
  for (const Change& change : changes) {
    if (const auto* add = std::get_if<AddColumn>(&change))
      added_columns_.insert(add->table + "." + add->column.name);
    if (const auto* fill = std::get_if<FillColumn>(&change); fill != nullptr && !fill->column.nullable) {
      rule_out_failure(AlterColumn{fill->table, {.type = fill->column.type}, fill->column});
      rule_out_failure(AddCheck{fill->table, not_null_check(dialect_, fill->table, fill->column.name)});
    }
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (alter != nullptr && needs_a_value(alter->after) && !alter->after.name.starts_with(kSparePrefix) &&
        added_columns_.contains(alter->table + "." + alter->after.name))
      for_clients.push_back(newly_required(alter->table, alter->after.name));
  }
  if (!after_deploy_) append(hazards, std::move(for_clients));
  std::erase_if(hazards, [this](const Hazard& hazard) { return contains(ruled_out_, hazard); });
  return hazards;
}

void Drafter::rule_out_failure(const Change& change) {
  std::ranges::copy_if(hazards_of(change), std::back_inserter(ruled_out_),
                       [](const Hazard& hazard) { return hazard.kind == HazardKind::may_fail; });
}

std::string Drafter::allowances(const std::vector<Hazard>& hazards) const {
  std::set<std::string> lines;
  for (const Hazard& hazard : hazards) {
    if (is_allowed(hazard, allowed_))
      lines.insert(fmt::format("-- {} {} as `generate` was told\n", kAllow, name_of(hazard.kind)));
  }
  return join(lines, "");
}

std::vector<Changes> Drafter::changes_since(const Position& position) const {
  std::vector<Changes> files;
  for (const Migration& file : std::span(drafts_.files).subspan(position.files))
    files.push_back(read_header(file).changes);
  return files;
}

void Drafter::take_back(const Position& position) {
  for (const Migration& file : std::span(drafts_.files).subspan(position.files))
    append(retired_, read_header(file).retired);
  rehearsal_->take_back(rehearsed_ - position.files);
  drafts_.files.resize(position.files);
  drafts_.planned.resize(position.files);
  rehearsed_ = position.files;
  numbering_ = position.numbering;
  ruled_out_.clear();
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
          {.online = options.online && !capabilities_of(dialect_).locks_whole_database,
           .changes = std::move(changes),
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
