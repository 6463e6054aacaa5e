#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "author/rehearsal.hpp"
#include "engine/common/script.hpp"
#include "history/header.hpp"
#include "history/ordinals.hpp"
#include "varve/generate.hpp"

namespace varve {

/// New files, both as the store takes them and as a person is told of them.
struct Drafts {
  std::vector<Migration> files;
  std::vector<PlannedFile> planned;
};

/// Composes and numbers new files, and runs them on the rehearsal.
class Drafter {
 public:
  /// `rehearsal` may be null.
  Drafter(Dialect dialect, const History& history, Rehearsal* rehearsal);

  void add(std::string_view label, Header header, const Script& script);
  /// A file for each list of changes. `schema` is how things stand before the first.
  void add(std::vector<Changes> files, Schema schema, RenderOptions options);

  /// From now on these are objects of their own: see `Header::declared_enums`.
  void declare_enums(std::vector<std::string> enums) { enums_ = std::move(enums); }
  /// For the header of the next file of changes.
  void retire(const PartKeys& parts) { retired_.assign(parts.begin(), parts.end()); }

  Drafts take() { return std::move(drafts_); }

 private:
  void write(std::string_view label, Header header, const Script& script);
  Expectations expectations_of(const Changes& changes, const Script& script);
  [[nodiscard]] std::vector<std::string> enums_in(const Changes& changes, const Schema& schema) const;
  /// Runs the files that were written since the last time.
  void rehearse();

  Dialect dialect_;
  Numbering numbering_;
  Rehearsal* rehearsal_;
  std::set<std::string> labels_;  ///< Those of the history.
  std::vector<std::string> enums_;
  std::vector<PartKey> retired_;
  Drafts drafts_;
  std::size_t rehearsed_ = 0;
};

PlannedFile planned_file(std::string name, const Changes& changes, const std::vector<Hazard>& hazards);

}  // namespace varve
