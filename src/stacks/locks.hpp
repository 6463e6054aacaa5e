#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "apply/conventions.hpp"

namespace varve::stacks {

/// How long to wait for another runner. When unset, the wait for a server's lock has no limit.
using Patience = std::optional<std::chrono::milliseconds>;

/// Takes the locks that `buddy` and its query builder take, in their order, waiting for whoever has them.
std::unique_ptr<Lease> take_locks(const std::string& root, Connection& db, Observer& observer,
                                  Patience patience);

/// Whether a run on SQLite seems to be under way.
bool has_lock_files(const std::string& root);

/// For a pooled connection: takes the same locks until the transaction ends, without waiting.
bool try_locks_in_transaction(Connection& db);

}  // namespace varve::stacks
