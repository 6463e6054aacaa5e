#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "apply/agenda.hpp"
#include "apply/conventions.hpp"
#include "apply/definition_checks.hpp"
#include "apply/file_run.hpp"
#include "apply/ledger.hpp"

namespace varve {

struct MigratorOptions {
  // As in `MigrateOptions`.
  std::optional<std::chrono::milliseconds> lock_timeout;
  std::vector<std::string> overwrite;

  bool waits_for_others = true;    ///< Else it throws `locked` at once.
  bool excludes_framework = true;  ///< Its runner knows only the project's own database.
};

/// For a database that `is_read_only`.
Diagnostic read_only_problem(const Connection& db);

/// The right to change a database. While it lives, no other varve does, nor the framework's own runner.
/// Behind a connection pooler, the others are kept out only during each transaction.
class Migrator {
 public:
  /// Waits for the locks. It changes nothing yet.
  Migrator(Connection& db, Conventions& conventions, Observer& observer, MigratorOptions options = {});
  Migrator(const Migrator&) = delete;
  Migrator& operator=(const Migrator&) = delete;
  ~Migrator();

  /// For reading. To write, use `edit_ledger`.
  Ledger& ledger() { return ledger_; }
  /// Creates the ledger where it is missing, and makes the edits in one transaction.
  void edit_ledger(const std::function<void(Ledger&)>& edit);
  /// Calls `work`, which manages its own transactions, and calls it again after a lock timeout.
  void exclusively(const std::function<void()>& work);

  /// Reads the files of the steps that run. Throws for one that cannot run here.
  [[nodiscard]] std::vector<Work> survey(std::span<const Step> steps) const;
  /// Takes the steps in order, each file together with its ledger row. Adds what this runner did to
  /// `done`, also if it then fails.
  void apply(std::span<const Step> steps, std::span<const Work> works, std::vector<MigratedFile>& done);
  /// Runs a script as `apply` would, but removes the ledger row that has the script's name. A script
  /// that needs several transactions is kept in the journal until then, and so is `kUndoSteps` until the
  /// last.
  void undo(const Migration& script, bool is_last);

 private:
  struct Batch;

  void begin();
  void with_retries(std::string_view what, const std::function<void()>& attempt);
  void run_batch(Batch& batch);
  void fill(Batch& batch);
  [[nodiscard]] bool may_share(const Step& step, const Survey& survey) const;
  std::optional<MigratedFile> take(const Step& step, const Work& work, RunOutcome& outcome);
  RunOutcome run(const Work& work, const std::optional<Bookmark>& bookmark);
  std::optional<Bookmark> bookmark_for(const std::string& name, const Survey& survey);
  void require_direct(const Work& work) const;

  Connection& db_;
  Conventions& conventions_;
  Observer& observer_;
  std::optional<std::chrono::milliseconds> longest_wait_;  ///< For another runner to finish.
  int attempts_;
  std::unique_ptr<Lease> others_;
  Ledger ledger_;
  std::string lock_;
  std::unique_ptr<Executor> executor_;
  DefinitionChecker definitions_;
  bool was_empty_ = false;
  std::vector<Progress> unfinished_;
  std::vector<Ledger::Recording> unrecorded_;  ///< The rows that the open transaction has yet to add.
};

}  // namespace varve
