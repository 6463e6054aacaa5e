#pragma once

// What must exist before a table can take its form.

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

 private:
  [[nodiscard]] std::set<ObjectId> reached_from(std::vector<ObjectId> waiting) const;
  /// No engine records the calls of a body that it keeps as text.
  [[nodiscard]] std::vector<ObjectId> calls_in(std::string_view sql) const;

  Dialect dialect_;
  const Schema& schema_;
  const SchemaIndex& index_;
  std::map<std::string, std::vector<ObjectId>> routines_;  ///< By bare name, in lower case.
};

}  // namespace varve
