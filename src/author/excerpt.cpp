#include "author/excerpt.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "apply/source.hpp"
#include "author/hand_edits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

FileReach reach_of(Dialect dialect, const Migration& file, std::unordered_set<std::string>& known_tables) {
  const Header header = read_header(file);
  if (header.author != Author::varve || header.role != Header::Role::changes ||
      std::ranges::any_of(header.changes, is_one_of<ChangeObject, AlterTable>) || is_edited(dialect, file))
    return {};
  bool adds = !header.changes.empty() && only_extends(header.changes) && header.rebuilds.empty();
  FileReach reach;
  for (const Change& change : header.changes) {
    const std::string table = lower(table_of(change));
    if (!contains(reach.tables, table)) reach.tables.push_back(table);
    // A table that a person made may have partitions or heirs.
    if (known_tables.insert(table).second && !is_one_of<CreateTable>(change)) adds = false;
  }
  reach.kind = adds ? FileReach::Kind::adds : FileReach::Kind::alters;
  // A header does not say what a new table refers to, so any name in the SQL may be a table's.
  for_each_statement(dialect, file, [&](const SourceStatement& statement) {
    for (Cursor sql(dialect, statement.sql); !sql.at_end(); sql.next()) {
      if (sql.peek().kind != Token::Kind::quoted_name) continue;
      std::string name = lower(value_of(dialect, sql.peek()));
      if (known_tables.contains(name) && !contains(reach.tables, name) && !contains(reach.others, name))
        reach.others.push_back(std::move(name));
    }
  });
  return reach;
}

}  // namespace

bool only_extends(const Changes& changes) {
  return std::ranges::all_of(changes, is_one_of<CreateTable, AddColumn, AddIndex, AddForeignKey, AddCheck>);
}

void add_reaches(Dialect dialect, std::span<const Migration> files, std::vector<FileReach>& reaches) {
  std::unordered_set<std::string> known_tables;
  for (const FileReach& reach : reaches) known_tables.insert(reach.tables.begin(), reach.tables.end());
  for (const Migration& file : files)
    reaches.push_back(reach_of(dialect, with_text_if_short(file), known_tables));
}

std::vector<std::size_t> excerpt_for(const std::set<std::string>& tables, std::span<const FileReach> files) {
  std::vector<std::string_view> waiting(tables.begin(), tables.end());
  std::set<std::size_t> taken;
  const auto take = [&](std::size_t at) {
    if (!taken.insert(at).second) return;
    waiting.insert(waiting.end(), files[at].tables.begin(), files[at].tables.end());
    waiting.insert(waiting.end(), files[at].others.begin(), files[at].others.end());
  };
  std::unordered_multimap<std::string_view, std::size_t> files_by_table;
  bool precedes_unknown = false;
  for (std::size_t at = files.size(); at-- > 0;) {
    precedes_unknown = precedes_unknown || files[at].kind == FileReach::Kind::unknown;
    if (precedes_unknown || files[at].kind == FileReach::Kind::alters) take(at);
    for (const std::string& table : files[at].tables) files_by_table.emplace(table, at);
  }
  while (!waiting.empty()) {
    const std::string_view table = waiting.back();
    waiting.pop_back();
    while (const auto entry = files_by_table.extract(table)) take(entry.mapped());
  }
  return {taken.begin(), taken.end()};
}

}  // namespace varve
