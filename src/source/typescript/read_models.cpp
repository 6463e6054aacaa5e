#include "source/typescript/read_models.hpp"

#include <utility>

#include "source/typescript/assemble.hpp"
#include "source/typescript/model_set.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

// Storing this many models takes about as long as evaluating one, so a few changes are not worth storing.
constexpr std::size_t kModelsStoredPerEvaluation = 64;

std::vector<models::Model> evaluate_with_cache(const ReadSource& read, const std::vector<std::string>& files,
                                               Dialect dialect, ModelCache& cache) {
  std::vector<models::Model> cached = models::decode(std::exchange(cache.stored, {}));
  models::ModelSet set = models::evaluate_models(read, files, dialect, std::move(cached));
  if (cache.store && set.evaluated > files.size() / kModelsStoredPerEvaluation)
    cache.store(models::encode(set.models));
  return std::move(set.models);
}

}  // namespace

Models read_models(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                   ModelCache cache) {
  std::vector<models::Model> evaluated = evaluate_with_cache(read, files, dialect, cache);
  Digests sources;
  for (models::Model& model : evaluated) sources.merge(model.sources);
  PlanReading reading = models::assemble(std::move(evaluated), dialect, read);
  Desired desired = to_desired(reading.plan, std::move(reading.origins));
  return {std::move(desired), ModelPlan(std::move(reading.plan)), std::move(reading.warnings),
          std::move(sources)};
}

FactsOfModels read_facts(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                         ModelCache cache) {
  FactsOfModels all{.sources = Digests()};
  for (models::Model& model : evaluate_with_cache(read, files, dialect, cache)) {
    if (model.sources.empty()) all.sources.reset();
    if (all.sources) all.sources->merge(model.sources);
    if (model.name.empty()) continue;
    ModelFacts& facts = all.facts.emplace_back(ModelFacts{.file = model.file,
                                                          .name = model.name,
                                                          .table = model.table.name,
                                                          .uses_uuid = model.uses_uuid,
                                                          .likes = model.likes});
    for (const PlanColumn& column : model.table.columns) facts.columns.push_back(column.name);
  }
  return all;
}

}  // namespace varve
