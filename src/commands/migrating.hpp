#pragma once

// What `migrate` and `fresh` have in common.

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "apply/migrator.hpp"
#include "commands/reversing.hpp"
#include "project/project.hpp"
#include "varve/migrate.hpp"

namespace varve {

/// One project's history on its way into one database.
class Migrating {
 public:
  /// Reads and checks the history, and connects if the database exists.
  Migrating(const Project& project, MigrateOptions options);
  /// For one of many databases. The options set the rest of the `manners`. A `spare` connection is to another
  /// schema of the same database, and has only read.
  Migrating(const Project& project, MigrateOptions options, std::shared_ptr<const History> history,
            MigratorOptions manners, std::unique_ptr<Connection> spare = nullptr);

  [[nodiscard]] const Target& target() const { return target_; }
  /// For people: a SQLite file by its path from the project's root.
  [[nodiscard]] const std::string& database() const { return result_.database; }
  /// The tables that starting from nothing would drop.
  std::vector<std::string> tables();

  enum class Start : unsigned char { as_it_is, from_nothing };
  /// With `dry_run` among the options, it tells what it would do and changes nothing.
  MigrateResult run(Start start);
  /// What it has done, also after a failure.
  [[nodiscard]] const MigrateResult& so_far() const { return result_; }
  /// The last file that the database has by now, if that is known.
  [[nodiscard]] std::string last_file() const;
  std::unique_ptr<Connection> release_connection() { return std::move(db_); }

 private:
  /// What a database has been through.
  struct Past {
    std::vector<LedgerRow> rows;
    std::vector<Progress> unfinished;
    Ledger* ledger = nullptr;
    static Past in(Ledger& ledger) { return {ledger.rows(), ledger.unfinished(), &ledger}; }
    [[nodiscard]] bool has_begun(const Migration& file) const {
      return find_begun(unfinished, file.name) != nullptr;
    }
  };

  MigrateResult preview(Start start);
  MigrateResult perform(Start start);
  Agenda agenda_for(const Past& past);
  Agenda plan(const Past& past);
  bool ledger_shows_nothing_to_do();
  bool is_up_to_date_replica();
  void record_baselines(std::vector<Step>& steps, const Past& past);
  void check_data_ahead(std::span<const Step> steps, const Past& past);
  void check_definitions_ahead(std::span<const Step> steps, const Past& past);
  [[nodiscard]] Reversing reversing() const;
  bool rewind(Migrator& migrator);
  bool open_missing_database();
  bool confirmed(const Agenda& agenda);
  void apply(Migrator& migrator, const Agenda& agenda, std::span<const Work> works);
  std::string render_filled(const Work& work, const Changes& changes);
  void apply_filled(Migrator& migrator, const Step& step, const Work& work, const std::string& sql);

  const Project& project_;
  Observer& observer_;
  MigrateOptions options_;
  Fills fills_;
  std::shared_ptr<const History> shared_history_;
  const History& history_;
  MigratorOptions manners_;
  Target target_;
  std::unique_ptr<Conventions> conventions_;
  std::unique_ptr<Connection> db_;  ///< Null while the database does not exist.
  MigrateResult result_;
  std::string last_at_start_;
  std::map<std::string, std::string> overtaken_by_;  ///< As in `Agenda`.
};

/// What `--generate` does first.
std::optional<GenerateResult> generate_if_asked(const Context& context, const MigrateOptions& options);

/// Reads and checks the history, and warns of what it lacks.
std::shared_ptr<const History> history_to_apply(const Project& project);

/// A person's answer, without the white space around it. Nothing when there is nobody to ask.
std::optional<std::string> ask(const Project& project, std::string_view question);

}  // namespace varve
