#pragma once

// Every client queues behind a statement that waits for a strong lock. So such a statement waits only for a
// moment, lets them through, and tries again.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "engine/postgres/session.hpp"

namespace varve::postgres {

/// Autovacuum gives way only to one who has waited for a second. This waits for it under a lock that blocks
/// no reader or writer, and keeps it away until the transaction ends. The names are those of `Table`.
void hold_off_autovacuum(Session& db, const std::vector<std::string>& tables);

/// Calls `attempt` in the open transaction, and again after each brief wait for a lock until `patience` ends.
void attempt_briefly(Session& db, std::chrono::milliseconds patience, const std::function<void()>& attempt);

}  // namespace varve::postgres
