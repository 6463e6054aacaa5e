#include "commands/schema.hpp"

#include "commands/schema_survey.hpp"
#include "diagram/listing.hpp"
#include "diagram/mermaid.hpp"
#include "engine/rules/rules.hpp"
#include "project/project.hpp"

namespace varve {

std::string show_schema(const Context& context, SchemaFormat format) {
  const Project project(context);
  const Models models = project.read_models();
  for (const Diagnostic& warning : models.warnings) project.observer().warn(warning);
  const Dialect dialect = project.dialect();
  if (format == SchemaFormat::json) return models.plan.to_json() + "\n";
  if (format == SchemaFormat::sql) return to_sql(dialect, render_schema(dialect, models.desired.schema));
  if (format == SchemaFormat::mermaid) return to_mermaid(models.plan.outline());
  if (format == SchemaFormat::html) return to_page(survey_tables(project, models), dialect);
  return to_listing(models.plan.outline());
}

}  // namespace varve
