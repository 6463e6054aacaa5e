#include <algorithm>
#include <span>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/sqlite/render/rebuild.hpp"
#include "engine/sqlite/render/sqlite.hpp"
#include "sql/expression.hpp"

namespace varve::sqlite {
namespace {

using Run = std::span<const Change>;

/// A change that no rebuild can be part of.
bool is_never_rebuilt(const Change& change) {
  return is_one_of<ChangeObject, CreateTable, DropTable, RenameTable, RenameColumn>(change);
}

/// What ADD COLUMN refuses, it refuses only when the table has rows.
bool can_append(const AddColumn& change) {
  const Column& column = change.column;
  const bool constant = !column.default_sql.starts_with('(') && !column.default_sql.starts_with("CURRENT_");
  return constant && change.backfill.empty() && !column.stored && column.extra.empty() &&
         (column.nullable || !column.default_sql.empty());
}

/// A key can be declared along with a new column that starts out NULL.
bool comes_with_its_column(const AddForeignKey& change, Run run) {
  return change.key.name.empty() && std::ranges::any_of(run, [&](const Change& other) {
           const auto* added = std::get_if<AddColumn>(&other);
           return added != nullptr && change.key.columns == std::vector{added->column.name} &&
                  added->column.default_sql.empty();
         });
}

/// A rebuild copies from the old table, so a backfill cannot share one with a change to a column that it
/// reads.
bool reads_changed_column(const Change& change, Run earlier) {
  const std::string_view backfill = backfill_of(change);
  return !backfill.empty() && std::ranges::any_of(earlier, [&](const Change& other) {
    if (const auto* altered = std::get_if<AlterColumn>(&other))
      return mentions(Dialect::sqlite, backfill, altered->after.name);
    const auto* added = std::get_if<AddColumn>(&other);
    return added != nullptr && mentions(Dialect::sqlite, backfill, added->column.name);
  });
}

void keep_buddy_off(Script& script, const Changes& changes, RenderOptions options) {
  const auto adds_unique = [](const Change& change) {
    const auto* add = std::get_if<AddIndex>(&change);
    return add != nullptr && add->index.unique;
  };
  std::string reason;
  if (std::holds_alternative<CreateTable>(changes.front()) && options.table_was_created_before)
    reason = "`buddy migrate` deletes a file that starts by creating a table for the second time.";
  if (std::ranges::all_of(changes, adds_unique))
    reason = "`buddy migrate` runs a file of unique indexes alone again, after a later file has dropped one.";
  if (!reason.empty())
    script.statements.insert(script.statements.begin(), {.sql = "SELECT 1", .comment = reason});
}

class Renderer {
 public:
  // buddy records a file unrun if it finds the columns of its ADD COLUMN there, or those of its DROP COLUMN
  // gone, before the files ahead of it have run. It does not know those statements without the word.
  Renderer(Schema schema, RenderOptions options)
      : original_(schema), schema_(std::move(schema)), column_word_(options.beside_buddy ? "" : "COLUMN ") {}

  void render(Run run) {
    if (!std::ranges::all_of(run, [&](const Change& change) { return works_in_place(change, run); })) {
      note_rebuild(table_of(run.front()));
      rebuild(script_, run, schema_);
      return;
    }
    for (const Change& change : run) {
      render_in_place(change, run);
      follow(Dialect::sqlite, change, schema_);
    }
  }

  Script take() { return std::move(script_); }

 private:
  [[nodiscard]] const Index* renamed_index(const RenameMember& change) const {
    if (change.kind != RenameMember::Kind::index) return nullptr;
    const Index* index = find_named(table_in(schema_, change.table).indexes, change.from);
    return index != nullptr && !index->constraint ? index : nullptr;
  }

  [[nodiscard]] bool works_in_place(const Change& change, Run run) const {
    if (const auto* add = std::get_if<AddColumn>(&change)) return can_append(*add);
    if (const auto* add = std::get_if<AddForeignKey>(&change)) return comes_with_its_column(*add, run);
    if (const auto* add = std::get_if<AddIndex>(&change)) return !add->index.constraint;
    if (const auto* drop = std::get_if<DropIndex>(&change)) return !drop->index.constraint;
    if (const auto* rename = std::get_if<RenameMember>(&change)) return renamed_index(*rename) != nullptr;
    return is_never_rebuilt(change) || std::holds_alternative<DropColumn>(change);
  }

  void render_in_place(const Change& change, Run run) {
    const auto add = [&](std::string sql) { script_.add(std::move(sql), hazards_of(change)); };
    std::visit(
        Overloaded{
            [&](const CreateTable& c) {
              add(table_sql(c.definition, c.definition.name));
              create_indexes(script_, c.definition);
            },
            [&](const DropTable& c) { drop_table(script_, c); },
            [&](const RenameTable& c) {
              add(kDdl.rename_table(c));
              names_before_[c.to] = c.from;
            },
            [&](const RenameColumn& c) { add(kDdl.alter_table(c.table, kDdl.rename_column(c))); },
            [&](const AddColumn& c) {
              add(kDdl.alter_table(c.table, "ADD " + column_word_ + column_sql(new_keys(run), c.column)));
            },
            [&](const DropColumn& c) {
              add(kDdl.alter_table(c.table, "DROP " + column_word_ + kDdl.name(c.column.name)));
            },
            [&](const AddIndex& c) { add(kDdl.create_index(c.table, c.index)); },
            [&](const DropIndex& c) { add("DROP INDEX " + kDdl.name(c.index.name)); },
            [&](const RenameMember& c) {
              Index index = *renamed_index(c);
              index.name = c.to;
              add(kDdl.create_index(c.table, index));
              add("DROP INDEX " + kDdl.name(c.from));
            },
            [&](const ChangeObject& c) {
              if (c.before && c.after && c.after->kind == ObjectKind::table) {
                remake_virtual_table(script_, *c.before, *c.after);
              } else {
                script_.add(c);
              }
            },
            [](const AddForeignKey&) {},  // Declared with its column.
            // Only a rebuild makes these.
            [](const AlterColumn&) {},
            [](const AddPrimaryKey&) {},
            [](const DropPrimaryKey&) {},
            [](const DropForeignKey&) {},
            [](const AddCheck&) {},
            [](const DropCheck&) {},
            [](const AlterTable&) {},
            [](const FillColumn&) {},
            [](const CarryRows&) {},
        },
        change);
  }

  static Table new_keys(Run run) {
    Table table;
    for (const Change& change : run) {
      if (const auto* add = std::get_if<AddForeignKey>(&change)) table.foreign_keys.push_back(add->key);
    }
    return table;
  }

  void note_rebuild(const std::string& table) {
    const std::string* earlier = find_in(names_before_, table);
    const std::string& name = earlier != nullptr ? *earlier : table;
    if (!original_.tables.contains(name)) return;
    Rebuild contents = contents_of(original_, name);
    if (!contains(script_.rebuilds, contents)) script_.rebuilds.push_back(std::move(contents));
  }

  Schema original_;
  Schema schema_;
  std::string column_word_;
  std::map<std::string, std::string> names_before_;
  Script script_;
};

}  // namespace

Script SqliteRules::render(const Changes& changes, Schema schema, RenderOptions options) const {
  Renderer renderer(std::move(schema), options);
  for (Run rest = changes; !rest.empty();) {
    const auto ends_run = [&](std::size_t at) {
      return is_never_rebuilt(rest.front()) || is_never_rebuilt(rest[at]) ||
             table_of(rest[at]) != table_of(rest.front()) || reads_changed_column(rest[at], rest.first(at));
    };
    std::size_t size = 1;
    while (size < rest.size() && !ends_run(size)) ++size;
    renderer.render(rest.first(size));
    rest = rest.subspan(size);
  }
  Script script = renderer.take();
  if (options.beside_buddy && !changes.empty()) keep_buddy_off(script, changes, options);
  return script;
}

}  // namespace varve::sqlite
