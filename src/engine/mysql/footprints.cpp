#include "engine/mysql/footprints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

using Verb = Effect::Verb;

constexpr std::string_view kPresent = "present";
constexpr std::string_view kAbsent = "absent";

/// `trigger`, `procedure`, `function`, `event` or `sequence`, if the statement makes, alters or drops one.
std::string_view program_kind(const StatementHead& head) {
  const std::string_view kind = std::string_view(head.object).substr(head.object.rfind(' ') + 1);
  return contains(std::array{"trigger", "procedure", "function", "event", "sequence"}, kind) ? kind : "";
}

bool can_repeat(const Cursor& sql, const std::vector<Effect>& effects) {
  if (sql.at("SET")) return !sql.at("SET STATEMENT");
  if (sql.at_any({"LOCK", "UNLOCK", "FLUSH", "ANALYZE TABLE", "OPTIMIZE", "CHECK", "CHECKSUM", "GRANT",
                  "EXPLAIN", "DESCRIBE", "DESC", "TABLE", "VALUES", "ALTER DATABASE", "ALTER SCHEMA"})) {
    return true;
  }
  if (sql.at("CREATE OR REPLACE")) {
    return !effects.empty() && effects.front().kind != Effect::Kind::table &&
           !sql.at("CREATE OR REPLACE SEQUENCE");
  }
  return sql.at_any({"CREATE", "DROP"}) && !effects.empty() &&
         std::ranges::all_of(effects, &Effect::conditional);
}

/// Whether the definitions may look the same afterwards although the statement has moved or removed values:
/// every name that it takes away, it also gives.
bool reuses_every_name(const std::vector<Effect>& effects) {
  std::multiset<std::string> taken;
  std::multiset<std::string> given;
  for (const Effect& effect : effects) {
    if (effect.kind != Effect::Kind::table && effect.kind != Effect::Kind::column) continue;
    if (effect.verb == Verb::drop || effect.verb == Verb::rename) taken.insert(lower(effect.name));
    if (effect.verb == Verb::create) given.insert(lower(effect.name));
    if (effect.verb == Verb::rename) given.insert(lower(effect.new_name));
  }
  return !taken.empty() && taken == given;
}

bool shows_in_definitions(const Cursor& sql, const std::vector<Effect>& effects,
                          const std::string& database) {
  const auto is_visible = [&](const Effect& effect) {
    return (!effect.table.empty() || effect.kind == Effect::Kind::view) &&
           (effect.qualifier.empty() || effect.qualifier == database);
  };
  if (effects.empty() || sql.at("CREATE OR REPLACE") || !std::ranges::all_of(effects, is_visible))
    return false;
  return !sql.reaches(
             {"EXCHANGE PARTITION", "TRUNCATE PARTITION", "DISCARD TABLESPACE", "IMPORT TABLESPACE"}) &&
         !reuses_every_name(effects);
}

/// Leaves out the id counter, which moves with every new row.
void add_definition(Sha256& hash, std::string_view definition) {
  for (Cursor sql(Dialect::mysql, definition); !sql.at_end(); sql.next()) {
    if (!sql.accept("AUTO_INCREMENT =")) hash.add_field(sql.peek().text);
  }
}

std::string hash_of_definitions(Session& db, const std::vector<Effect>& effects) {
  std::set<std::string> tables;
  for (const Effect& effect : effects) {
    tables.insert(effect.kind == Effect::Kind::view ? effect.name : effect.table);
    if (effect.is(Verb::rename, Effect::Kind::table)) tables.insert(effect.new_name);
  }
  Sha256 hash;
  for (const std::string& table : tables) {
    const auto rows = db.try_query("SHOW CREATE TABLE " + quote_name(Dialect::mysql, table));
    add_definition(hash.add_field(table), rows ? field(rows->at(0), 1) : "");
  }
  return hash.finish();
}

}  // namespace

std::string footprint_of(Session& db, std::string_view sql) {
  const Cursor start(Dialect::mysql, sql);
  const Effects statement = effects_of(Dialect::mysql, sql);
  const std::vector<Effect>& effects = statement.changes;
  if (is_compound(Dialect::mysql, sql) && !defines_program(sql)) return std::string(kNoFootprint);
  if (can_repeat(start, effects)) return "";
  if (const std::string_view kind = program_kind(statement); !kind.empty() && !effects.empty()) {
    const Effect& program = effects.front();
    if (program.verb == Verb::alter || program.replaces)
      return std::string(kind == "sequence" ? kNoFootprint : "");
    const std::string database =
        program.qualifier.empty() ? "" : quote_name(Dialect::mysql, program.qualifier) + ".";
    const std::string show =
        fmt::format("SHOW CREATE {} {}{}", kind, database, quote_name(Dialect::mysql, program.name));
    return std::string(db.try_query(show) ? kPresent : kAbsent);
  }
  if (!shows_in_definitions(start, effects, db.database())) return std::string(kNoFootprint);
  return hash_of_definitions(db, effects);
}

Executor::Outcome outcome_of(Session& db, std::string_view sql, const std::string& footprint) {
  using enum Executor::Outcome;
  const std::string now = footprint_of(db, sql);
  if (now == kNoFootprint) return unknown;
  if (now.empty() || now == footprint) return no_effect;
  // A table can change in many ways, but a program has only come or gone.
  const bool creates = Cursor(Dialect::mysql, sql).at("CREATE");
  return footprint == (creates ? kAbsent : kPresent) && now == (creates ? kPresent : kAbsent) ? took_effect
                                                                                              : unknown;
}

bool defines_program(std::string_view sql) {
  const StatementHead head = head_of(Dialect::mysql, sql);
  return !head.verb.is("DROP") && !program_kind(head).empty() && head.object != "sequence";
}

}  // namespace varve::mysql
