#include "apply/holdback.hpp"

#include <algorithm>
#include <utility>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

std::vector<std::string> tables_named_in(Dialect dialect, std::string_view statement) {
  std::vector<std::string> tables = tables_read_by(dialect, statement);
  for (Cursor sql(dialect, statement); !sql.at_end();) {
    if (!sql.accept_any({"UPDATE", "INTO", "DELETE FROM", "TRUNCATE", "COPY"})) {
      sql.next();
      continue;
    }
    for (const std::string_view item :
         split_list(dialect, Cursor(sql).skip_to({"SET", "WHERE", "(", ")", "SELECT", "VALUES"})))
      append(tables, tables_read_by(dialect, "FROM " + std::string(item)));
  }
  tables.push_back(effects_of(dialect, statement).table);
  return tables;
}

std::multimap<std::string, std::string> reach_in(Dialect dialect, const History& history) {
  std::multimap<std::string, std::string> reach;
  for (const Migration& file : history.in_order()) {
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      if (!head_of(dialect, statement.sql).verb.is("CREATE")) return;
      for (const Effect& made : effects_of(dialect, statement.sql).changes) {
        if (made.kind == Effect::Kind::index || made.kind == Effect::Kind::trigger)
          reach.emplace(lower(made.name), made.table);
        if (made.kind != Effect::Kind::view) continue;
        for (const std::string& table : tables_read_by(dialect, statement.sql))
          reach.emplace(lower(table), made.name);
      }
    });
  }
  return reach;
}

}  // namespace

bool is_for_after_deploy(Dialect dialect, const Migration& file) {
  return for_each_statement(dialect, file, [](const SourceStatement& /*statement*/) {}).after_deploy;
}

std::optional<std::string> Holdback::reason_for(const Migration& file) {
  if (is_for_after_deploy(dialect_, file)) {
    note(file);
    return kForAfterDeploy;
  }
  const std::string needed = barrier_.empty() ? needed_by(file) : barrier_;
  if (needed.empty()) return std::nullopt;
  // The files of one change need each other in ways that their words do not show.
  barrier_ = needed;
  return "it must follow " + needed;
}

void Holdback::note_whole(const std::string& name, const Migration& file) {
  if (!reach_) reach_ = reach_in(dialect_, history_);
  Waiting& entry = waiting_[name];
  entry.file = file.name;
  if (std::exchange(entry.whole, true)) return;
  const auto [first, last] = reach_->equal_range(lower(name));
  for (auto each = first; each != last; ++each) note_whole(each->second, file);
}

void Holdback::note(const Migration& file) {
  const bool is_generated = read_header(file).author == Author::varve;
  for_each_statement(dialect_, file, [&](const SourceStatement& statement) {
    const Effects effects = effects_of(dialect_, statement.sql);
    if (effects.runs_code && !is_generated) barrier_ = file.name;
    if (effects.changes_data() && !is_generated) {
      for (const std::string& table : tables_named_in(dialect_, statement.sql)) note_whole(table, file);
    }
    for (const Effect& effect : effects.changes) {
      const bool is_member = !effect.table.empty() && effect.kind != Effect::Kind::table;
      if (!is_member && !is_generated) note_whole(effect.name, file);
      Waiting& entry = waiting_[is_member ? effect.table : effect.name];
      entry.file = file.name;
      entry.whole = entry.whole || !is_member;
      entry.members.insert({effect.name, effect.new_name});
      if (!is_member && !effect.new_name.empty()) waiting_[effect.new_name] = {file.name, true};
    }
  });
}

// A person's SQL may use a column without naming it, as `SELECT *` does.
std::string Holdback::needed_by(const Migration& file) const {
  if (waiting_.empty()) return "";
  const bool is_generated = read_header(file).author == Author::varve;
  std::string needed;
  for_each_statement(dialect_, file, [&](const SourceStatement& statement) {
    const bool has_code =
        statement.sql.find('$') != std::string_view::npos || head_of(dialect_, statement.sql).runs_code;
    const std::string words =
        std::string(statement.sql) + "\n" + (has_code ? strings_in(dialect_, statement.sql) : "");
    const auto is_named = [&](const std::string& name) {
      return !name.empty() && mentions_table(dialect_, words, name);
    };
    for (const auto& [name, entry] : waiting_) {
      if (is_named(name) && (entry.whole || !is_generated || std::ranges::any_of(entry.members, is_named)))
        needed = std::max(needed, entry.file);
    }
  });
  return needed;
}

}  // namespace varve
