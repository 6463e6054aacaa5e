#include "diff/merge.hpp"

#include <algorithm>
#include <optional>

#include "base/values.hpp"
#include "diff/likeness.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// One table's three versions of the models' side.
struct Declared {
  const Table* before;  ///< Null for a table that is being adopted.
  const Table& wanted;
  const Table& spelled;
  const Table& source;  ///< Whichever of the last two new members are copied from.
};

template <class Member>
const Member* counterpart(const std::vector<Member>& members, const Member& member) {
  return find_where(members, [&](const Member& each) { return same_identity(each, member); });
}

template <class Member>
const Member& counterpart_or_itself(const std::vector<Member>& members, const Member& member) {
  const Member* found = counterpart(members, member);
  return found != nullptr ? *found : member;
}

// Whether a member depends on the column. The same for an index is in sql/expression.hpp.
bool reads(Dialect /*dialect*/, const ForeignKey& key, const std::string& column) {
  return contains(key.columns, column);
}

bool reads(Dialect dialect, const Check& check, const std::string& column) {
  return mentions(dialect, check.expression, column);
}

// A member that is made again keeps what no model can declare.

void inherit(ForeignKey& key, const ForeignKey& old, bool is_named_by_hand) {
  if (key.extra.empty()) key.extra = old.extra;
  if (is_named_by_hand && !old.name.empty()) key.name = old.name;
}

void inherit(Check& check, const Check& old, bool /*is_named_by_hand*/) {
  if (check.extra.empty() && old.extra != "NOT VALID") check.extra = old.extra;
}

void inherit(Index& index, const Index& old, bool /*is_named_by_hand*/) {
  if (old.extra.empty() || !index.extra.empty() || index.method != old.method) return;
  index.extra = old.extra;
  index.constraint = old.constraint && index.unique && index.where.empty();
}

/// Whether a value of one type can stand for a value of the other, as far as a model can tell.
bool is_akin(const ColumnType& a, const ColumnType& b) {
  return (is_textual(a) && is_textual(b)) || (is_numeric(a) && is_numeric(b));
}

/// What a new attribute asks of a column that a hand-written migration made. An attribute that says nothing
/// is an optional string, so it can add to the column and takes nothing from it.
Column laid_over(const Column& real, Column wanted) {
  if (!is_akin(real.type, wanted.type)) wanted.type = real.type;
  if (wanted.default_sql.empty()) wanted.default_sql = real.default_sql;
  if (wanted.collation.empty()) wanted.collation = real.collation;
  wanted.nullable = wanted.nullable && real.nullable;
  wanted.auto_increment = wanted.auto_increment || real.auto_increment;
  return wanted;
}

/// A new column that refers to a key takes its type, if that is one that no model can spell.
void take_types_of_keys(Table& table, const Table* old, const Schema& schema) {
  for (const ForeignKey& key : table.foreign_keys) {
    const Table* parent = find_in(schema.tables, key.target);
    if (parent == nullptr || key.columns.size() != 1 || key.target_columns.size() != 1) continue;
    const Column* target = find_named(parent->columns, key.target_columns.front());
    Column* column = find_named(table.columns, key.columns.front());
    if (target == nullptr || column == nullptr || target->type.kind != TypeKind::other) continue;
    if (old == nullptr || find_named(old->columns, column->name) == nullptr) column->type = target->type;
  }
}

class TableMerge {
 public:
  TableMerge(const Intent& intent, const Declared& declared, Table& real)
      : declared_(declared),
        before_(declared.before != nullptr ? *declared.before : kNothing),
        real_(real),
        like_{intent.dialect, Strictness::meaning},
        catch_up_(intent.catch_up),
        adopting_(declared.before == nullptr && !intent.catch_up) {}

  void run() {
    for (const Column& column : declared_.wanted.columns) merge_column(column);
    for (const Column& column : before_.columns) {
      if (find_named(declared_.wanted.columns, column.name) == nullptr) dropped_.push_back(column.name);
    }
    merge_primary_key();
    merge_members(&Table::indexes);
    merge_members(&Table::foreign_keys);
    merge_members(&Table::checks);
    std::erase_if(real_.columns, [&](const Column& column) { return contains(dropped_, column.name); });
  }

 private:
  static inline const Table kNothing{};

  static const Column& column_of(const Table& table, const Column& column) {
    const Column* found = find_named(table.columns, column.name);
    return found != nullptr ? *found : column;
  }

  void merge_column(const Column& wanted) {
    const Column* before = catch_up_ ? nullptr : find_named(before_.columns, wanted.name);
    if (before != nullptr && *before == wanted) return;
    if (Column* real = find_named(real_.columns, wanted.name)) {
      const bool is_newly_declared = before == nullptr && !catch_up_;
      if (!adopting_) alter_column(*real, before, is_newly_declared ? laid_over(*real, wanted) : wanted);
      return;
    }
    const bool second_key = adopting_ && !real_.primary_key.columns.empty() && wanted.auto_increment;
    if (second_key) return;
    real_.columns.push_back(column_of(declared_.source, wanted));
    added_.push_back(wanted.name);
  }

  void alter_column(Column& real, const Column* before, const Column& wanted) {
    const auto carry = [&](auto Column::* aspect) {
      if (before == nullptr || before->*aspect != wanted.*aspect) real.*aspect = wanted.*aspect;
    };
    const ColumnType old_type = real.type;
    merge_type(real.type, before, wanted.type);
    if (real.type != old_type) retyped_.push_back(real.name);
    if (before != nullptr || !contains(real_.primary_key.columns, real.name)) carry(&Column::nullable);
    carry(&Column::auto_increment);
    carry(&Column::collation);

    // A default is spelled for its type, so a new type needs it stated again.
    const bool restated = real.type != old_type && !real.default_sql.empty() && !wanted.default_sql.empty();
    const bool asked = (before == nullptr ? real.default_sql : before->default_sql) != wanted.default_sql;
    const bool differs = !like_.same_sql(real.default_sql, column_of(declared_.spelled, wanted).default_sql);
    if (((asked || restated) && differs) || (restated && capabilities_of(like_.dialect).restates_columns)) {
      real.default_sql = column_of(declared_.source, wanted).default_sql;
    }
  }

  void merge_type(ColumnType& real, const Column* before, const ColumnType& wanted) const {
    if (before != nullptr && like_.same_type(before->type, wanted)) {
      if (real.kind == TypeKind::enumeration && real.name == before->type.name) real.name = wanted.name;
      return;
    }
    if (like_.same_type(real, wanted)) return;
    ColumnType merged = wanted;
    if (before != nullptr && wanted.kind == TypeKind::enumeration) {  // Values that no model declared stay.
      for (const std::string& value : real.values) {
        if (!contains(before->type.values, value) && !contains(merged.values, value))
          merged.values.push_back(value);
      }
    }
    real = std::move(merged);
  }

  void merge_primary_key() {
    const PrimaryKey& wanted = declared_.wanted.primary_key;
    PrimaryKey& real = real_.primary_key;
    const auto is_new = [&](const std::string& column) { return contains(added_, column); };
    const bool asked = adopting_ ? real.columns.empty() && std::ranges::all_of(wanted.columns, is_new)
                                 : catch_up_ || before_.primary_key.columns != wanted.columns;
    if (asked && real.columns != wanted.columns) {
      real = wanted;
    } else if (!adopting_ && real.name == before_.primary_key.name && !real.name.empty()) {
      real.name = wanted.name;
    }
  }

  template <class Member>
  [[nodiscard]] bool reads_any(const Member& member, const std::vector<std::string>& columns) const {
    return std::ranges::any_of(
        columns, [&](const std::string& column) { return reads(like_.dialect, member, column); });
  }

  /// One that no model declares goes with its columns, but only if it serves no other.
  template <class Member>
  [[nodiscard]] bool loses_every_column(const Member& member) const {
    const auto holds_it = [&](const Column& column) {
      return !contains(dropped_, column.name) && reads(like_.dialect, member, column.name);
    };
    return reads_any(member, dropped_) && std::ranges::none_of(real_.columns, holds_it);
  }

  /// The real member with the identity of this one, or else an undeclared one with its shape.
  template <class Member>
  [[nodiscard]] const Member* find_real(std::vector<Member> Table::* list, const Member& member,
                                        Likeness like) const {
    const Member* found = counterpart(real_.*list, member);
    return found != nullptr ? found : find_where(real_.*list, [&](const Member& each) {
      const bool declared =
          counterpart(before_.*list, each) != nullptr || counterpart(declared_.wanted.*list, each) != nullptr;
      return !declared && like.same_shape(each, member);
    });
  }

  /// What the models now have for one of the recorded members, if it is unchanged or only renamed.
  template <class Member>
  [[nodiscard]] const Member* successor_of(std::vector<Member> Table::* list, const Member& old,
                                           const std::vector<const Member*>& taken) const {
    const Member* same = counterpart(declared_.wanted.*list, old);
    if (same != nullptr) return like_.same_shape(*same, old) ? same : nullptr;
    return find_where(declared_.wanted.*list, [&](const Member& each) {
      return like_.same_shape(each, old) && counterpart(before_.*list, each) == nullptr &&
             counterpart(real_.*list, each) == nullptr && !contains(taken, &each);
    });
  }

  /// Renames and removes what the record declared. Returns the models' members that need no more.
  template <class Member>
  std::vector<const Member*> retire_members(std::vector<Member> Table::* list) {
    std::vector<const Member*> successors;
    std::vector<const Member*> settled;
    std::vector<std::optional<Member>> kept((real_.*list).begin(), (real_.*list).end());
    for (const Member& old : before_.*list) {
      const Member* real = find_real(list, old, {like_.dialect, Strictness::structure});
      const Member* successor = successor_of(list, old, successors);
      successors.push_back(successor);
      const bool respelled = real != nullptr && capabilities_of(like_.dialect).expressions_carry_types &&
                             reads_any(*real, retyped_);
      if (successor != nullptr && !respelled) settled.push_back(successor);
      if (real == nullptr) continue;
      std::optional<Member>& slot = kept[static_cast<std::size_t>(real - (real_.*list).data())];
      if (successor == nullptr && counterpart(declared_.wanted.*list, *real) == nullptr) slot.reset();
      if (slot && successor != nullptr && real->name == old.name) slot->name = successor->name;
    }
    (real_.*list).clear();
    for (std::optional<Member>& member : kept) {
      if (member && !loses_every_column(*member)) (real_.*list).push_back(std::move(*member));
    }
    return settled;
  }

  template <class Member>
  void merge_members(std::vector<Member> Table::* list) {
    const std::vector<const Member*> settled = retire_members(list);
    for (const Member& wanted : declared_.wanted.*list) {
      if (contains(settled, &wanted) && !catch_up_) continue;
      const Member& spelled = counterpart_or_itself(declared_.spelled.*list, wanted);
      const Member* real = find_real(list, spelled, like_);
      if (real != nullptr && (adopting_ || like_.same_shape(*real, spelled))) continue;
      if (adopting_ && !std::is_same_v<Member, Index> && !reads_any(wanted, added_)) continue;
      Member successor = &declared_.source == &declared_.spelled ? spelled : wanted;
      if (real != nullptr) {
        inherit(successor, *real, find_named(before_.*list, real->name) == nullptr);
        (real_.*list).erase((real_.*list).begin() + (real - (real_.*list).data()));
      }
      (real_.*list).push_back(std::move(successor));
    }
  }

  const Declared& declared_;
  const Table& before_;
  Table& real_;
  Likeness like_;
  bool catch_up_;
  bool adopting_;
  std::vector<std::string> added_;
  std::vector<std::string> dropped_;
  std::vector<std::string> retyped_;
};

Schema merge_from(const Intent& intent, Schema real, const Schema& spelled, const Schema& source) {
  const Schema before = renamed(intent.dialect, intent.hints, intent.before);
  real = renamed(intent.dialect, intent.hints, std::move(real));
  for (const auto& [name, table] : before.tables) {
    if (!intent.wanted.tables.contains(name)) apply(DropTable{{.name = name}}, real);
  }
  Schema old;
  for (const auto& entry : intent.wanted.tables) {
    const Table& wanted = entry.second;
    const auto in = [&](const Schema& schema) -> const Table& {
      const Table* table = find_in(schema.tables, wanted.name);
      return table != nullptr ? *table : wanted;
    };
    const Declared declared{find_in(before.tables, wanted.name), wanted, in(spelled), in(source)};
    if (Table* table = find_in(real.tables, wanted.name)) {
      old.tables[wanted.name] = {.columns = table->columns, .foreign_keys = table->foreign_keys};
      TableMerge(intent, declared, *table).run();
    } else if (declared.before == nullptr || *declared.before != wanted || intent.catch_up) {
      real.tables[wanted.name] = declared.source;
    }
  }
  for (const auto& [name, wanted] : intent.wanted.tables) {
    Table* table = find_in(real.tables, name);
    if (table != nullptr && !capabilities_of(intent.dialect).type_affinity)
      take_types_of_keys(*table, find_in(old.tables, name), real);
  }
  if (capabilities_of(intent.dialect).table_collations)
    rules_of(intent.dialect).settle_collations(real, old, intent.wanted);
  return real;
}

}  // namespace

Schema merge(const Intent& intent, Schema real, const Schema& spelled) {
  return merge_from(intent, std::move(real), spelled, intent.wanted);
}

Schema merge_as_spelled(const Intent& intent, Schema real, const Schema& spelled) {
  return merge_from(intent, std::move(real), spelled, spelled);
}

}  // namespace varve
