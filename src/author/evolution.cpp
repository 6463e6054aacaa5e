#include "author/evolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "apply/source.hpp"
#include "author/consent.hpp"
#include "author/dependants.hpp"
#include "author/live_baseline.hpp"
#include "author/ownership.hpp"
#include "author/rolling.hpp"
#include "author/short_replay.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/schedule.hpp"
#include "diff/soundness.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

/// Refuses what is unsound and what is not consented to, and warns of the rest.
void check_changes(const GenerateContext& context, const Schema& real, const Schema& target,
                   const Changes& changes, const Origins& sql_origins = {}) {
  const Intent& intent = context.request.intent;
  Observer& observer = context.project.observer();
  std::vector<Diagnostic> errors = stranded_parts(intent.dialect, changes, real);
  // The engine has passed whatever a schema in SQL declares.
  const bool has_models = context.sql == nullptr || !intent.wanted.tables.empty();
  for (Diagnostic& flaw : has_models ? new_flaws(intent.dialect, real, target, context.request.origins)
                                     : std::vector<Diagnostic>()) {
    if (context.sql != nullptr && !flaw.location) continue;
    if (flaw.severity == Severity::warning) {
      observer.warn(flaw);
    } else {
      errors.push_back(std::move(flaw));
    }
  }
  throw_if_any(std::move(errors));
  if (!context.options.dry_run && !context.options.check)
    obtain_consent(changes, context.options, context.request, sql_origins, observer);
}

/// The tables that the changes are about, and those that their new keys need and `real` cannot offer.
std::set<std::string> tables_involved(const Changes& changes, const Schema& real) {
  std::set<std::string> tables;
  const auto need = [&](const ForeignKey& key) {
    const Table* parent = find_in(real.tables, key.target);
    if (parent == nullptr || !is_key_of(*parent, key.target_columns)) tables.insert(key.target);
  };
  for (const Change& change : changes) {
    const auto* rename = std::get_if<RenameTable>(&change);
    tables.insert(rename != nullptr ? rename->from : table_of(change));
    if (const auto* add = std::get_if<AddForeignKey>(&change)) need(add->key);
    if (const auto* create = std::get_if<CreateTable>(&change))
      std::ranges::for_each(create->definition.foreign_keys, need);
  }
  return tables;
}

[[noreturn]] void refuse_mismatch(const std::vector<Difference>& mismatches) {
  throw Error(
      {.code = "rehearsal-mismatch",
       .message = "the new migrations ran, but did not build what was asked, so nothing was written: " +
                  join(mismatches, "; ", [](const Difference& each) { return describe(each); }),
       .hint =
           "make this change in a hand-written migration (`varve new`), and report it as a fault of varve"});
}

/// What takes consent is left out, since a second attempt would ask again.
bool suits_an_excerpt(const Changes& changes) {
  return only_extends(changes) && std::ranges::none_of(changes, [](const Change& change) {
           return std::ranges::count(hazards_of(change), HazardKind::needs_backfill, &Hazard::kind) > 0;
         });
}

class MigrationAuthor {
 public:
  MigrationAuthor(const GenerateContext& context, Rehearsal& rehearsal)
      : context_(context),
        intent_(context.request.intent),
        dialect_(intent_.dialect),
        rehearsal_(rehearsal),
        drafter_(dialect_, context.history, &rehearsal) {
    drafter_.note_allowed(context.options.allow);
    if (context.sql == nullptr && context.history.packages.empty())
      short_replay_.emplace(context.project, rehearsal, as_migrations(context.history.application));
  }

  /// Nothing if an excerpt of the history will not do.
  std::optional<RehearsedDrafts> run_on_excerpt() {
    const Request& request = context_.request;
    const GenerateOptions& options = context_.options;
    if (!short_replay_ || request.trust != Trust::full || intent_.catch_up || options.amend ||
        options.online || !intent_.hints.tables_renamed_from.empty() || !suits_an_excerpt(request.changes()))
      return std::nullopt;
    std::set<std::string> tables;
    for (const std::string& name :
         context_.project.conventions(Project::Features::all_on)->framework_tables())
      tables.insert(lower(name));
    for (const auto& [name, table] : intent_.wanted.tables) {
      tables.insert(lower(name));
      for (const ForeignKey& key : table.foreign_keys) tables.insert(lower(key.target));
    }
    try {
      rehearsal_.spell(intent_.wanted, table_names(renamed(dialect_, intent_.hints, intent_.before)));
      if (!short_replay_->start(std::move(tables))) return std::nullopt;
      RehearsedDrafts rehearsed = draft();
      return short_replay_->holds() ? std::optional(std::move(rehearsed)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;  // A replay of all meets the same cause, if it is a real one.
    }
  }

  RehearsedDrafts run() {
    const History& history = context_.history;
    const bool adopts = !context_.request.has_before && !history.application.empty();
    if (context_.sql != nullptr) sql_.emplace(context_.project, rehearsal_, *context_.sql);
    const Schema likely = renamed(dialect_, intent_.hints, adopts ? intent_.wanted : intent_.before);
    rehearsal_.spell(intent_.wanted, table_names(likely));
    rehearsal_.start(as_migrations(history.application), as_migrations(history.packages));
    if (context_.options.from_db)
      draft_live_baseline(context_.project, history, intent_, rehearsal_, drafter_);
    return draft();
  }

 private:
  RehearsedDrafts draft() {
    const History& history = context_.history;
    Changes changes = plan();
    if (draft_framework_files(changes)) changes = plan();
    bool only_creates = std::ranges::all_of(changes, is_one_of<CreateTable>);
    const Drafter::Position start = drafter_.position();
    if (sql_) {
      draft_with_sql(*sql_, only_creates);
    } else {
      check_changes(context_, real_, target_, changes);
      if (!changes.empty()) draft_and_prove(std::move(changes));
    }
    if (context_.options.rolling)
      redraft_as_rolling(drafter_, start, rehearsal_, context_.options, render_options(),
                         context_.project.observer());
    Drafts drafts = drafter_.take();
    if (short_replay_) short_replay_->conclude(drafts.files);
    run_packages(rehearsal_, history.packages);
    rehearsal_.finish();
    RehearsedDrafts rehearsed{.drafts = std::move(drafts), .remaining = remaining_differences()};
    if (sql_) rehearsed.sql = sql_->record();
    if (!only_creates && !history.packages.empty()) prove_upgrade(rehearsed.drafts.files);
    if (short_replay_ && !context_.options.dry_run && !context_.options.check) short_replay_->remember();
    return rehearsed;
  }

  /// A run that only adds tables need not read the others, which at a thousand of them is most of the work.
  Schema read_rehearsal() {
    return involved_ ? rehearsal_.db().introspect(*involved_) : rehearsal_.db().introspect();
  }

  Changes plan() {
    if (sql_ && intent_.before.tables.empty() && intent_.wanted.tables.empty()) {
      spelled_ = &intent_.wanted;
      return {};
    }
    const std::vector<std::string> existing = rehearsal_.db().table_names();
    const auto exists = [&](const auto& entry) { return std::ranges::binary_search(existing, entry.first); };
    involved_.reset();
    if (!sql_ && intent_.before.tables.empty() && intent_.hints.tables_renamed_from.empty() &&
        std::ranges::none_of(intent_.wanted.tables, exists)) {
      std::set<std::string> names;
      for (const auto& [name, table] : intent_.wanted.tables) {
        names.insert(name);
        for (const ForeignKey& key : table.foreign_keys) names.insert(key.target);
      }
      involved_.emplace(names.begin(), names.end());
    }
    real_ = read_rehearsal();
    const bool renames = !intent_.hints.tables_renamed_from.empty();
    spelled_ = &rehearsal_.spell(
        intent_.wanted, renames ? table_names(renamed(dialect_, intent_.hints, real_)) : table_names(real_));
    target_ = merge(intent_, real_, *spelled_);
    return changes_between(dialect_, real_, target_, intent_.hints);
  }

  /// A live database has what the framework adds after the history, and a fresh one does not yet.
  bool draft_framework_files(const Changes& changes) {
    bool drafted = false;
    for (const std::string& table : tables_involved(changes, real_)) {
      const auto lacking = [&] {
        return rehearsal_.conventions().framework_statements(rehearsal_.db(), table);
      };
      for (auto next = lacking(); !next.empty(); next = lacking()) {
        Script script;
        for (std::string& sql : next) script.add(std::move(sql));
        drafter_.add("alter-" + table + "-framework", {.role = Header::Role::framework}, script);
        drafted = true;
      }
    }
    return drafted;
  }

  [[nodiscard]] RenderOptions render_options() const {
    return {.online = context_.options.online, .beside_buddy = !context_.project.profile().empty()};
  }

  /// What a schema in SQL declares was tried when it was loaded.
  std::map<std::string, Diagnostic> broken_among(const Schema& schema) {
    if (!sql_) return broken_objects(rehearsal_.db(), schema);
    Schema undeclared;
    for (const Object& object : schema.objects) {
      if (sql_->owns(object)) continue;
      undeclared.objects.push_back(object);
      if (const Table* table = find_in(schema.tables, object.table))
        undeclared.tables.emplace(object.table, *table);
    }
    return broken_objects(rehearsal_.db(), undeclared);
  }

  void require_nothing_broken(const std::map<std::string, Diagnostic>& broken_before, const Schema& built) {
    std::vector<Diagnostic> newly_broken;
    for (auto& [object, problem] : broken_among(built)) {
      if (!broken_before.contains(object)) newly_broken.push_back(std::move(problem));
    }
    throw_if_any(std::move(newly_broken));
  }

  void draft_with_sql(SqlAuthor& sql, bool& only_creates) {
    std::optional<std::map<std::string, Diagnostic>> broken_before;
    const auto merge_models = [this](Schema real) { return merge(intent_, std::move(real), *spelled_); };
    const auto check = [&](const Schema& real, const Schema& target, const Changes& changes) {
      if (!broken_before) broken_before = broken_among(real);
      only_creates = only_creates && std::ranges::all_of(changes, is_one_of<CreateTable>);
      check_changes(context_, real, target, changes, sql.origins());
      for (const Diagnostic& warning : sql.stale_routines(real, changes))
        context_.project.observer().warn(warning);
    };
    target_ =
        sql.draft(drafter_, {intent_.hints, context_.request.order, merge_models, check}, render_options());
    if (!broken_before) return;
    require_nothing_broken(*broken_before, target_);
    if (intent_.wanted.tables.empty()) return;
    std::erase_if(target_.tables,
                  [this](const auto& entry) { return !intent_.wanted.tables.contains(entry.first); });
    Schema built = rehearsal_.db().introspect(table_names(target_));
    built.objects = target_.objects = {};
    prove(built);
  }

  void draft_and_prove(Changes changes) {
    const auto broken_before = broken_among(real_);
    const RenderOptions options = render_options();
    drafter_.add(schedule(dialect_, std::move(changes), real_, context_.request.order, options.online), real_,
                 options);
    const Schema built = read_rehearsal();
    require_nothing_broken(broken_before, built);
    prove(built);
  }

  void prove(const Schema& built) {
    // First that nothing is missing or left over, then that new expressions say what the models say.
    std::vector<Difference> mismatches = differences(built, target_, {dialect_, Strictness::structure});
    // The engine carries a table's changes over to its partitions and heirs.
    std::erase_if(mismatches, [&](const Difference& each) {
      const Table* table = find_in(built.tables, each.table);
      return table != nullptr && !table->lineage.parents.empty() &&
             !intent_.wanted.tables.contains(each.table);
    });
    fits_parents_ = std::ranges::any_of(intent_.wanted.tables, [&](const auto& entry) {
      const Table* table = find_in(target_.tables, entry.first);
      return table != nullptr && *table != entry.second;
    });
    target_ = {};
    if (mismatches.empty() && !involved_) {
      const Likeness like{dialect_, Strictness::meaning};
      const std::vector<Difference> accepted =
          shortfalls(merge_as_spelled(intent_, real_, *spelled_), *spelled_, like);
      mismatches = shortfalls(built, *spelled_, like);
      std::erase_if(mismatches, [&](const Difference& each) { return contains(accepted, each); });
    }
    if (!mismatches.empty()) refuse_mismatch(mismatches);
  }

  /// A table that was made from its model can differ only in what was changed to fit its parents.
  std::vector<Difference> remaining_differences() {
    if ((involved_ && !fits_parents_) || intent_.wanted.tables.empty()) return {};
    const Schema built = rehearsal_.db().introspect(table_names(intent_.wanted));
    std::vector<Difference> remaining = shortfalls(built, *spelled_, {dialect_, Strictness::meaning});
    for (const Difference& each : shortfalls(built, intent_.wanted, {dialect_, Strictness::structure})) {
      if (!spelled_->tables.contains(each.table)) remaining.push_back(each);
    }
    return remaining;
  }

  /// A database that exists has run the packages' files before the new ones.
  void prove_upgrade(const std::vector<Migration>& files) {
    rehearsal_.start(context_.history.in_order(), {});
    try {
      rehearsal_.check_definitions();
      rehearsal_.run(files);
    } catch (const Error& error) {
      std::set<std::string> packages;
      for (const PackageFile& file : context_.history.packages) packages.insert(file.package());
      throw with_context(error,
                         {.code = "breaks-package",
                          .message = fmt::format("this fails on a database that has run the files of {}",
                                                 join(packages, ", ")),
                          .hint = "a package's tables, keys or triggers depend on what would change"});
    }
  }

  const GenerateContext& context_;
  const Intent& intent_;
  Dialect dialect_;
  Rehearsal& rehearsal_;
  Drafter drafter_;
  std::optional<SqlAuthor> sql_;
  std::optional<ShortReplay> short_replay_;
  std::optional<std::vector<std::string>> involved_;  ///< Set when all of the request's tables are new.
  bool fits_parents_ = false;                         ///< Whether a table is to differ from its model.
  Schema real_;
  Schema target_;
  const Schema* spelled_ = nullptr;
};

[[noreturn]] void refuse_unrehearsed(const std::string& what) {
  throw Error(
      {.code = "needs-rehearsal",
       .message = what + " depends on what the history really contains, which --no-rehearse cannot tell",
       .hint = "leave the flag out; on a server, --scratch-url names an empty database to rehearse on"});
}

}  // namespace

RehearsedDrafts draft_rehearsed(const GenerateContext& context, Rehearsal& rehearsal) {
  if (auto rehearsed = MigrationAuthor(context, rehearsal).run_on_excerpt()) return std::move(*rehearsed);
  return MigrationAuthor(context, rehearsal).run();
}

Drafts draft_unrehearsed(const GenerateContext& context) {
  const Request& request = context.request;
  const Intent& intent = request.intent;
  if (context.sql != nullptr) refuse_unrehearsed("a schema in SQL");
  if (context.options.rolling && rules_of(intent.dialect).rolling() != nullptr)
    refuse_unrehearsed("a rolling change");
  if (intent.catch_up) refuse_unrehearsed("catching up");
  if (!request.has_before && !context.history.application.empty())
    refuse_unrehearsed("adopting a history that varve has no record of");
  if (request.trust != Trust::none && request.trust != Trust::full)
    refuse_unrehearsed("a history or snapshot that is not as varve left it");

  Changes changes = request.changes();
  for (const Change& change : changes) {
    if (!only_extends({change})) refuse_unrehearsed("`" + describe(change) + "`");
  }
  check_changes(context, intent.before, intent.wanted, changes);
  const RenderOptions options{.online = context.options.online,
                              .beside_buddy = !context.project.profile().empty()};
  std::vector<Changes> files =
      schedule(intent.dialect, std::move(changes), intent.before, request.order, options.online);
  for (const Changes& file : files) {
    if (!is_one_of<CreateTable>(file.front()) && intent.before.tables.contains(table_of(file.front())) &&
        !render(intent.dialect, file, intent.before).rebuilds.empty()) {
      refuse_unrehearsed("rebuilding " + table_of(file.front()));
    }
  }
  Drafter drafter(intent.dialect, context.history, nullptr);
  drafter.add(std::move(files), intent.before, options);
  return drafter.take();
}

}  // namespace varve
