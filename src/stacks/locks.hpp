#pragma once

#include <memory>
#include <string>

#include "runner/conventions.hpp"

namespace varve::stacks {

/// Takes the locks that `buddy` and its query builder take, in their order, waiting for whoever has them.
std::unique_ptr<Lease> take_locks(const std::string& root, Connection& db, Observer& observer);

}  // namespace varve::stacks
