#pragma once

// What must exist before a table can take its form, or its rows their values.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dependencies.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The schema and its index must outlive it. Each answer includes what is used through other objects.
class Uses {
 public:
  Uses(Dialect dialect, const Schema& schema, const SchemaIndex& index);

  [[nodiscard]] std::set<ObjectId> of(const std::string& table) const;
  [[nodiscard]] std::set<ObjectId> of_all_tables() const;
  /// The routines that the backfill may call and the views that it may read, with all that they use.
  [[nodiscard]] std::set<ObjectId> of_backfill(std::string_view sql) const;

 private:
  using Search = std::vector<ObjectId> (Uses::*)(std::string_view) const;

  /// No engine records the uses of a body that it keeps as text, so `search` finds them.
  [[nodiscard]] std::set<ObjectId> reached_from(std::vector<ObjectId> waiting, Search search) const;
  [[nodiscard]] std::vector<ObjectId> calls_in(std::string_view sql) const;
  [[nodiscard]] std::vector<ObjectId> calls_and_views_in(std::string_view sql) const;

  Dialect dialect_;
  const Schema& schema_;
  const SchemaIndex& index_;
  // By bare name, in lower case.
  std::map<std::string, std::vector<ObjectId>> routines_;
  std::map<std::string, std::vector<ObjectId>> views_;
};

}  // namespace varve
