#pragma once

// What the framework still needs when no model in scope declares it.

#include <set>
#include <string>
#include <utility>

#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "stacks/application.hpp"

namespace varve::stacks {

/// Whether the configuration puts the default models in scope beside the application's own.
bool includes_default_models(const Application& application);

struct Departures {
  std::set<std::string> tables;
  std::set<std::pair<std::string, std::string>> columns;  ///< Table and column, of tables that remain.
};

/// What is in `before` and not in `now`, unless `now` says that it was renamed.
Departures departures(const Schema& before, const Desired& now);

/// Those of `tables` that the models declare, as their own or through a trait or a pivot.
std::set<std::string> declared_among(const std::set<std::string>& tables, const ReadSource& read,
                                     const std::vector<ModelFacts>& models, Dialect dialect);

/// Those of the departures that must stay in the database.
Departures kept_for_framework(const Application& application, const Departures& gone, Dialect dialect);

/// Throws if a model that replaces a default one on the same table would drop a column that the default
/// declares, since the framework's own code goes on reading it.
void refuse_shadow_drops(const Application& application, const Departures& gone, const Departures& kept);

}  // namespace varve::stacks
