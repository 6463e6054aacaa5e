#include "commands/rendering.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/mismatch.hpp"
#include "diff/transition.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/rules.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {

Rendered render_for(Dialect dialect, Changes changes, const std::vector<std::string>& declared_enums,
                    Schema& schema) {
  Rendered rendered{.header = {.author = Author::varve, .declared_enums = declared_enums}};
  schema = with_enums_as_objects(std::move(schema), declared_enums);
  if (std::ranges::any_of(changes, is_one_of<ChangeObject>))
    changes = with_objects_remade(dialect, changes, schema);
  Header& header = rendered.header;
  const Schema before = schema;
  for (Change change : changes) {
    // A header only names the members of a table that its file creates.
    if (auto* drop = std::get_if<DropTable>(&change))
      drop->definition = table_in(schema, drop->definition.name);
    follow(dialect, change, schema);
    header.changes.push_back(std::move(change));
  }
  Script script = render(dialect, header.changes, before);
  header.hazards = script.hazards();
  header.expectations = expectations_of_reversal(dialect, changes, before, script.rebuilds, script.remade);
  header.rebuilds = std::move(script.rebuilds);
  rendered.sql = to_text(header) + "\n" + to_sql(dialect, script.statements);
  return rendered;
}

Fills parse_fills(Dialect dialect, const std::vector<std::string>& flags) {
  Fills fills;
  for (const std::string& flag : flags) {
    const std::size_t equals = flag.find('=');
    if (equals == std::string::npos || flag.find('.') > equals || trim(flag.substr(equals + 1)).empty()) {
      throw Error({.code = "bad-option",
                   .message = fmt::format("--fill {}: that is not TABLE.COLUMN=SQL", flag),
                   .hint = R"(write it as in --fill "users.plan='free'")"});
    }
    fills[flag.substr(0, equals)] = bare(dialect, flag.substr(equals + 1));
  }
  return fills;
}

bool apply_fills(const Fills& fills, Changes& changes) {
  bool any = false;
  for (Change& change : changes) {
    auto* add = std::get_if<AddColumn>(&change);
    const std::string* fill = add != nullptr && add->backfill.empty()
                                  ? find_in(fills, add->table + "." + add->column.name)
                                  : nullptr;
    if (fill == nullptr) continue;
    add->backfill = *fill;
    any = true;
  }
  return any;
}

Rendered with_corrected_fills(Dialect dialect, const Fills& fills, std::string sql, std::string_view file) {
  Header header = parse_header(sql, file);
  const std::string opening = to_text(header);
  for (Change& change : header.changes) {
    auto* add = std::get_if<AddColumn>(&change);
    const std::string* fill = add != nullptr ? find_in(fills, add->table + "." + add->column.name) : nullptr;
    if (fill == nullptr || add->backfill.empty()) continue;
    const std::string assignment = fmt::format("SET {} = ", quote_name(dialect, add->column.name));
    sql = join(split(sql, '\n'), "\n", [&](std::string_view line) {
      return line.find(assignment) == std::string_view::npos
                 ? std::string(line)
                 : replace_all(line, enclosed(add->backfill), enclosed(*fill));
    });
    add->backfill = *fill;
  }
  if (sql.starts_with(opening)) sql.replace(0, opening.size(), to_text(header));
  return {std::move(header), std::move(sql)};
}

}  // namespace varve
