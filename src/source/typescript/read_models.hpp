#pragma once

// The entrance to the TypeScript source. The files that it takes are in reading order.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schema/desired.hpp"
#include "source/typescript/facts.hpp"
#include "source/typescript/model_plan.hpp"
#include "source/typescript/source_text.hpp"

namespace varve {

struct Models {
  Desired desired;
  ModelPlan plan;  ///< For what must be said in Stacks' terms: the snapshot, and `varve schema`.
  std::vector<Diagnostic> warnings;
  Digests sources;  ///< Of every model file, and of every import that was looked for.
};

/// Evaluated models, kept between runs. One is evaluated again if any of its sources has changed.
struct ModelCache {
  std::string stored;
  std::function<void(std::string)> store;
};

/// Throws all of the models' errors at once.
Models read_models(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                   ModelCache cache = {});

struct FactsOfModels {
  std::vector<ModelFacts> facts;
  std::optional<Digests> sources;  ///< Nothing if a model has an error, which may come from the disk.
};

/// The facts of each file that holds a model. A model with mistakes gives whatever can be read of it, and
/// is left out only when its table's name is unknown.
FactsOfModels read_facts(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                         ModelCache cache = {});

}  // namespace varve
