#include "engine/session/connection.hpp"

#include "engine/session/engine_error.hpp"
#include "engine/session/lock_watcher.hpp"

namespace varve {

std::unique_ptr<LockWatcher> Connection::make_lock_watcher() { return nullptr; }

std::vector<std::string> Connection::column(std::string_view sql) {
  std::vector<std::string> values;
  for (Row& row : query(sql)) values.push_back(std::move(row.at(0)).value_or(""));
  return values;
}

std::string Connection::value(std::string_view sql) {
  std::vector<std::string> values = column(sql);
  return values.empty() ? "" : std::move(values.front());
}

std::optional<std::vector<Row>> Connection::try_query(std::string_view sql) {
  try {
    return query(sql);
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::statement)) throw;
    return std::nullopt;
  }
}

}  // namespace varve
