#include "commands/fresh.hpp"

#include <fmt/core.h>

#include "commands/migrating.hpp"
#include "engine/capabilities/capabilities.hpp"

namespace varve {
namespace {

void require_enabled(const Project& project) {
  if (project.fresh_guard() != FreshGuard::disabled) return;
  throw Error({.code = "fresh-disabled",
               .message = fmt::format("`fresh` drops everything, and is disabled {}",
                                      project.is_production() ? "in production" : "for this project"),
               .hint = "no flag overrides this; DB_MIGRATE_FRESH=confirm or DB_MIGRATE_FRESH=allow does"});
}

bool has_consent(const Project& project, const Migrating& migrating, bool force) {
  const bool force_suffices = project.fresh_guard() == FreshGuard::allow;
  if (force && force_suffices) return true;
  const Target& target = migrating.target();
  const std::string& name =
      capabilities_of(target.dialect).has_server ? target.database : migrating.database();
  const std::optional<std::string> answer =
      ask(project, fmt::format("This drops everything in {}. Type {} to go on:", migrating.database(), name));
  if (answer) return *answer == name || *answer == target.database;
  throw Error(
      {.code = "fresh-needs-consent",
       .message = fmt::format("`fresh` would drop everything in {}, and there is nobody to ask",
                              migrating.database()),
       .hint = force_suffices
                   ? "run it on a terminal, or with --force"
                   : "run it on a terminal: the project's guard is `confirm`, which --force does not pass"});
}

}  // namespace

FreshResult fresh(const Context& context, const FreshOptions& options) {
  const Project project(context);
  require_enabled(project);
  Migrating migrating(project, {.dry_run = options.dry_run,
                                .force = true,
                                .create_database = options.create_database,
                                .lock_timeout = options.lock_timeout,
                                .auth = options.auth});
  FreshResult result{.dropped = migrating.tables()};
  if (!options.dry_run && !has_consent(project, migrating, options.force)) {
    return {.declined = true, .migrated = {.database = migrating.database()}};
  }
  result.migrated = migrating.run(Migrating::Start::from_nothing);
  result.declined = result.migrated.declined;
  return result;
}

}  // namespace varve
