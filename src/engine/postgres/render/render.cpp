#include <algorithm>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/dependants.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/physical_names.hpp"

namespace varve::postgres {
namespace {

/// What CREATE TABLE cannot say of a column.
void finish_column(Script& script, const Table& table, const Column& column) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const auto alter = [&](const std::string& action) {
    script.add(ddl.alter_table(table.name, phrase({"ALTER COLUMN", ddl.name(column.name), action})));
  };
  if (contains(table.lineage.inherited, column.name)) {
    if (!column.nullable) alter("SET NOT NULL");
    if (column.generated.empty())
      alter(column.default_sql.empty() ? "DROP DEFAULT" : "SET DEFAULT " + column.default_sql);
  }
  // A serial column's sequence is named after the table, which may have had another name then.
  const std::string usual = table.name + "_" + column.name + "_seq";
  const std::string bare = usual.substr(table.schema.empty() ? 0 : table.schema.size() + 1);
  if (!column.sequence.empty() && column.sequence != bare && bare.size() <= kLongestName)
    script.add(phrase({"ALTER SEQUENCE", ddl.table_name(usual), "RENAME TO", ddl.name(column.sequence)}));
}

/// With its indexes and constraints, and as a partition or an heir if it is one. Its enum types must exist.
void create_table(Script& script, const Table& table) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const Lineage& lineage = table.lineage;
  std::vector<std::string> members;
  Script after;
  for (const Column& column : table.columns) {
    if (!contains(lineage.inherited, column.name)) members.push_back(column_sql(column));
    finish_column(after, table, column);
  }
  if (!table.primary_key.columns.empty()) members.push_back(ddl.constraint(table.primary_key));
  for (const Check& check : table.checks) {
    if (!contains(lineage.inherited, check.name)) members.push_back(ddl.constraint(check));
  }
  for (const Index& index : table.indexes) {
    if (index.constraint) {
      members.push_back(ddl.constraint(index));
    } else {
      after.add(ddl.create_index(table.name, index));
    }
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.target == table.name &&
        key.target_columns != table.primary_key.columns) {  // It needs its index first.
      after.add(ddl.alter_table(table.name, "ADD " + ddl.constraint(key)));
    } else {
      members.push_back(ddl.constraint(key));
    }
  }
  // Attaching keeps the names of the partition's own indexes, which PARTITION OF would make up.
  if (!lineage.bound.empty())
    after.add(phrase(
        {"ALTER TABLE", lineage.parents_sql, "ATTACH PARTITION", ddl.table_name(table.name), lineage.bound}));
  const std::string inherits = lineage.bound.empty() ? clause("INHERITS", enclosed(lineage.parents_sql)) : "";
  script.add(ddl.create_table(table.name, members, phrase({inherits, table.options})));
  append(script.statements, std::move(after.statements));
}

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
    script_.add(ddl_for(schema_, table).alter_table(table, action), std::move(hazards));
  }

  /// A partitioned table takes no concurrent index, and before PostgreSQL 18 no NOT VALID foreign key.
  [[nodiscard]] bool is_partitioned(const std::string& name) const {
    const Table* table = find_in(schema_.tables, name);
    return table != nullptr && table->options.starts_with("PARTITION BY");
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
    if (!options_.online || (std::holds_alternative<AddForeignKey>(change) && is_partitioned(table))) {
      alter(table, "ADD " + constraint, with_scan(change));
    } else {
      alter(table, "ADD " + constraint + " NOT VALID", hazards_of(change));
      script_.validations.push_back({kDdl.alter_table(table, "VALIDATE CONSTRAINT " + kDdl.name(name))});
    }
    restore_properties(script_, schema_, table, name);
  }

  void write(const CreateTable& change) {
    for (const Column& column : change.definition.columns) {
      provide_type(script_, schema_, column);
      if (!enum_type_of(column).empty()) schema_.enums[column.type.name] = column.type.values;
    }
    create_table(script_, change.definition);
  }

  void write(const AddIndex& c) {
    if (c.index.constraint) {
      alter(c.table, "ADD " + kDdl.constraint(c.index), with_scan(c));
    } else {
      const bool concurrently = concurrently_ && !is_partitioned(c.table);
      script_.add(ddl_for(schema_, c.table).create_index(c.table, c.index, concurrently),
                  concurrently ? hazards_of(c) : with_scan(c));
    }
    restore_properties(script_, schema_, c.table, c.index.name);
  }

  void write(const ChangeObject& c) {
    if (c.before) drop_object(script_, *c.before);
    script_.add(ChangeObject{.after = c.after});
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

std::vector<Statement> preamble(const Schema& schema) {
  Script script;
  if (std::ranges::any_of(schema.objects, &Object::is_routine))
    script.add("SET check_function_bodies = off", {}, "A function may name a table that is made later.");
  for (const auto& [name, values] : schema.enums) script.add(create_enum(name, values));
  return script.statements;
}

Script PostgresRules::render(const Changes& changes, Schema schema, RenderOptions options) const {
  const auto adds_index = [](const Change& change) { return std::holds_alternative<AddIndex>(change); };
  Renderer renderer(std::move(schema), options, options.online && std::ranges::all_of(changes, adds_index));
  for (const Change& change : with_backfills_before_dropped_keys(changes)) renderer.render(change);
  return renderer.take();
}

}  // namespace varve::postgres
