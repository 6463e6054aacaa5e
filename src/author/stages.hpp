#pragma once

#include <string>
#include <vector>

#include "author/drafter.hpp"

namespace varve {

/// Drafts the files of a rolling change stage by stage, and reads back what each has built.
class Stages {
 public:
  /// Takes back the drafts since `start`. What they built is the `target`.
  Stages(Drafter& drafter, const Drafter::Position& start, Rehearsal& rehearsal, RenderOptions rendering);

  [[nodiscard]] Dialect dialect() const { return rehearsal_.dialect(); }
  [[nodiscard]] Drafter& drafter() const { return drafter_; }
  /// The changes of each file that was taken back.
  [[nodiscard]] const std::vector<Changes>& at_once() const { return at_once_; }
  [[nodiscard]] const Schema& target() const { return target_; }
  /// Without the triggers that serve the change, so that no other step touches them.
  [[nodiscard]] const Schema& now() const { return now_; }
  [[nodiscard]] const Column& column(const std::string& table, const std::string& name) const;

  /// One file, unless there are no changes.
  void write(Changes changes);
  /// The same for changes whose rules the rows keep to already, with each index in a file of its own.
  void write_proven(const Changes& changes);
  /// Whatever files lead there.
  void reach(Schema goal);

  /// What the statements would create, as the engine spells it.
  std::vector<Object> objects_made_by(const std::vector<std::string>& statements);

 private:
  Schema read();
  void write_files(std::vector<Changes> files, RenderOptions options);
  void spell_as_declared(Change& change) const;

  Drafter& drafter_;
  Rehearsal& rehearsal_;
  RenderOptions rendering_;
  std::vector<Changes> at_once_;
  Schema target_;
  Schema now_;
};

}  // namespace varve
