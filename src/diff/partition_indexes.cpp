#include "diff/partition_indexes.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

void erase_indexes(Table& table, const auto& test) {
  for (const Index& index : all_indexes_of(table)) {
    if (!test(index)) continue;
    if (index.name == table.primary_key.name) table.primary_key = {};
    std::erase(table.indexes, index);
  }
}

const Table* parent_of(const Table& table, const Schema& schema) {
  return table.lineage.bound.empty() ? nullptr : find_in(schema.tables, table.lineage.parents.front());
}

/// The partition's part of its parent's index.
std::optional<Index> share_of(const Table& partition, const std::string& parents_index) {
  for (Index& index : all_indexes_of(partition)) {
    const std::string* whole = find_in(partition.lineage.attached, index.name);
    if (whole != nullptr && *whole == parents_index) return std::move(index);
  }
  return std::nullopt;
}

/// Calls `test` with each partition that the table has and keeps, as it is and as it should be.
bool any_partition(const Table& table, const Schema& real, const Schema& target, const auto& test) {
  return table.options.starts_with("PARTITION BY") &&
         std::ranges::any_of(real.tables, [&](const auto& entry) {
           const Table* wanted = contains(entry.second.lineage.parents, table.name)
                                     ? find_in(target.tables, entry.first)
                                     : nullptr;
           return wanted != nullptr && test(entry.second, *wanted);
         });
}

/// The way back makes them again through their parent, under the names that the engine chooses.
void give_usual_names_to_doomed_shares(Table& partition, const Table& parent, const Table& wanted_parent) {
  for (Index& share : partition.indexes) {
    const std::string* name = find_in(partition.lineage.attached, share.name);
    const Index* whole = name != nullptr ? find_named(parent.indexes, *name) : nullptr;
    const auto is_its_successor = [&](Index index) {
      index.name = whole->name;
      return index == *whole;
    };
    if (whole == nullptr || std::ranges::any_of(wanted_parent.indexes, is_its_successor)) continue;
    const std::string usual = without_schema(partition.name, partition.schema) + "_" +
                              join(columns_of(share), "_") + (share.constraint ? "_key" : "_idx");
    const bool is_plain = columns_of(share).size() == share.parts.size() && share.extra.empty();
    if (!is_plain || usual.size() > kLongestName || find_named(partition.indexes, usual) != nullptr) continue;
    auto link = partition.lineage.attached.extract(std::exchange(share.name, usual));
    link.key() = usual;
    partition.lineage.attached.insert(std::move(link));
  }
}

}  // namespace

void clear_misattached_indexes(Table& table, const Schema& real, const Schema& target) {
  const Table* wanted = find_in(target.tables, table.name);
  // A share cannot be replaced by itself.
  erase_indexes(table, [&](const Index& index) {
    if (wanted == nullptr || !contains(wanted->indexes, index)) return false;
    return any_partition(table, real, target, [&](const Table& partition, const Table& after) {
      const std::optional<Index> share = share_of(partition, index.name);
      const std::optional<Index> due = share_of(after, index.name);
      return share && due && !table.lineage.attached.contains(index.name) && !index.constraint &&
             share->constraint != due->constraint;
    });
  });
  const Table* parent = wanted != nullptr ? parent_of(*wanted, target) : nullptr;
  if (parent == nullptr) return;
  const Table* old_parent = parent_of(table, real);
  if (old_parent != nullptr) give_usual_names_to_doomed_shares(table, *old_parent, *parent);
  const Table before = table;
  erase_indexes(table, [&](const Index& index) {
    if (before.lineage.attached.contains(index.name)) return false;
    return std::ranges::any_of(all_indexes_of(*parent), [&](const Index& whole) {
      const bool is_due = share_of(*wanted, whole.name) == index;
      const bool is_there = old_parent != nullptr && contains(all_indexes_of(*old_parent), whole);
      return is_there ? is_due : !is_due && whole.parts == index.parts && whole.unique == index.unique;
    });
  });
}

void put_off_unready_indexes(Table& table, const Schema& real, const Schema& target) {
  const Table* old = find_in(real.tables, table.name);
  if (old == nullptr) return;
  const Table whole = table;
  const Table* parent = parent_of(whole, target);
  erase_indexes(table, [&](const Index& index) {
    // A share still has its name, or it would be taken for one when the table is attached.
    const auto is_like_it = [&](const Index& other) {
      return other.parts == index.parts && other.unique == index.unique;
    };
    if (parent != nullptr && !whole.lineage.attached.contains(index.name) &&
        (old->lineage.attached.contains(index.name) ||
         (old->lineage.bound.empty() && std::ranges::any_of(all_indexes_of(*parent), is_like_it))))
      return true;
    // A share that is a constraint, under an index that is none, must be there first.
    return !index.constraint &&
           any_partition(whole, real, target, [&](const Table& partition, const Table& wanted) {
             const std::optional<Index> due = share_of(wanted, index.name);
             return due && due->constraint && !contains(all_indexes_of(partition), *due);
           });
  });
}

std::optional<std::string> index_not_handed_down(const Table& partition, const Schema& schema) {
  const Table* parent = parent_of(partition, schema);
  for (const Index& index : parent != nullptr ? all_indexes_of(*parent) : std::vector<Index>()) {
    if (!contains(std::views::values(partition.lineage.attached), index.name)) return index.name;
  }
  return std::nullopt;
}

}  // namespace varve
