#include "engine/session/executor.hpp"

#include <exception>

namespace varve {

void Executor::begin(std::string_view modes) {
  if (open_) return;
  open_transaction(modes);
  open_ = true;
}

void Executor::commit() {
  if (!open_) return;
  commit_transaction();
  open_ = false;
}

void Executor::roll_back() noexcept {
  db_.roll_back();
  open_ = false;
}

void Executor::abandon(Temporaries temporaries) noexcept {
  const bool spoiled = open_ && !rolls_back_temporaries();
  roll_back();
  try {
    reset_session(spoiled ? Temporaries::drop : temporaries);
  } catch (const std::exception&) {
    return;  // The session is gone, and the failure that led here is on its way to the user.
  }
}

void Executor::run_alone(std::string_view sql, const JournalEntries* entries) {
  if (entries != nullptr && !entries->before.empty()) write_journal(entries->before);
  db_.execute(sql);
  if (entries != nullptr) write_journal(entries->after());
}

}  // namespace varve
