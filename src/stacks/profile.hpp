#pragma once

#include <memory>

#include "apply/conventions.hpp"
#include "stacks/application.hpp"

namespace varve::stacks {

struct ProfileOptions {
  Dialect dialect = kDefaultDialect;
  bool gates = true;  ///< Hold back the tables of features that are off.
  bool auth = true;   ///< Make the auth, role and trait tables, and the `users` columns.
};

/// What Stacks expects of a run. The application and the observer must outlive it.
std::unique_ptr<Conventions> make_conventions(const Application& application, Observer& observer,
                                              ProfileOptions options);

}  // namespace varve::stacks
