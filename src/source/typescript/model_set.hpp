#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/model.hpp"
#include "source/typescript/source_text.hpp"

namespace varve::models {

struct ModelSet {
  std::vector<Model> models;  ///< One for each file, in the order given.
  std::size_t evaluated = 0;  ///< How many were not among the earlier ones.
};

/// Evaluates model files, on all cores. Those of `earlier` whose sources still read the same are reused.
ModelSet evaluate_models(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                         std::vector<Model> earlier = {});

/// Models as bytes, for the cache. Only the build that wrote them reads them, so the format has no version.
std::string encode(const std::vector<Model>& models);
/// No models at all when the bytes are not an encoding.
std::vector<Model> decode(std::string_view bytes);

}  // namespace varve::models
