#include "varve/migrate.hpp"

#include "commands/migrating.hpp"

namespace varve {

std::optional<GenerateResult> generate_if_asked(const Context& context, const MigrateOptions& options) {
  if (!options.generate) return std::nullopt;
  GenerateOptions generating = *options.generate;
  generating.dry_run = generating.dry_run || options.dry_run;
  return generate(context, generating);
}

MigrateResult migrate(const Context& context, const MigrateOptions& options) {
  std::optional<GenerateResult> generated = generate_if_asked(context, options);
  const Project project(context);
  MigrateResult result = Migrating(project, options).run(Migrating::Start::as_it_is);
  result.generated = std::move(generated);
  return result;
}

}  // namespace varve
