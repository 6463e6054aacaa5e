#include "lint/judgement.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/likeness.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "lint/reading.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// Whether the table's rules leave no row that could break the new one, or the engine does not look.
class RuleProof {
 public:
  RuleProof(Dialect dialect, const Table& table, const InUse& in_use)
      : like_{dialect, Strictness::meaning}, table_(table), in_use_(in_use) {}

  bool operator()(const AddIndex& change) const {
    return (has_empty(columns_of(change.index)) &&
            change.index.extra.find("NOT DISTINCT") == std::string::npos) ||
           is_unique_on(columns_of(change.index)) || has_alike(table_.indexes, change.index);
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
                                     !mentions(like_.dialect, sql, "NULL") && !calls_a_function(sql);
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

  /// Any may make something of a NULL.
  [[nodiscard]] bool calls_a_function(std::string_view expression) const {
    for (Cursor sql(like_.dialect, expression); !sql.at_end();) {
      if (sql.accept_any({"AND", "OR", "NOT", "IN", "ANY", "ALL"})) continue;
      if (sql.next().is_name() && sql.at("(")) return true;
    }
    return false;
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
  std::string column;
  if (const auto* drop = std::get_if<DropColumn>(&change)) column = drop->column.name;
  if (const auto* rename = std::get_if<RenameColumn>(&change)) column = rename->from;
  return tables.contains(table_of(change)) && !new_columns.contains(table_of(change) + "." + column);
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
      const bool is_proven = hazard.kind == HazardKind::may_fail && table != nullptr &&
                             std::visit(RuleProof(dialect, *table, now), change);
      const bool has_no_values = hazard.kind == HazardKind::data_loss &&
                                 now.empty_columns.contains(hazard.subject) && alter != nullptr;
      if (!is_proven && !has_no_values) cautions.push_back(with_hint(std::move(hazard)));
    }
    const auto is_unique_on_it = [&](const Index& index) {
      return index.unique && contains(columns_of(index), alter->after.name);
    };
    if (alter != nullptr && table != nullptr && alter->before.collation != alter->after.collation &&
        std::ranges::any_of(all_indexes_of(*table), is_unique_on_it)) {
      cautions.push_back(with_hint({HazardKind::may_fail, alter->table + "." + alter->after.name,
                                    "existing rows may not be unique under the new collation"}));
    }
    if (alter != nullptr && needs_a_value(alter->after) && !needs_a_value(alter->before) &&
        (!alter->before.nullable || now.new_columns.contains(alter->table + "." + alter->after.name)))
      cautions.push_back(with_hint(newly_required(alter->table, alter->after.name)));
  }
  for (Hazard& hazard : hazards_for_clients(felt)) cautions.push_back(with_hint(std::move(hazard)));
  return cautions;
}

std::vector<Caution> judge_writes(Dialect dialect, const SourceStatement& statement, const Schema& schema,
                                  const InUse& in_use) {
  std::vector<Caution> cautions;
  for (const std::string& sql : statements_within(dialect, statement.sql, schema)) {
    for (const std::string& table : tables_emptied_by(dialect, sql, schema)) {
      if (in_use.tables.contains(table))
        cautions.push_back(with_hint({HazardKind::data_loss, table,
                                      upper(sql).find("PARTITION") == std::string::npos
                                          ? "all of its rows are deleted"
                                          : "a partition's rows are deleted"}));
    }
    const std::string table = table_updated_by(dialect, sql, schema);
    if (in_use.tables.contains(table) && statement.batch() == nullptr &&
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
      hazard.kind = HazardKind::may_fail;
      return {std::move(hazard), "give the column a default"};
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
