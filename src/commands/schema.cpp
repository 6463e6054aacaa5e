#include "commands/schema.hpp"

#include "commands/schema_survey.hpp"
#include "diagram/listing.hpp"
#include "diagram/mermaid.hpp"
#include "engine/rules/rules.hpp"
#include "history/snapshot.hpp"
#include "project/project.hpp"

namespace varve {

std::string show_schema(const Context& context, SchemaFormat format) {
  const Project project(context);
  const Models models = project.read_models();
  for (const Diagnostic& warning : models.warnings) project.observer().warn(warning);
  const Plan& plan = models.plan;
  if (format == SchemaFormat::json) return plan_json(plan) + "\n";
  if (format == SchemaFormat::sql)
    return to_sql(plan.dialect, render_schema(plan.dialect, physical_form(plan)));
  if (format == SchemaFormat::mermaid) return to_mermaid(plan);
  if (format == SchemaFormat::html) return to_page(survey_tables(project, models), plan.dialect);
  return to_listing(plan);
}

}  // namespace varve
