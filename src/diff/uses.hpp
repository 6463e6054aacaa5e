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

/// The schema must outlive it, and keep its objects.
class Uses {
 public:
  Uses(Dialect dialect, const Schema& schema);

  /// What the table uses, directly or through other objects.
  [[nodiscard]] std::set<ObjectId> of(const std::string& table) const;
  [[nodiscard]] std::set<ObjectId> of_all_tables() const;
  /// The routines that the SQL may call. No engine records the calls of a body that it keeps as text.
  [[nodiscard]] std::vector<ObjectId> calls_in(std::string_view sql) const;
  /// The attributes of the composite types that a column's values are made of, in order.
  [[nodiscard]] std::vector<std::string> attributes_in(const std::string& table, const Column& column) const;

 private:
  [[nodiscard]] std::set<ObjectId> reached_from(std::vector<ObjectId> waiting) const;
  void add_attributes(const Object* type, std::vector<std::string>& attributes) const;

  Dialect dialect_;
  const Schema& schema_;
  SchemaIndex index_;
  std::map<std::string, std::vector<ObjectId>> routines_;  ///< By bare name, in lower case.
};

}  // namespace varve
