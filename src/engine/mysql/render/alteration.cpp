#include "engine/mysql/render/alteration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/mysql/render/conversion.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

/// Whether both engines let writers through while they carry out a clause.
enum class Writers : std::uint8_t { pass, wait };

/// The clauses of one ALTER TABLE.
struct Clauses {
  std::vector<std::string> sql;
  std::vector<Hazard> hazards;
  Writers writers = Writers::pass;

  void add(std::string clause, Writers effect = Writers::pass) {
    sql.push_back(std::move(clause));
    writers = std::max(writers, effect);
  }
};

bool is_generated(const Table& table, const std::string& name) {
  const Column* column = find_named(table.columns, name);
  return column != nullptr && !column->generated.empty();
}

bool is_read_by_a_backfill(const std::string& column, std::span<const Change> changes) {
  return std::ranges::any_of(
      changes, [&](const Change& change) { return mentions(Dialect::mysql, backfill_of(change), column); });
}

bool differs_in_visibility_alone(const Index& before, const Index& after) {
  const auto visible = [](Index index) {
    index.extra = std::string(trim(replace_all(index.extra, "INVISIBLE", "")));
    return index;
  };
  return before.extra.ends_with("INVISIBLE") != after.extra.ends_with("INVISIBLE") &&
         visible(before) == visible(after);
}

/// Foreign keys go first and by themselves. Then `early_` prepares the table, `between_` works on its
/// rows, and `late_` finishes; with nothing between them, the two are one statement.
class Alteration {
 public:
  Alteration(Schema& schema, std::span<const Change> changes, RenderOptions options)
      : schema_(schema), changes_(changes), name_(table_of(changes.front())), options_(options) {}

  void add(const Change& change) {
    // An index's expression is a hidden generated column.
    const auto has_expression = [](const Index& index) {
      return columns_of(index).size() < index.parts.size();
    };
    const auto* added = std::get_if<AddIndex>(&change);
    has_generated_ = has_generated_ || std::ranges::any_of(table().indexes, has_expression) ||
                     (added != nullptr && has_expression(added->index));
    std::visit([this](const auto& each) { this->plan(each); }, change);
    // A table with a full-text or spatial index is rebuilt only under a lock.
    const auto is_special = [](const Index& index) {
      return index.method == "FULLTEXT" || index.method == "SPATIAL";
    };
    if (is_one_of<AddColumn, AlterColumn, DropColumn>(change) &&
        std::ranges::any_of(table().indexes, is_special))
      early_.writers = late_.writers = Writers::wait;
    append(late_.hazards, hazards_of(change));
    follow(Dialect::mysql, change, schema_);
    has_generated_ = has_generated_ || std::ranges::any_of(table().columns, [](const Column& c) {
                       return !c.generated.empty();
                     });
  }

  void write(Script& script) {
    for (const std::string& name : checks_set_aside_) {
      if (const Check* check = find_named(table().checks, name))
        late_.add("ADD " + kDdl.constraint(*check), Writers::wait);
    }
    if (in_utc_) script.add("SET time_zone = '+00:00'", {}, "A TIMESTAMP converts as UTC.");
    if (trusts_keys_)
      script.add("SET foreign_key_checks = 0", {},
                 "The rows have kept to these keys so far, so no copy is needed.");
    write(script, keys_);
    if (between_.statements.empty() && !in_two_steps_) {
      late_.sql.insert(late_.sql.begin(), early_.sql.begin(), early_.sql.end());
      late_.writers = std::max(late_.writers, early_.writers);
    } else {
      write(script, early_);
      append(script.statements, std::move(between_.statements));
    }
    if (late_.sql.empty()) own_keys_.hazards = std::exchange(late_.hazards, {});
    write(script, late_);
    write(script, own_keys_);
    if (trusts_keys_) script.add("SET foreign_key_checks = 1");
    if (in_utc_) script.add("SET time_zone = DEFAULT");
  }

 private:
  [[nodiscard]] const Table& table() const { return table_in(schema_, name_); }

  void write(Script& script, Clauses& clauses) const {
    if (clauses.sql.empty()) return;
    if (clauses.writers == Writers::wait) {
      clauses.hazards.push_back({HazardKind::rewrites, name_, "writes may wait while the table is copied"});
    } else if (options_.online && !has_generated_) {
      clauses.sql.emplace_back("ALGORITHM=INPLACE, LOCK=NONE");
    }
    const std::string_view lead = clauses.sql.size() > 1 ? "\n  " : " ";
    script.add(fmt::format("ALTER TABLE {}{}{}", kDdl.name(name_), lead, join(clauses.sql, ",\n  ")),
               std::move(clauses.hazards));
  }

  /// One ALTER cannot act twice on a column.
  void note_use(const std::string& column) {
    in_two_steps_ = in_two_steps_ || contains(early_columns_, column);
  }

  void plan(const AddColumn& change) {
    const Column& column = change.column;
    note_use(column.name);
    // Given a required column without a default, the engine invents a value for each row.
    if (change.backfill.empty() && hazards_of(change).empty()) {
      const bool plain = column.generated.empty() && !column.auto_increment &&
                         !column.default_sql.starts_with('(') && column.type.kind != TypeKind::json;
      const bool is_read = !column.auto_increment && is_read_by_a_backfill(column.name, changes_);
      const bool is_altered = std::ranges::any_of(changes_, [&](const Change& each) {
        const auto* alter = std::get_if<AlterColumn>(&each);
        return alter != nullptr && alter->before == column;
      });
      if (is_altered) early_columns_.push_back(column.name);
      (is_read || is_altered ? early_ : late_)
          .add("ADD COLUMN " + column_sql(column), plain ? Writers::pass : Writers::wait);
      return;
    }
    Column first = column;
    first.nullable = true;
    first.default_sql.clear();
    early_.add("ADD COLUMN " + column_sql(first),
               column.type.kind == TypeKind::json ? Writers::wait : Writers::pass);
    early_columns_.push_back(column.name);
    in_two_steps_ = true;
    plan(AlterColumn{name_, first, column, change.backfill});
  }

  void plan(const AlterColumn& change) {
    const std::string& column = change.after.name;
    note_use(column);
    if (options_.engine_converts) {
      late_.add("MODIFY COLUMN " + column_sql(change.after), Writers::wait);
      return;
    }
    const bool same_type =
        change.before.type == change.after.type && change.before.collation == change.after.collation;
    const bool is_read = !change.before.auto_increment && is_read_by_a_backfill(column, changes_);
    if (!same_type && (is_read || !change.backfill.empty() || passing_text(change)))
      drop_indexes_early(column);
    const auto differs_in_zone = [&](const Column* from) {
      return from != nullptr && is_timestamp(from->type) != is_timestamp(change.after.type);
    };
    in_utc_ = in_utc_ || differs_in_zone(&change.before) ||
              differs_in_zone(column_named_by(Dialect::mysql, change.backfill, table()));
    const bool light = (same_type || needs_no_rewrite(table(), change)) && change.renamed_values.empty() &&
                       change.before.auto_increment == change.after.auto_increment &&
                       !change.after.default_sql.starts_with('(') && change.after.type.kind != TypeKind::json;
    for (std::string& sql : prepare_column(between_, schema_, change, is_read))
      late_.add(std::move(sql), light ? Writers::pass : Writers::wait);
  }

  void plan(const DropColumn& change) {
    const bool generated = !change.column.generated.empty();
    has_generated_ = has_generated_ || generated;
    (generated ? early_ : late_)
        .add("DROP COLUMN " + kDdl.name(change.column.name), generated ? Writers::wait : Writers::pass);
  }

  /// MySQL refuses to rename a column that a check reads.
  void plan(const RenameColumn& change) {
    for (const Check& check : table().checks) {
      if (!mentions(Dialect::mysql, check.expression, change.from) || contains(checks_set_aside_, check.name))
        continue;
      early_.add("DROP CONSTRAINT " + kDdl.name(check.name));
      checks_set_aside_.push_back(check.name);
    }
    // Within one statement the renames happen at once, so two columns can swap names with no third.
    if (const auto earlier = renamed_from_.extract(change.from)) {
      const std::string& first = earlier.mapped();
      std::ranges::replace(early_.sql, kDdl.rename_column({name_, first, change.from}),
                           kDdl.rename_column({name_, first, change.to}));
      renamed_from_[change.to] = first;
    } else {
      early_.add(kDdl.rename_column(change));
      renamed_from_[change.to] = change.from;
    }
    early_columns_.push_back(change.from);
    early_columns_.push_back(change.to);
  }

  /// The member is always an index: MySQL's constraints cannot be renamed, so `diff` replaces them.
  void plan(const RenameMember& c) {
    late_.add(phrase({"RENAME INDEX", kDdl.name(c.from), "TO", kDdl.name(c.to)}));
  }

  /// An index that a foreign key leans on can only go in the statement that adds its successor.
  void plan(const DropIndex& change) {
    const std::vector<std::string> columns = columns_of(change.index);
    const bool emulated =
        std::ranges::any_of(columns, [&](const std::string& name) { return is_generated(table(), name); });
    (emulated ? early_ : late_).add("DROP INDEX " + kDdl.name(change.index.name));
    if (!emulated) late_drops_.push_back(change.index);
  }

  /// An index that is to go anyway may not be able to hold the column's new type.
  void drop_indexes_early(const std::string& column) {
    for (const Index& index : late_drops_) {
      const std::vector<std::string> columns = columns_of(index);
      const auto leans_on_it = [&](const ForeignKey& key) { return key.columns.front() == columns.front(); };
      if (!contains(columns, column) || std::ranges::any_of(table().foreign_keys, leans_on_it)) continue;
      const std::string drop = "DROP INDEX " + kDdl.name(index.name);
      if (std::erase(late_.sql, drop) > 0) early_.add(drop);
    }
  }

  void plan(const AddIndex& change) {
    const Index& index = change.index;
    const Index* old = find_named(late_drops_, index.name);
    const std::string name = kDdl.name(index.name);
    if (old != nullptr && differs_in_visibility_alone(*old, index) &&
        std::erase(late_.sql, "DROP INDEX " + name) > 0) {
      late_.add(phrase({"ALTER INDEX", name, index.extra.ends_with("INVISIBLE") ? "INVISIBLE" : "VISIBLE"}));
      return;
    }
    late_.add("ADD " + index_sql(index), index.method.empty() ? Writers::pass : Writers::wait);
    if (old != nullptr && old->parts == index.parts) copy_if_overlooked(old->extra, index.extra);
  }
  void plan(const AddPrimaryKey& c) {
    late_.add("ADD " + kDdl.constraint(c.key), Writers::wait);
    if (dropped_key_.columns == c.key.columns) copy_if_overlooked(dropped_key_.extra, c.key.extra);
  }
  void plan(const DropPrimaryKey& change) {
    late_.add("DROP PRIMARY KEY", Writers::wait);
    dropped_key_ = change.key;
  }

  /// In place, MySQL takes a key that comes back with another of these options for the same, and does
  /// nothing.
  void copy_if_overlooked(const std::string& before, const std::string& after) {
    const auto is_stated = [&](const char* option) {
      return (before + after).find(option) != std::string::npos;
    };
    if (before != after && !contains(late_.sql, "ALGORITHM=COPY") &&
        (is_stated("KEY_BLOCK_SIZE") || is_stated("ENGINE_ATTRIBUTE")))
      late_.add("ALGORITHM=COPY", Writers::wait);
  }

  /// MariaDB holds a key to its own table against the columns as they were before the statement.
  void plan(const AddForeignKey& change) {
    trusts_keys_ = options_.keys_hold;
    (change.key.target == name_ && !trusts_keys_ ? own_keys_ : late_)
        .add("ADD " + kDdl.constraint(change.key), trusts_keys_ ? Writers::pass : Writers::wait);
  }

  /// A key that only changes its name goes in the statement that adds its successor.
  void plan(const DropForeignKey& c) {
    (options_.keys_hold ? late_ : keys_).add("DROP FOREIGN KEY " + kDdl.name(c.key.name));
  }
  void plan(const AddCheck& c) { late_.add("ADD " + kDdl.constraint(c.check), Writers::wait); }
  void plan(const DropCheck& c) { early_.add("DROP CONSTRAINT " + kDdl.name(c.check.name)); }

  // Statements of their own.
  static void plan(const CreateTable& /*change*/) {}
  static void plan(const DropTable& /*change*/) {}
  static void plan(const RenameTable& /*change*/) {}
  static void plan(const FillColumn& /*change*/) {}
  static void plan(const AlterTable& /*change*/) {}
  static void plan(const CarryRows& /*change*/) {}
  static void plan(const ChangeObject& /*change*/) {}

  Schema& schema_;
  std::span<const Change> changes_;
  const std::string& name_;
  RenderOptions options_;
  Clauses keys_;
  Clauses early_;
  Script between_;
  Clauses late_;
  Clauses own_keys_;
  std::vector<Index> late_drops_;
  PrimaryKey dropped_key_;
  std::vector<std::string> early_columns_;
  std::vector<std::string> checks_set_aside_;
  std::map<std::string, std::string> renamed_from_;
  bool trusts_keys_ = false;
  bool in_two_steps_ = false;
  bool in_utc_ = false;
  bool has_generated_ = false;  ///< MariaDB alters such a table only under a lock.
};

}  // namespace

std::string column_sql(const Column& column) {
  // Without explicit_defaults_for_timestamp, a TIMESTAMP is required unless it says otherwise.
  const bool says_null = column.nullable && is_timestamp(column.type) && column.generated.empty();
  const std::string_view storage = column.stored ? "STORED" : "VIRTUAL";
  return phrase(
      {kDdl.name(column.name), kRules.type_sql(column.type), clause("COLLATE", column.collation),
       clause("GENERATED ALWAYS AS", enclosed(column.generated)), when(!column.generated.empty(), storage),
       when(!column.nullable, "NOT NULL"), when(says_null, "NULL"), clause("DEFAULT", column.default_sql),
       when(column.auto_increment, "AUTO_INCREMENT"), when(column.invisible, "INVISIBLE"), column.extra});
}

std::string index_sql(const Index& index) {
  if (index.name == "PRIMARY") return phrase({"PRIMARY KEY", kDdl.parts(index), index.extra});
  const bool is_kind = index.method == "FULLTEXT" || index.method == "SPATIAL";
  return phrase({when(index.unique, "UNIQUE"), when(is_kind, index.method), "INDEX", kDdl.name(index.name),
                 kDdl.parts(index), is_kind ? "" : clause("USING", index.method), index.extra});
}

void alter_table(Script& script, std::span<const Change> changes, Schema& schema, RenderOptions options) {
  Alteration alteration(schema, changes, options);
  for (const Change& change : changes) alteration.add(change);
  alteration.write(script);
}

}  // namespace varve::mysql
