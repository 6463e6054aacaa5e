#include "engine/postgres/yielding.hpp"

#include <fmt/core.h>

#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {

void hold_off_autovacuum(Session& db, const std::vector<std::string>& tables) {
  if (tables.empty()) return;
  const std::string names = db.value(fmt::format(R"(
SELECT string_agg(c.oid::regclass::text, ', ' ORDER BY c.oid)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p') AND pg_has_role(relowner, 'USAGE')
  AND (relname IN ({0}) AND pg_table_is_visible(c.oid) OR nspname || '.' || relname IN ({0})))",
                                                 quote_texts(Dialect::postgres, tables)));
  if (!names.empty()) db.query(fmt::format("LOCK TABLE {} IN SHARE UPDATE EXCLUSIVE MODE", names));
}

void attempt_briefly(Session& db, std::chrono::milliseconds patience, const std::function<void()>& attempt) {
  const std::string usual = db.value("SHOW lock_timeout");
  for (const Stopwatch trying;;) {
    db.query("SAVEPOINT varve_attempt; SET LOCAL lock_timeout = '100ms'");
    try {
      attempt();
      break;
    } catch (const EngineError& error) {
      if (!error.is(Failure::Cause::lock_timeout) || trying.elapsed() >= patience) throw;
    }
    db.query("ROLLBACK TO varve_attempt; RELEASE varve_attempt; SELECT pg_sleep(0.2)");
  }
  db.query("RELEASE varve_attempt; SET LOCAL lock_timeout = " + quote_text(Dialect::postgres, usual));
}

}  // namespace varve::postgres
