#include "author/hand_edits.hpp"

#include <algorithm>
#include <array>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "io/files.hpp"
#include "schema/physical_names.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

constexpr std::string_view kField = "-- statements: ";

/// How the statements start that varve writes for its own purposes.
constexpr auto kOwnOpenings = std::to_array<std::string_view>({
    "INSERT INTO varve_guard ",
    "INSERT OR ROLLBACK INTO varve_guard ",
    "INSERT INTO sqlite_sequence (name, seq) SELECT 'varve_new_",
    "INSERT INTO \"varve_new_",
    "SELECT set_config('varve.",
    "DO $$ BEGIN EXECUTE current_setting('varve.",
    "DO $varve",
});

bool moves_values_of(Dialect dialect, std::string_view sql, const Change& change) {
  const Ddl ddl{dialect};
  const auto assigns = [&](const std::string& column, const std::string& value) {
    return !value.empty() && sql.starts_with(phrase({"UPDATE", ddl.name(table_of(change)), "SET",
                                                     ddl.name(column), "=", value}));
  };
  if (const auto* add = std::get_if<AddColumn>(&change))
    return assigns(add->column.name, enclosed(add->backfill));
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && (assigns(alter->after.name, enclosed(alter->backfill)) ||
                              assigns(alter->after.name, alter->renamed_values.empty() ? "" : "CASE"));
}

bool starts_a_counter(std::string_view sql) {
  return sql.starts_with("SELECT setval(pg_get_serial_sequence('\"") &&
         sql.find(", greatest(max(\"") != std::string_view::npos;
}

/// Whether the statement sets what no comparison of schemas shows, and no generator writes for a table.
bool escapes_the_schema(Dialect dialect, std::string_view sql) {
  const Effects effects = effects_of(dialect, sql);
  if (effects.verb.is("PRAGMA"))
    return !contains(std::array{"foreign_keys", "legacy_alter_table"}, effects.settings.front().name);
  if (effects.verb.is("CREATE"))
    return !contains(std::array{"table", "temp table", "index", "unique index", "type", "view", "trigger"},
                     effects.object);
  return effects.verb.is("ALTER") &&
         (effects.sets_counter ||
          !contains(std::array{"table", "index", "type", "sequence"}, effects.object));
}

}  // namespace

std::string fingerprint_line(std::string_view statements) {
  std::string sql;
  for (const std::string_view line : split(statements, '\n')) {
    const std::string_view words = trim(line);
    if (!words.empty() && !words.starts_with("--")) sql.append(words).append("\n");
  }
  return std::string(kField) + fingerprint(sql) + "\n";
}

bool leaves_data(Dialect dialect, std::string_view sql, const Changes& changes) {
  if (starts_a_counter(sql) ||
      std::ranges::any_of(kOwnOpenings, [&](std::string_view opening) { return sql.starts_with(opening); }) ||
      std::ranges::any_of(changes,
                          [&](const Change& change) { return moves_values_of(dialect, sql, change); }))
    return false;
  const Effects effects = effects_of(dialect, sql);
  if (effects.changes_data()) return !effects.table.starts_with("_qb_tmp_");  // Stacks' copy in a rebuild.
  const bool creates_table =
      !effects.changes.empty() && effects.changes.front().is(Effect::Verb::create, Effect::Kind::table);
  return effects.action == Effects::Action::other || effects.action == Effects::Action::query ||
         (creates_table && mentions_table(dialect, sql, "SELECT"));
}

bool is_edited(Dialect dialect, const Migration& generated) {
  const std::string text = generated.text ? *generated.text : read_text(generated.path).value_or("");
  if (text.find("\n" + std::string(kField)) != std::string::npos)
    return text.find(fingerprint_line(text)) == std::string::npos;
  const Header header = read_header(generated);
  bool edited = false;
  for_each_statement(dialect, generated, [&](const SourceStatement& statement) {
    // Stacks makes its enum types and keys in DO blocks.
    const bool may_be_own = header.author == Author::stacks && statement.sql.starts_with("DO $");
    edited = edited || (!may_be_own && leaves_data(dialect, statement.sql, header.changes)) ||
             (header.role != Header::Role::objects && escapes_the_schema(dialect, statement.sql));
  });
  return edited;
}

}  // namespace varve
