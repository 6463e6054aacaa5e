#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "varve/observer.hpp"

namespace varve {

class Stopwatch {
 public:
  [[nodiscard]] std::chrono::milliseconds elapsed() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start_);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// "12 ms", "1.5 s".
std::string describe(std::chrono::milliseconds duration);

/// Sleeps, but throws as soon as the observer cancels.
void pause_for(std::chrono::milliseconds duration, Observer& observer);

/// Tries to take a lock until that works, and sleeps in the client between attempts: a wait inside PostgreSQL
/// would deadlock with the holder's concurrent index build. Throws when `limit` has passed.
void wait_for_lock(std::string_view holder, const std::function<bool()>& try_lock,
                   std::optional<std::chrono::milliseconds> limit, Observer& observer);

/// Waits a moment for a socket to have something to read.
bool becomes_readable(int socket);

}  // namespace varve
