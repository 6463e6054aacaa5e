#pragma once

// From the rows of the catalog to objects and their dependencies.

#include <map>
#include <string>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::postgres {

class ObjectReader {
 public:
  explicit ObjectReader(Schema& schema) : schema_(schema) {}

  void add(const std::string& address, Object object);
  /// A row of `kObjects`.
  void add(const Row& row);
  /// Takes the rows of `kShapes`.
  void add_shapes(const std::vector<Row>& rows);
  /// Takes the rows of `kDependencies`, and puts the objects in order.
  void link(const std::vector<Row>& dependencies);

 private:
  /// The object or table that the address is, or is a part of. Null for what varve does not list.
  [[nodiscard]] const ObjectId* whole_of(std::string address) const;
  void add_use(const Row& dependency);

  Schema& schema_;
  std::map<std::string, ObjectId> listed_;
  std::map<std::string, std::string> holders_;  ///< Of each part, such as a view's rule or a table's index.
  std::map<ObjectId, std::vector<ObjectId>> uses_;
};

}  // namespace varve::postgres
