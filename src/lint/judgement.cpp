#include "lint/judgement.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/commits.hpp"
#include "diff/likeness.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

/// A statement may spell a name in another case, and with or without its schema.
template <class Names>
std::string as_listed(const Names& names, const QualifiedName& name) {
  for (const std::string& spelling : {name.qualifier + "." + name.name, name.name}) {
    if (contains(names, spelling)) return spelling;
    if (const std::string* found =
            find_where(names, [&](const std::string& each) { return equal_ignoring_case(each, spelling); }))
      return *found;
  }
  return "";
}

std::string table_in_catalog(const Schema& schema, const QualifiedName& name) {
  const auto names = std::views::keys(schema.tables);
  return as_listed(names, name);
}

std::string column_in_catalog(const Schema& schema, const std::string& table, const std::string& name) {
  const Table* found = find_in(schema.tables, table);
  const Column* column = found == nullptr ? nullptr : find_where(found->columns, [&](const Column& each) {
    return equal_ignoring_case(each.name, name);
  });
  return column != nullptr ? column->name : name;
}

Hints renames_in(Dialect dialect, const std::vector<std::string>& statements, const Schema& before,
                 const Schema& after) {
  Hints hints;
  for (const std::string& statement : statements) {
    for (const Effect& effect : effects_of(dialect, statement).changes) {
      const std::string table = table_in_catalog(before, {effect.qualifier, effect.table});
      if (effect.is(Effect::Verb::rename, Effect::Kind::table))
        hints.add(RenameTable{table.empty() ? effect.name : table,
                              table_in_catalog(after, {effect.qualifier, effect.new_name})});
      if (effect.is(Effect::Verb::rename, Effect::Kind::column))
        hints.add(RenameColumn{table, column_in_catalog(before, table, effect.name),
                               column_in_catalog(after, table, effect.new_name)});
    }
  }
  return hints;
}

/// Whether the table's rules leave no row that could break the new one, or the engine does not look.
class RuleProof {
 public:
  RuleProof(Dialect dialect, const Table& table, const InUse& in_use)
      : like_{dialect, Strictness::meaning}, table_(table), in_use_(in_use) {}

  bool operator()(const AddIndex& change) const {
    return has_empty(columns_of(change.index)) || is_unique_on(columns_of(change.index)) ||
           has_alike(table_.indexes, change.index);
  }
  bool operator()(const AddPrimaryKey& change) const { return is_unique_on(change.key.columns); }
  bool operator()(const AddForeignKey& change) const {
    const ForeignKey& key = change.key;
    return is_unchecked(key.extra) || has_empty(key.columns) ||
           std::ranges::any_of(table_.foreign_keys, [&](const ForeignKey& each) {
             return each.columns == key.columns && each.target == key.target;
           });
  }
  bool operator()(const AddCheck& change) const {
    const std::string& sql = change.check.expression;
    const auto may_break_it = [&](const Column& column) {
      return mentions(like_.dialect, sql, column.name) && !has_empty({column.name});
    };
    const bool is_unknown_for_null = std::ranges::none_of(table_.columns, may_break_it) &&
                                     !mentions(like_.dialect, sql, "NULL") &&
                                     !mentions_table(like_.dialect, sql, "coalesce");
    return is_unchecked(change.check.extra) || is_unknown_for_null ||
           std::ranges::any_of(table_.checks,
                               [&](const Check& each) { return like_.same_sql(each.expression, sql); });
  }
  bool operator()(const AlterColumn& change) const {
    const std::string not_null = quote_name(like_.dialect, change.after.name) + " IS NOT NULL";
    return std::ranges::any_of(table_.checks, [&](const Check& each) {
      return each.extra.empty() && like_.same_sql(each.expression, not_null);
    });
  }
  template <class Other>
  bool operator()(const Other& /*change*/) const {
    return false;
  }

 private:
  static bool is_unchecked(std::string_view clauses) {
    return clauses.ends_with("NOT VALID") || clauses.ends_with("NOT ENFORCED");
  }

  [[nodiscard]] bool has_alike(const std::vector<Index>& indexes, const Index& index) const {
    return std::ranges::any_of(indexes, [&](const Index& each) { return like_.same_shape(each, index); });
  }
  [[nodiscard]] bool has_empty(const std::vector<std::string>& columns) const {
    return std::ranges::any_of(columns, [&](const std::string& column) {
      return in_use_.empty_columns.contains(table_.name + "." + column);
    });
  }
  [[nodiscard]] bool is_unique_on(const std::vector<std::string>& columns) const {
    return std::ranges::any_of(all_indexes_of(table_), [&](const Index& index) {
      return index.unique && index.where.empty() && !index.parts.empty() &&
             std::ranges::all_of(index.parts,
                                 [&](const IndexPart& part) { return contains(columns, part.column); });
    });
  }

  Likeness like_;
  const Table& table_;
  const InUse& in_use_;
};

std::vector<QualifiedName> tables_emptied_by(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  std::vector<QualifiedName> tables;
  if (sql.accept("TRUNCATE")) {
    sql.accept("TABLE");
    for (const std::string_view item : split_list(dialect, sql.rest())) {
      Cursor name(dialect, item);
      name.accept("ONLY");
      tables.push_back(name.qualified_name());
    }
  } else if (const std::optional<RowChange> change = row_change_in(dialect, statement);
             change && sql.at("DELETE") && change->reaches_every_row(dialect)) {
    tables.push_back(change->table);
  }
  return tables;
}

}  // namespace

void InUse::follow(const Change& change) {
  const auto carry = [](std::set<std::string>& names, const std::string& from, const std::string& to) {
    if (names.erase(from) > 0) names.insert(to);
  };
  std::visit(Overloaded{
                 [&](const DropTable& c) { tables.erase(c.definition.name); },
                 [&](const RenameTable& c) { carry(tables, c.from, c.to); },
                 [&](const AddColumn& c) {
                   const Column& column = c.column;
                   new_columns.insert(c.table + "." + column.name);
                   if (column.nullable && column.default_sql.empty() && column.generated.empty())
                     empty_columns.insert(c.table + "." + column.name);
                 },
                 [&](const RenameColumn& c) {
                   for (std::set<std::string>* names : {&new_columns, &empty_columns})
                     carry(*names, c.table + "." + c.from, c.table + "." + c.to);
                 },
                 [](const auto&) {},
             },
             change);
}

bool InUse::is_touched_by(const Change& change) const {
  if (const auto* object = std::get_if<ChangeObject>(&change); object != nullptr && object->before)
    return objects.contains(object->before->name);
  if (const auto* rename = std::get_if<RenameTable>(&change)) return tables.contains(rename->from);
  const auto* drop = std::get_if<DropColumn>(&change);
  const auto* rename = std::get_if<RenameColumn>(&change);
  const std::string column = drop != nullptr ? drop->column.name : (rename != nullptr ? rename->from : "");
  return tables.contains(table_of(change)) && !new_columns.contains(table_of(change) + "." + column);
}

std::vector<std::string> statements_within(Dialect dialect, std::string_view sql) {
  if (!head_of(dialect, sql).runs_code) return {std::string(sql)};
  std::vector<std::string> statements;
  const std::string body = strings_in(dialect, sql);
  for (const std::string& code : {body, strings_in(dialect, body)}) {
    for (Cursor cursor(dialect, code); !cursor.at_end();) {
      const bool starts = cursor.at_any({"ALTER TABLE", "RENAME TABLE", "TRUNCATE", "DELETE FROM", "UPDATE"});
      if (starts) {
        statements.emplace_back(cursor.skip_to({";"}));
      } else {
        cursor.next();
      }
    }
  }
  return statements;
}

Changes changes_by(Dialect dialect, const std::vector<std::string>& statements, const Schema& before,
                   const Schema& after) {
  Changes changes = changes_between(dialect, before, after, renames_in(dialect, statements, before, after));
  const SchemaIndex was(before);
  const SchemaIndex is(after);
  for (const Object& object : before.objects) {
    if (is.object(object.id()) == nullptr) changes.emplace_back(ChangeObject{.before = object});
  }
  for (const Object& object : after.objects) {
    const Object* old = was.object(object.id());
    if (old == nullptr) changes.emplace_back(ChangeObject{.after = object});
    if (old != nullptr && old->kind < ObjectKind::table && old->definition != object.definition)
      changes.emplace_back(ChangeObject{*old, object});
  }
  return changes;
}

std::vector<Caution> judge_changes(Dialect dialect, const Changes& changes, const Schema& before,
                                   const InUse& in_use) {
  std::vector<Caution> cautions;
  InUse now = in_use;
  Schema renamed = working_copy(before, changes);
  Changes felt;
  for (const Change& change : changes) {
    const bool is_felt = now.is_touched_by(change);
    now.follow(change);
    if (is_one_of<RenameTable, RenameColumn, AddColumn>(change)) follow(dialect, change, renamed);
    if (!is_felt) continue;
    felt.push_back(change);
    const Table* table = find_in(renamed.tables, table_of(change));
    const auto* alter = std::get_if<AlterColumn>(&change);
    for (Hazard& hazard : hazards_on(dialect, change)) {
      if (hazard.kind == HazardKind::needs_backfill) hazard.kind = HazardKind::may_fail;
      const bool is_proven = hazard.kind == HazardKind::may_fail && table != nullptr &&
                             std::visit(RuleProof(dialect, *table, now), change);
      const bool has_no_values = hazard.kind == HazardKind::data_loss &&
                                 now.empty_columns.contains(hazard.subject) && alter != nullptr;
      if (!is_proven && !has_no_values) cautions.push_back(with_hint(std::move(hazard)));
    }
    if (alter != nullptr && needs_a_value(alter->after) && !needs_a_value(alter->before) &&
        (!alter->before.nullable || now.new_columns.contains(alter->table + "." + alter->after.name)))
      cautions.push_back(with_hint(newly_required(alter->table, alter->after.name)));
  }
  for (Hazard& hazard : hazards_for_clients(felt)) cautions.push_back(with_hint(std::move(hazard)));
  return cautions;
}

std::vector<Caution> judge_writes(Dialect dialect, const SourceStatement& statement, const InUse& in_use) {
  std::vector<Caution> cautions;
  for (const std::string& sql : statements_within(dialect, statement.sql)) {
    for (const QualifiedName& name : tables_emptied_by(dialect, sql)) {
      if (const std::string table = as_listed(in_use.tables, name); !table.empty())
        cautions.push_back(with_hint({HazardKind::data_loss, table, "all of its rows are deleted"}));
    }
    const std::optional<RowChange> change = row_change_in(dialect, sql);
    const std::string table =
        change && !change->assigned.empty() ? as_listed(in_use.tables, change->table) : "";
    if (!table.empty() && change->reaches_every_row(dialect) && statement.batch() == nullptr &&
        !capabilities_of(dialect).locks_whole_database) {
      cautions.push_back({{HazardKind::locks, table, "each row stays locked until all of them are written"},
                          "put `-- varve:batch 1000` above it"});
    }
  }
  return cautions;
}

bool is_blocking(const Hazard& hazard) {
  return hazard.kind == HazardKind::locks || hazard.kind == HazardKind::rewrites;
}

bool is_about(const Hazard& hazard, const std::string& table) {
  return hazard.subject == table || hazard.subject.starts_with(table + ".");
}

Caution with_hint(Hazard hazard) {
  switch (hazard.kind) {
    case HazardKind::data_loss:
      return {std::move(hazard), "copy what must be kept to another place first"};
    case HazardKind::breaks_clients:
      return {std::move(hazard),
              "declare the change and run `varve generate --rolling`; or, if only the old release needs it, "
              "start the file with `-- varve:after-deploy`"};
    case HazardKind::needs_backfill:
    case HazardKind::may_fail:
      return {std::move(hazard), "first correct the rows that break the rule, in a file before this one"};
    case HazardKind::locks:
    case HazardKind::rewrites:
      break;
  }
  return {std::move(hazard),
          "`varve generate --rolling` writes such changes so that writers go on; or choose a quiet time"};
}

}  // namespace varve
