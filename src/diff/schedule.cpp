#include "diff/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "diff/backfill_order.hpp"
#include "diff/commits.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

class Scheduler {
 public:
  Scheduler(Dialect dialect, const Schema& schema, bool online)
      : dialect_(dialect), schema_(schema), online_(online) {}

  std::vector<Changes> run(Changes changes, const std::vector<std::string>& order) {
    for (Change& change : changes) sort_out(std::move(change));
    release_changing_parents();
    // A table that takes over a name must wait for the old owner's indexes and types to give up theirs.
    for (const auto& [from, to] : renames_) visit(from);
    for (const std::string& table : order) visit(table);
    while (!waiting_.empty()) visit(std::string(waiting_.begin()->first));
    for (auto& [table, keys] : late_keys_) emit(std::move(keys));
    for (Changes& drop : drops_) emit(std::move(drop));
    return std::move(files_);
  }

 private:
  void sort_out(Change change) {
    if (const auto* rename = std::get_if<RenameTable>(&change)) {
      renames_[rename->from] = rename->to;
      emit({std::move(change)});
    } else if (auto* drop = std::get_if<DropTable>(&change)) {
      dropped_[drop->definition.name] = drop->definition;
    } else {
      const std::string table = table_of(change);
      waiting_[table].push_back(std::move(change));
    }
  }

  /// Whether the table's changes could be stopped by a key that points at it.
  [[nodiscard]] bool is_changing(const std::string& table) const {
    const auto only_adds = [](const Change& change) {
      return is_one_of<AddColumn, AddIndex, AddCheck, AddForeignKey>(change);
    };
    const Changes* changes = find_in(waiting_, table);
    return changes != nullptr && !std::ranges::all_of(*changes, only_adds);
  }

  /// Drops, ahead of all else, the keys that stand in the way of another table's changes.
  void release_changing_parents() {
    std::vector<Changes> early;
    while (!dropped_.empty()) order_drop(std::string(dropped_.begin()->first), early);
    std::ranges::reverse(drops_);
    for (auto& entry : waiting_) {
      early.push_back(extract(entry.second, [&](const Change& change) {
        const auto* drop = std::get_if<DropForeignKey>(&change);
        return capabilities_of(dialect_).checks_references && drop != nullptr &&
               drop->key.target != entry.first && is_changing(drop->key.target);
      }));
    }
    for (Changes& keys : early) emit(std::move(keys));
  }

  /// Parents first, which reversed is the order in which to drop them.
  void order_drop(const std::string& name, std::vector<Changes>& early) {
    auto node = dropped_.extract(name);
    if (node.empty()) return;
    Table& table = node.mapped();
    open_.insert(name);
    Changes keys;
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
      const bool in_the_way =
          key.target != name && (open_.contains(key.target) ||
                                 (capabilities_of(dialect_).checks_references && is_changing(key.target)));
      if (in_the_way) keys.emplace_back(DropForeignKey{name, key});
      return in_the_way;
    });
    early.push_back(std::move(keys));
    for (const ForeignKey& key : table.foreign_keys) {
      order_drop(key.target, early);
      // A key holds on to each partition of its target.
      if (const Table* parent = find_in(schema_.tables, key.target);
          parent != nullptr && parent->options.starts_with("PARTITION BY")) {
        for (const std::string& partition : with_descendants(schema_, key.target))
          order_drop(partition, early);
      }
    }
    for (const std::string& parent : table.lineage.parents) order_drop(parent, early);
    open_.erase(name);
    drops_.push_back({DropTable{std::move(table)}});
  }

  /// Emits the table's parents first. Returns false when the key closes a cycle, and must come later.
  bool reach_parent(const std::string& table, const ForeignKey& key) {
    if (key.target != table && open_.contains(key.target)) {
      late_keys_[table].emplace_back(AddForeignKey{table, key});
      return false;
    }
    visit(key.target);
    return true;
  }

  void visit_ancestors(const Changes& changes) {
    for (const Change& change : changes) {
      const auto* create = std::get_if<CreateTable>(&change);
      const auto* alter = std::get_if<AlterTable>(&change);
      if (create == nullptr && alter == nullptr) continue;
      for (const std::string& parent :
           (create != nullptr ? create->definition.lineage : alter->after.lineage).parents)
        visit(parent);
    }
  }

  /// A key's rows can only move to values that its parent has already.
  void visit_parents_of_renamed_values(const Changes& changes) {
    for (const Change& change : changes) {
      const auto* alter = std::get_if<AlterColumn>(&change);
      const Table* table = alter != nullptr && !alter->renamed_values.empty()
                               ? find_in(schema_.tables, alter->table)
                               : nullptr;
      if (table == nullptr) continue;
      for (const ForeignKey& key : table->foreign_keys) visit(key.target);
    }
  }

  void visit_tables_read_by_backfills(const Changes& changes) {
    std::vector<std::string> read;
    for (const Change& reader : changes) {
      if (backfill_of(reader).empty()) continue;
      const auto is_read = [&](const Change& other) { return reads_result_of(dialect_, reader, other); };
      for (const auto& [table, others] : waiting_) {
        if (std::ranges::any_of(others, is_read)) read.push_back(table);
      }
    }
    for (const std::string& table : read) visit(table);
  }

  void visit(const std::string& table) {
    auto node = waiting_.extract(table);
    if (node.empty()) return;
    Changes& changes = node.mapped();
    open_.insert(table);
    if (const std::string* old_owner = find_in(renames_, table)) visit(*old_owner);
    visit_ancestors(changes);
    visit_parents_of_renamed_values(changes);
    visit_tables_read_by_backfills(changes);
    auto* create = changes.empty() ? nullptr : std::get_if<CreateTable>(&changes.front());
    if (create != nullptr && !capabilities_of(dialect_).alters_constraints) {
      // Adding a key later would cost a rebuild.
      for (const ForeignKey& key : create->definition.foreign_keys) visit(key.target);
    } else if (create != nullptr) {
      std::erase_if(create->definition.foreign_keys,
                    [&](const ForeignKey& key) { return !reach_parent(table, key); });
    }
    std::erase_if(changes, [&](const Change& change) {
      const auto* add = std::get_if<AddForeignKey>(&change);
      return add != nullptr && !reach_parent(table, add->key);
    });
    open_.erase(table);
    emit(std::move(changes));
  }

  /// Changes to the table of the last file go in that file too.
  void emit(Changes changes) {
    if (changes.empty()) return;
    if (!files_.empty() && table_of(files_.back().back()) == table_of(changes.front()) &&
        last_file_is_whole_) {
      append(files_.back(), std::move(changes));
      changes = std::move(files_.back());
      files_.pop_back();
    }
    std::vector<Changes> parts = cut_at_commits(dialect_, std::move(changes), schema_, online_);
    last_file_is_whole_ = parts.size() == 1;
    append(files_, std::move(parts));
  }

  Dialect dialect_;
  const Schema& schema_;
  bool online_;
  std::map<std::string, std::string> renames_;
  std::map<std::string, Changes> waiting_;
  std::map<std::string, Table> dropped_;
  std::set<std::string> open_;  ///< The tables whose parents are being visited.
  std::map<std::string, Changes> late_keys_;
  std::vector<Changes> drops_;
  std::vector<Changes> files_;
  bool last_file_is_whole_ = true;
};

}  // namespace

std::vector<Changes> schedule(Dialect dialect, Changes changes, const Schema& schema,
                              const std::vector<std::string>& order, bool online) {
  return Scheduler(dialect, schema, online).run(std::move(changes), order);
}

}  // namespace varve
