#pragma once

// Which parts of a schema a file alters, drops, makes again or may break. `generate` asks this of the schema
// that the history builds and records the answer, and `migrate` asks it of the live one.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/expectation.hpp"

namespace varve {

/// Ends the `harm` to a trigger that would lose its turn.
inline constexpr std::string_view kOvertakes = " again, to fire after it";

struct AffectedPart {
  Expectation part;  ///< As the schema has it.
  /// Completes "the file would", for a part that no change names. Empty if it is merely made again.
  std::string harm;
  /// Says how the part would be left wrong or lost, where no engine would object: "uses a.b, which would be
  /// gone".
  std::string breakage;
  std::optional<Definition> stated;       ///< As the change that names it has it.
  std::optional<AlterColumn> alteration;  ///< That change, if it alters a column.
};

/// Whether it stands for a whole partition, which would go with its table.
bool is_partition(const Definition& part);

/// `schema` is how things stand before the first change. `rebuilds` and `remade` are those of a `Script`.
std::vector<AffectedPart> parts_affected(Dialect dialect, const Changes& changes, const Schema& schema,
                                         const std::vector<Rebuild>& rebuilds,
                                         const std::vector<Object>& remade = {});

}  // namespace varve
