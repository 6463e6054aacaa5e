#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Values as text; NULL is nothing.
using Row = std::vector<std::optional<std::string>>;

/// One session with an engine. A failure throws an `Error` in the engine's own words.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  [[nodiscard]] virtual Dialect dialect() const = 0;
  /// The product and its version, such as "MariaDB 10.11.6".
  [[nodiscard]] virtual std::string engine() const = 0;

  /// Runs one statement.
  virtual void execute(std::string_view sql) = 0;
  virtual std::vector<Row> query(std::string_view sql) = 0;

  /// All that the database holds, except the ledger and the `varve_*` tables.
  virtual Schema introspect() = 0;
  /// The same, but of its tables only these. Much quicker on a large schema.
  virtual Schema introspect(const std::vector<std::string>& tables) = 0;
  /// The names of the tables that `introspect` would report, sorted.
  virtual std::vector<std::string> table_names() = 0;

  virtual void drop_everything() = 0;
};

}  // namespace varve
