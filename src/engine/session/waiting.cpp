#include "engine/session/waiting.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "engine/session/engine_error.hpp"

namespace varve {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kMoment{100};

}  // namespace

std::string describe(milliseconds duration) {
  if (duration < std::chrono::seconds(1)) return fmt::format("{} ms", duration.count());
  return fmt::format("{:.1f} s", std::chrono::duration<double>(duration).count());
}

void pause_for(milliseconds duration, Observer& observer) {
  const Stopwatch paused;
  for (milliseconds left = duration; left.count() > 0; left = duration - paused.elapsed()) {
    stop_if_cancelled(observer);
    ::poll(nullptr, 0, static_cast<int>(std::min(left, kMoment).count()));
  }
}

void wait_for_lock(std::string_view holder, const std::function<bool()>& try_lock,
                   std::optional<milliseconds> limit, Observer& observer) {
  const Stopwatch waited;
  bool announced = false;
  for (milliseconds pause{2}; !try_lock(); pause = std::min(2 * pause, 2 * kMoment)) {
    if (limit && waited.elapsed() >= *limit) {
      throw Error({.code = "locked",
                   .message = fmt::format("gave up waiting for {} after {}", holder, describe(*limit)),
                   .hint = "its lock ends with its connection; without --lock-timeout varve waits for that"});
    }
    if (!announced && pause > kMoment) {
      observer.progress(fmt::format("waiting for {}", holder));
      announced = true;
    }
    pause_for(pause, observer);
  }
}

bool becomes_readable(int socket) {
  pollfd watched{.fd = socket, .events = POLLIN};
  const int ready = socket < 0 ? 1 : ::poll(&watched, 1, static_cast<int>(kMoment.count()));
  // Any other failure is for the read that follows to report.
  return ready > 0 || (ready < 0 && errno != EINTR);
}

}  // namespace varve
