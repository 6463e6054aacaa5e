#pragma once

// A schema in SQL owns what it declares or declared last time. That is brought to its declaration, and all
// else that the history builds stays.

#include "diff/alignment.hpp"
#include "history/state.hpp"
#include "schema/dependencies.hpp"

namespace varve {

class SqlMerge {
 public:
  /// What `models` has is never the SQL's, whatever the record says.
  SqlMerge(Dialect dialect, Declaration declared, const SqlRecord& recorded, const Schema& models);

  [[nodiscard]] const Declaration& declared() const { return declared_; }
  /// The enum types that are the SQL's, and so objects of their own.
  [[nodiscard]] std::vector<std::string> enums() const;
  /// Whether the files declare it now, or did last time.
  [[nodiscard]] bool owns(const Object& object) const { return owned_.contains(keying_.of(object)); }

  /// What `real` should become. It is asked again after each round of changes.
  Schema target_for(const Schema& real);
  /// To be told of every change that is made.
  void follow(const Change& change);

  /// Complete once `target_for` has nothing left to change.
  [[nodiscard]] SqlRecord record(std::string digest) const;
  /// The recorded parts that are declared no longer.
  [[nodiscard]] PartKeys retired(const SqlRecord& recorded) const;

 private:
  [[nodiscard]] PartKeys declared_parts() const;
  void own_side_effects(const Schema& real);
  void restore_undeclared(Table& table) const;
  void remove_orphans(const SchemaIndex& present, Schema& target) const;
  void merge_table(Table& table, Table* declared);
  void merge_objects(const Schema& real, Schema& target);

  Dialect dialect_;
  Keying keying_;
  Declaration declared_;
  PartKeys owned_;
  PartKeys of_models_;
  Alignment alignment_;
  bool has_begun_ = false;
  Schema first_;                             ///< What `target_for` was first given.
  std::map<std::string, Table> undeclared_;  ///< Of its last answer, the tables with undeclared members.
};

}  // namespace varve
