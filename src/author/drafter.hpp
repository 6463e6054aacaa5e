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

  [[nodiscard]] const std::vector<std::string>& declared_enums() const { return enums_; }
  /// Each file notes, for `lint`, those of its hazards that these values of `--allow` name.
  void note_allowed(std::vector<std::string> allow) { allowed_.allow = std::move(allow); }
  /// The rows are known to keep to the rule that the change adds, so no file warns of it.
  void rule_out_failure(const Change& change);
  /// The files from now on are for after the deploy.
  void pass_deploy() { after_deploy_ = true; }
  [[nodiscard]] bool is_past_deploy() const { return after_deploy_; }

  struct Position {
    std::size_t files = 0;
    Numbering numbering;
  };
  [[nodiscard]] Position position() const { return {drafts_.files.size(), numbering_}; }
  /// Those of each file.
  [[nodiscard]] std::vector<Changes> changes_since(const Position& position) const;
  /// On the rehearsal too.
  void take_back(const Position& position);

  Drafts take() { return std::move(drafts_); }

 private:
  void write(std::string_view label, Header header, const Script& script);
  std::vector<Hazard> hazards_in(const Changes& changes, const Script& script);
  [[nodiscard]] std::string allowances(const std::vector<Hazard>& hazards) const;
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
  GenerateOptions allowed_;
  std::vector<Hazard> ruled_out_;
  std::set<std::string> added_columns_;
  bool after_deploy_ = false;
  Drafts drafts_;
  std::size_t rehearsed_ = 0;
};

PlannedFile planned_file(std::string name, const Changes& changes, const std::vector<Hazard>& hazards);

}  // namespace varve
