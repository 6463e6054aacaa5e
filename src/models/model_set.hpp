#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/facts.hpp"
#include "models/model.hpp"

namespace varve::models {

struct ModelSet {
  std::vector<Model> models;  ///< One for each file, in the order given.
  bool changed = false;       ///< They are not just the earlier ones.
};

/// Evaluates model files, on all cores. Those of `earlier` whose sources still read the same are reused.
ModelSet evaluate_models(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                         std::vector<Model> earlier = {});

std::vector<ModelFacts> facts_of(const std::vector<Model>& models);

}  // namespace varve::models
