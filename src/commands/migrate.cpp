#include "varve/migrate.hpp"

#include "commands/migrating.hpp"

namespace varve {

MigrateResult migrate(const Context& context, const MigrateOptions& options) {
  std::optional<GenerateResult> generated;
  if (std::optional<GenerateOptions> generating = options.generate) {
    generating->dry_run = generating->dry_run || options.dry_run;
    generated = generate(context, *generating);
  }
  const Project project(context);
  MigrateResult result = Migrating(project, options).run(Migrating::Start::as_it_is);
  result.generated = std::move(generated);
  return result;
}

}  // namespace varve
