#pragma once

// What `rollback` and `migrate --rewind` have in common.

#include <optional>
#include <string>
#include <vector>

#include "apply/migrator.hpp"
#include "commands/rendering.hpp"
#include "commands/rollback.hpp"
#include "project/project.hpp"

namespace varve {

[[noreturn]] void refuse_reversal(
    const std::string& file, std::string_view reason,
    std::string hint = "nothing was changed; go forward with a new migration instead");

/// Takes generated files back out of one database.
class Reversing {
 public:
  Reversing(const Project& project, Connection& db, Conventions& conventions, RollbackOptions options);

  /// Files are reversed in the order in which they are added.
  void add(const std::string& name, Header header);
  /// Says which files the run was asked for. It stays in the journal until the last is reversed.
  [[nodiscard]] std::string steps_note() const;
  [[nodiscard]] std::size_t size() const { return reversals_.size(); }

  RollbackResult preview(Ledger& ledger);
  RollbackResult run(Migrator& migrator);

 private:
  struct Reversal {
    std::string name;
    Header header;
    Changes changes;
  };

  void resume(Ledger& ledger);
  Rendered render(const Reversal& reversal, Schema& schema) const;
  [[nodiscard]] Rendered render_again(const Reversal& reversal) const;
  std::vector<PlannedFile> plan();
  [[nodiscard]] bool has_consent(const std::vector<PlannedFile>& planned) const;
  void undo_planned(Migrator& migrator);
  void undo_first(Migrator& migrator, Rendered rendered);

  const Project& project_;
  Connection& db_;
  RollbackOptions options_;
  Fills fills_;
  DefinitionChecker definitions_;
  std::vector<Reversal> reversals_;      ///< Those that are still to be made.
  std::optional<Rendered> interrupted_;  ///< The script of the first, if an earlier run has begun it.
};

}  // namespace varve
