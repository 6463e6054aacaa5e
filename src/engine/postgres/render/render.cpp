#include <algorithm>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/postgres.hpp"

namespace varve::postgres {
namespace {

class Renderer {
 public:
  /// `concurrently` is for files that hold nothing but indexes, since those run outside a transaction.
  Renderer(Schema schema, RenderOptions options, bool concurrently)
      : schema_(std::move(schema)), options_(options), concurrently_(concurrently) {}

  void render(const Change& change) {
    const bool drops =
        std::holds_alternative<DropTable>(change) || std::holds_alternative<DropColumn>(change);
    const Table before = drops ? table_in(schema_, table_of(change)) : Table();
    std::visit([this](const auto& each) { write(each); }, change);
    follow(Dialect::postgres, change, schema_);
    drop_unused_types(script_, before, schema_);
  }

  Script take() { return std::move(script_); }

 private:
  void alter(const std::string& table, const std::string& action, std::vector<Hazard> hazards = {}) {
    script_.add(kDdl.alter_table(table, action), std::move(hazards));
  }

  void drop_constraint(const std::string& table, const std::string& name) {
    alter(table, "DROP CONSTRAINT " + kDdl.name(name));
  }

  static std::vector<Hazard> with_scan(const Change& change) {
    std::vector<Hazard> hazards = hazards_of(change);
    hazards.push_back(blocks_writes(table_of(change)));
    return hazards;
  }

  /// Online, the scan is left to VALIDATE, which lets writers through.
  void add_validated(const Change& change, const std::string& name, const std::string& constraint) {
    const std::string& table = table_of(change);
    if (!options_.online) {
      alter(table, "ADD " + constraint, with_scan(change));
      return;
    }
    alter(table, "ADD " + constraint + " NOT VALID", hazards_of(change));
    script_.validations.push_back({kDdl.alter_table(table, "VALIDATE CONSTRAINT " + kDdl.name(name))});
  }

  void write(const CreateTable& change) {
    const Table& table = change.definition;
    std::vector<std::string> members;
    for (const Column& column : table.columns) {
      provide_type(script_, schema_, column);
      if (!enum_type_of(column).empty()) schema_.enums[column.type.name] = column.type.values;
      members.push_back(column_sql(column));
    }
    if (!table.primary_key.columns.empty()) members.push_back(kDdl.constraint(table.primary_key));
    for (const Check& check : table.checks) members.push_back(kDdl.constraint(check));
    Script after;
    for (const Index& index : table.indexes) {
      if (index.constraint) {
        members.push_back(kDdl.constraint(index));
      } else {
        after.add(kDdl.create_index(table.name, index));
      }
    }
    for (const ForeignKey& key : table.foreign_keys) {
      if (key.target == table.name &&
          key.target_columns != table.primary_key.columns) {  // It needs its index first.
        after.add(kDdl.alter_table(table.name, "ADD " + kDdl.constraint(key)));
      } else {
        members.push_back(kDdl.constraint(key));
      }
    }
    script_.add(kDdl.create_table(table.name, members, table.options));
    append(script_.statements, std::move(after.statements));
  }

  void write(const AddIndex& c) {
    if (c.index.constraint) {
      alter(c.table, "ADD " + kDdl.constraint(c.index), with_scan(c));
    } else {
      script_.add(kDdl.create_index(c.table, c.index, concurrently_),
                  concurrently_ ? hazards_of(c) : with_scan(c));
    }
  }

  void write(const DropIndex& c) {
    if (c.index.constraint) {
      drop_constraint(c.table, c.index.name);
    } else {
      script_.add("DROP INDEX " + kDdl.name(c.index.name));
    }
  }

  void write(const RenameMember& c) {
    const std::string names = phrase(
        {kDdl.name(c.from), c.kind == RenameMember::Kind::index ? "RENAME TO" : "TO", kDdl.name(c.to)});
    script_.add(c.kind == RenameMember::Kind::index
                    ? "ALTER INDEX " + names
                    : kDdl.alter_table(c.table, "RENAME CONSTRAINT " + names));
  }

  void write(const DropTable& c) { script_.add("DROP TABLE " + kDdl.name(c.definition.name), hazards_of(c)); }
  void write(const RenameTable& c) { script_.add(kDdl.rename_table(c)); }
  void write(const AddColumn& c) { add_column(script_, schema_, c); }
  void write(const AlterColumn& c) { alter_column(script_, schema_, c); }
  void write(const DropColumn& c) {
    alter(c.table, "DROP COLUMN " + kDdl.name(c.column.name), hazards_of(c));
  }
  void write(const RenameColumn& c) { alter(c.table, kDdl.rename_column(c)); }
  void write(const AddPrimaryKey& c) { alter(c.table, "ADD " + kDdl.constraint(c.key), with_scan(c)); }
  void write(const DropPrimaryKey& c) { drop_constraint(c.table, c.key.name); }
  void write(const AddForeignKey& c) { add_validated(c, c.key.name, kDdl.constraint(c.key)); }
  void write(const DropForeignKey& c) { drop_constraint(c.table, c.key.name); }
  void write(const AddCheck& c) { add_validated(c, c.check.name, kDdl.constraint(c.check)); }
  void write(const DropCheck& c) { drop_constraint(c.table, c.check.name); }

  Schema schema_;
  RenderOptions options_;
  bool concurrently_;
  Script script_;
};

}  // namespace

Script render(const Changes& changes, Schema schema, RenderOptions options) {
  const auto adds_index = [](const Change& change) { return std::holds_alternative<AddIndex>(change); };
  Renderer renderer(std::move(schema), options, options.online && std::ranges::all_of(changes, adds_index));
  for (const Change& change : with_backfills_before_dropped_keys(changes)) renderer.render(change);
  return renderer.take();
}

}  // namespace varve::postgres
