// A virtual table cannot be altered, so it is made again around its rows.

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/sqlite/render/sqlite.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

enum class Content : std::uint8_t {
  own,
  external,  ///< It indexes another table's rows.
  none,      ///< It shows what is elsewhere.
  unreadable,
};

std::string module_of(const Object& table) {
  Cursor sql(Dialect::sqlite, table.definition);
  sql.skip_to({"USING"});
  sql.next();
  return lower(sql.name());
}

Content content_of(const Object& table) {
  const std::string module = module_of(table);
  if (contains(std::array{"fts5vocab", "fts4aux", "fts3tokenize", "dbstat"}, module)) return Content::none;
  if (!module.starts_with("fts") && !module.starts_with("rtree")) return Content::unreadable;
  Cursor sql(Dialect::sqlite, table.definition);
  sql.skip_to({"("});
  for (const std::string_view text : split_list(Dialect::sqlite, sql.parenthesized().value_or(""))) {
    Cursor argument(Dialect::sqlite, text);
    if (argument.accept("content ="))
      return argument.name().empty() ? Content::unreadable : Content::external;
  }
  return Content::own;
}

}  // namespace

bool SqliteRules::changes_in_place(const Object& before, const Object& after) const {
  if (before.kind != ObjectKind::table) return false;
  const Content content = content_of(before);
  return content != Content::unreadable && content == content_of(after) &&
         module_of(before).front() == module_of(after).front();
}

void remake_virtual_table(Script& script, const Object& before, const Object& after) {
  const std::string name = kDdl.name(after.name);
  const Content content = content_of(after);
  std::vector<std::string> kept;
  if (module_of(after).starts_with("fts")) kept.emplace_back("rowid");
  for (const std::string& column : after.shape) {
    if (contains(before.shape, column)) kept.push_back(column);
  }
  const std::string columns = quote_names(Dialect::sqlite, kept);
  if (content == Content::own)
    script.add(fmt::format("CREATE TEMP TABLE varve_rows AS SELECT {} FROM {}", columns, name));
  script.add(ChangeObject{before, after});
  script.statements.back().hazards.push_back(
      {HazardKind::rewrites, after.name, "the virtual table is made again"});
  if (content == Content::external) script.add(fmt::format("INSERT INTO {0} ({0}) VALUES ('rebuild')", name));
  if (content != Content::own) return;
  script.add(fmt::format("INSERT INTO {} ({}) SELECT * FROM temp.varve_rows", name, columns));
  script.add("DROP TABLE temp.varve_rows");
}

}  // namespace varve::sqlite
