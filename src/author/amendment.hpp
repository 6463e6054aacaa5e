#pragma once

#include <string>
#include <vector>

#include "history/history.hpp"
#include "schema/change.hpp"
#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/hazard.hpp"
#include "schema/part_key.hpp"

namespace varve {

/// The generated files at the end of a history that no Git commit has, which `generate --amend` replaces.
class Amendment {
 public:
  /// Throws if there is none.
  Amendment(Dialect dialect, const History& history);

  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  /// Those that had consent.
  [[nodiscard]] const std::vector<Hazard>& hazards() const { return hazards_; }

  /// Makes the record what it was before those files.
  void take_back(RecordedSchema& recorded) const;
  /// How those files moved the names, which still holds. Values come from the models again.
  [[nodiscard]] Changes steps() const;
  /// What a schema in SQL declared before the files, and no longer did after them.
  [[nodiscard]] const PartKeys& retired() const { return retired_; }

 private:
  Dialect dialect_;
  std::vector<std::string> files_;
  Changes changes_;
  PartKeys retired_;
  std::vector<Hazard> hazards_;
};

}  // namespace varve
