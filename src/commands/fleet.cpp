#include "varve/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/migrating.hpp"
#include "commands/status.hpp"
#include "fleet/crew.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

using TargetOutcome = TargetResult::Outcome;

FleetResult unstarted(const FleetTargets& targets, const Project& project) {
  FleetResult result{.targets = std::vector<TargetResult>(targets.size(), TargetResult())};
  for (std::size_t i = 0; i < targets.size(); ++i) result.targets[i].target = targets.label(i, project);
  return result;
}

std::shared_ptr<const History> with_texts(History history) {
  std::size_t kept = 0;
  for (auto file = history.application.rbegin(); file != history.application.rend() && kept < kMostHeldBytes;
       ++file) {
    *file = {with_text_if_short(*file)};
    if (const std::optional<std::string>& text = file->text) kept += text->size();
  }
  return std::make_shared<const History>(std::move(history));
}

/// Empty if the project names none that can be read.
std::string own_database(const Project& project) {
  try {
    return relative_to(project.root(), describe(project.target()));
  } catch (const Error&) {
    return "";
  }
}

class FleetMigration {
 public:
  FleetMigration(const Context& context, const Fleet& fleet, MigrateOptions options)
      : context_(context_for(context, fleet)),
        fleet_(fleet),
        options_(std::move(options)),
        project_(context_),
        own_database_(own_database(project_)),
        history_(with_texts(*history_to_apply(project_))),
        targets_(context_, project_, fleet),
        result_(unstarted(targets_, project_)),
        crew_(context_, targets_, result_.targets, fleet.jobs) {}

  FleetResult run() && {
    const auto check = [this](const Turn& turn) { take(turn, /*dry_run=*/true); };
    if (options_.dry_run) {
      crew_.work({.stage = "checked"}, check);
    } else if (fleet_.keep_going || passes_check(check)) {
      result_.declined = !is_confirmed();
      if (!result_.declined) {
        crew_.work({"done", fleet_.canary, !fleet_.keep_going},
                   [this](const Turn& turn) { take(turn, /*dry_run=*/false); });
      }
    }
    return std::move(result_);
  }

 private:
  /// A framework has work to do even where no file is pending.
  bool passes_check(const std::function<void(const Turn&)>& check) {
    const bool passes = crew_.work({.stage = "checked"}, check);
    for (TargetResult& each : result_.targets) {
      const bool has_work =
          each.outcome == TargetOutcome::pending ||
          (each.outcome == TargetOutcome::up_to_date && passes && !project_.profile().empty());
      if (!has_work) continue;
      each.outcome = TargetOutcome::not_started;
      each.files = crew_.shared({});
    }
    return passes;
  }

  bool is_confirmed() {
    const auto count = static_cast<std::size_t>(
        std::ranges::count(result_.targets, TargetOutcome::not_started, &TargetResult::outcome));
    if (count == 0 || options_.force || !project_.confirms_migrate()) return true;
    const auto answer = ask(project_, fmt::format("Migrate {}? [y/N]", counted(count, "database")));
    return !answer || is_yes(*answer);
  }

  void take(const Turn& turn, bool dry_run) {
    MigrateOptions options = options_;
    options.dry_run = dry_run;
    Migrating migrating(
        turn.project, std::move(options), history_,
        {.waits_for_others = turn.may_wait, .excludes_framework = turn.result.target == own_database_},
        std::move(turn.spare));
    const std::vector<MigratedFile> earlier = *turn.result.files;
    const auto note_progress = [&] {
      std::vector<MigratedFile> files = earlier;
      append(files, migrating.so_far().files);
      turn.result.last_file = migrating.last_file();
      turn.result.files = crew_.shared(std::move(files));
    };
    try {
      migrating.run(Migrating::Start::as_it_is);
    } catch (const Error&) {
      note_progress();
      throw;
    }
    note_progress();
    if (dry_run && !fleet_.each_schema.empty()) turn.spare = migrating.release_connection();
    const TargetOutcome changed = dry_run ? TargetOutcome::pending : TargetOutcome::migrated;
    turn.result.outcome = migrating.so_far().up_to_date() ? TargetOutcome::up_to_date : changed;
  }

  const Context context_;
  const Fleet& fleet_;
  MigrateOptions options_;
  Project project_;
  std::string own_database_;
  std::shared_ptr<const History> history_;
  FleetTargets targets_;
  FleetResult result_;
  Crew crew_;
};

void note_status(const StatusResult& status, Crew& crew, TargetResult& result) {
  std::vector<MigratedFile> pending;
  for (const FileStatus& file : status.files) {
    if (file.recorded) result.last_file = file.file;
    if (file.state == FileState::pending || file.state == FileState::unverifiable)
      pending.push_back({file.file});
  }
  result.outcome = pending.empty() ? TargetOutcome::up_to_date : TargetOutcome::pending;
  if (status.drift) result.outcome = TargetOutcome::drifted;
  result.files = crew.shared(std::move(pending));
  if (status.passed) return;
  Diagnostic& failure = result.errors.emplace_back(failure_of(status));
  if (status.drift) failure.message += ":\n    " + replace_all(trim(to_text(status)), "\n", "\n    ");
}

}  // namespace

std::string_view name_of(TargetOutcome outcome) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"migrated", "up-to-date", "failed", "not-started", "pending", "drifted"});
  return kNames.at(static_cast<std::size_t>(outcome));
}

bool FleetResult::passed() const {
  return std::ranges::all_of(targets, [this](const TargetResult& each) {
    return each.errors.empty() && (declined || each.outcome != TargetOutcome::not_started);
  });
}

FleetResult migrate_each(const Context& context, const Fleet& fleet, const MigrateOptions& options) {
  generate_if_asked(context_for(context, fleet), options);
  return FleetMigration(context, fleet, options).run();
}

FleetResult status_each(const Context& context, const Fleet& fleet, const StatusOptions& options) {
  const Context own = context_for(context, fleet);
  const Project project(own);
  const std::shared_ptr<const History> history = with_texts(history_to_audit(project));
  const FleetTargets targets(own, project, fleet);
  FleetResult result = unstarted(targets, project);
  // A scratch database that is lent takes one replay at a time.
  Crew crew(own, targets, result.targets, project.has_scratch_url() ? 1 : fleet.jobs);
  crew.work({.stage = "checked"}, [&](const Turn& turn) {
    note_status(status_of(turn.project, *history, options), crew, turn.result);
  });
  return result;
}

}  // namespace varve
