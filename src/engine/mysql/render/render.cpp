#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/alteration.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/mysql/render/table_parser.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"

namespace varve::mysql {
namespace {

std::string table_sql(const Table& table) {
  std::vector<std::string> members;
  members.reserve(table.columns.size());
  for (const Column& column : table.columns) members.push_back(column_sql(column));
  if (!table.primary_key.columns.empty()) members.push_back(kDdl.constraint(table.primary_key));
  for (const Index& index : table.indexes) members.push_back(index_sql(index));
  for (const ForeignKey& key : table.foreign_keys) members.push_back(kDdl.constraint(key));
  for (const Check& check : table.checks) members.push_back(kDdl.constraint(check));
  return kDdl.create_table(table.name, members, table.options);
}

/// The statement for a change that is no clause of an ALTER TABLE.
std::optional<std::string> whole_table_sql(const Change& change) {
  if (const auto* create = std::get_if<CreateTable>(&change)) return table_sql(create->definition);
  if (const auto* drop = std::get_if<DropTable>(&change))
    return "DROP TABLE " + kDdl.name(drop->definition.name);
  if (const auto* rename = std::get_if<RenameTable>(&change)) return kDdl.rename_table(*rename);
  return std::nullopt;
}

/// A stored program keeps the settings of the session that creates it.
void change_object(Script& script, const ChangeObject& change) {
  if (!change.after) {
    script.add(change);
    return;
  }
  std::string definition = with_definer(*change.after);
  const bool is_view = change.after->is_view();
  if (change.before && !is_view && change.after->kind != ObjectKind::sequence) {
    script.add(ChangeObject{.before = change.before});
  } else if (change.before) {
    if (!is_view) definition.resize(Cursor(Dialect::mysql, definition).skip_to({"ENGINE"}).size());
    definition.replace(0, std::string_view("CREATE").size(), is_view ? "CREATE OR REPLACE" : "ALTER");
  }
  for (const auto& [variable, value] : change.after->session) {
    script.add(fmt::format("SET @varve_{0} = @@{0}", variable));
    script.add(fmt::format("SET {} = {}", variable, value));
  }
  script.add(std::move(definition));
  for (const auto& [variable, value] : change.after->session)
    script.add(fmt::format("SET {0} = @varve_{0}", variable));
}

/// The second change, if the first drops the view whose name it gives to a table.
const RenameTable* rename_onto_view(std::span<const Change> changes) {
  const auto* drop = std::get_if<ChangeObject>(&changes.front());
  const auto* rename = changes.size() > 1 ? std::get_if<RenameTable>(&changes[1]) : nullptr;
  const bool follows = drop != nullptr && rename != nullptr && drop->before && !drop->after &&
                       drop->before->is_view() && drop->before->name == rename->to;
  return follows ? rename : nullptr;
}

/// The clauses of one statement know columns by their final names, so a rename ends the statement of
/// whatever has used the old one. Only reversed changes come in that order.
bool names_columns(const Change& change) { return change.index() > Change(RenameMember{}).index(); }

}  // namespace

// Nothing holds on to a routine or an event. A trigger would lose its turn among its table's.
bool MysqlRules::changes_in_place(const Object& before, const Object& /*after*/) const {
  return before.table.empty();
}

std::string MysqlRules::placed_before(const Object& trigger, const Object& next) const {
  Cursor sql(Dialect::mysql, trigger.definition);
  const std::string_view heading = sql.skip_to({"FOR EACH ROW"});
  sql.accept("FOR EACH ROW");
  return phrase({heading, "FOR EACH ROW PRECEDES", kDdl.name(next.name), sql.rest()});
}

Script MysqlRules::render(const Changes& changes, Schema schema, RenderOptions options) const {
  Script script;
  for (auto first = changes.begin(); first != changes.end();) {
    if (const RenameTable* rename = rename_onto_view({first, changes.end()})) {
      const std::string aside = kDdl.name(capped_name(std::string(kSparePrefix) + rename->to));
      script.add(fmt::format("RENAME TABLE {0} TO {1}, {2} TO {0}", kDdl.name(rename->to), aside,
                             kDdl.name(rename->from)),
                 {}, "The table takes the view's place with no gap.");
      script.add("DROP VIEW " + aside);
      follow(Dialect::mysql, *first++, schema);
      follow(Dialect::mysql, *first++, schema);
      continue;
    }
    if (const auto* object = std::get_if<ChangeObject>(&*first)) {
      change_object(script, *object);
      follow(Dialect::mysql, *first++, schema);
      continue;
    }
    if (const auto* alter = std::get_if<AlterTable>(&*first)) {
      change_options(script, *alter);
      follow(Dialect::mysql, *first++, schema);
      continue;
    }
    if (const auto* fill = std::get_if<FillColumn>(&*first)) {
      fill_column(script, table_in(schema, fill->table), *fill);
      ++first;
      continue;
    }
    if (std::optional<std::string> sql = whole_table_sql(*first)) {
      script.add(std::move(*sql), hazards_of(*first));
      follow(Dialect::mysql, *first++, schema);
      continue;
    }
    bool named = false;
    const auto last = std::find_if(first, changes.end(), [&](const Change& next) {
      const bool too_late = named && std::holds_alternative<RenameColumn>(next);
      const auto* drop = std::get_if<DropColumn>(&next);
      named = named || (names_columns(next) && (drop == nullptr || drop->column.generated.empty()));
      return too_late || table_of(next) != table_of(*first) || whole_table_sql(next).has_value() ||
             is_one_of<ChangeObject, AlterTable, FillColumn>(next);
    });
    alter_table(script, {first, last}, schema, options);
    first = last;
  }
  return script;
}

}  // namespace varve::mysql
