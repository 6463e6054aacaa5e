#include "engine/mysql/tables.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

constexpr std::string_view kTablesWithoutTransactions = R"(
SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() {}
  AND engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO'))";

/// What a statement would name, and the text that then runs.
constexpr std::string_view kBodies = R"(
SELECT event_object_table, action_statement FROM information_schema.triggers WHERE event_object_schema = DATABASE();
SELECT routine_name, routine_definition FROM information_schema.routines WHERE routine_schema = DATABASE();
SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = DATABASE())";

bool names_any(std::string_view sql, const std::set<std::string>& names) {
  for (Cursor cursor(Dialect::mysql, sql); !cursor.at_end();) {
    const Token token = cursor.next();
    const bool is_name = token.is_name() || token.text.starts_with('"');
    if (is_name && names.contains(lower(value_of(Dialect::mysql, token)))) return true;
  }
  return false;
}

}  // namespace

void TablesWithoutTransactions::observe(std::string_view statement) {
  const Effects effects = effects_of(Dialect::mysql, statement);
  all_stale_ = all_stale_ || Cursor(Dialect::mysql, statement).at_any({"CALL", "EXECUTE", "USE"}) ||
               is_compound(Dialect::mysql, statement);
  for (const Effect& effect : effects.changes) {
    const bool has_body = effect.table.empty() || effect.kind == Effect::Kind::trigger;
    all_stale_ = all_stale_ || (has_body && !names_.empty());
    if (!has_body)
      stale_.insert(effect.is(Effect::Verb::rename, Effect::Kind::table) ? effect.new_name : effect.table);
  }
}

void TablesWithoutTransactions::refresh() {
  if (!all_stale_ && stale_.empty()) return;
  std::string filter;
  if (std::exchange(all_stale_, false)) {
    names_.clear();
  } else {
    filter =
        fmt::format("AND table_name IN ({})", quote_texts(Dialect::mysql, {stale_.begin(), stale_.end()}));
    for (const std::string& table : stale_) names_.erase(lower(table));
  }
  stale_.clear();
  for (const std::string& table : db_.column(fmt::format(kTablesWithoutTransactions, filter)))
    names_.insert(lower(table));
  if (!names_.empty()) add_ways_in();
}

void TablesWithoutTransactions::add_ways_in() {
  std::vector<Row> bodies = db_.query(kBodies);
  const auto leads_in = [this](const Row& body) {
    if (!names_any(field(body, 1), names_)) return false;
    names_.insert(lower(field(body, 0)));
    return true;
  };
  while (std::erase_if(bodies, leads_in) > 0) {
  }
}

bool TablesWithoutTransactions::any() {
  refresh();
  return !names_.empty();
}

bool TablesWithoutTransactions::reached_by(std::string_view statement) {
  const Effects::Action action = head_of(Dialect::mysql, statement).action;
  // A query or a SET can write only through a function.
  const bool may_write = action == Effects::Action::data ||
                         (action != Effects::Action::schema && statement.find('(') != std::string_view::npos);
  return may_write && any() && names_any(statement, names_);
}

}  // namespace varve::mysql
