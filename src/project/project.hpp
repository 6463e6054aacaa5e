#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "apply/conventions.hpp"
#include "engine/scratch.hpp"
#include "io/cache.hpp"
#include "source/sql/statements.hpp"
#include "source/typescript/read_models.hpp"
#include "varve/context.hpp"

namespace varve {

/// What leaves the record without being dropped when no model declares it any more.
struct Protected {
  std::set<std::string> tables;
  std::set<std::pair<std::string, std::string>> columns;  ///< Table and column.
};

enum class CreateDatabase : std::uint8_t { ask, always, never };

/// What stands between `fresh` and a database.
enum class FreshGuard : std::uint8_t {
  allow,     ///< The database's name must be typed, unless `--force` is given.
  confirm,   ///< It must be typed, whatever the flags.
  disabled,  ///< Refused, whatever the flags.
};

class Environment;
struct Settings;

/// An application on disk, with its configuration resolved. Paths are absolute. A setting is read when
/// it is first asked for, so any accessor may throw, and none may be called from two threads at once.
class Project {
 public:
  explicit Project(const Context& context);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  [[nodiscard]] const std::string& root() const;
  [[nodiscard]] Dialect dialect() const;
  [[nodiscard]] const std::string& models_folder() const;
  /// The folders whose models are in scope. A file replaces its namesakes in the folders after its own.
  [[nodiscard]] std::vector<std::string> model_roots() const;
  /// The model files in scope, in reading order and relative to the root.
  [[nodiscard]] std::vector<std::string> model_files() const;
  [[nodiscard]] const std::string& migrations_folder() const;
  [[nodiscard]] const std::string& snapshot_file() const;
  [[nodiscard]] bool forbids_handwritten() const;
  [[nodiscard]] Observer& observer() const;
  [[nodiscard]] const Cache& cache() const;
  [[nodiscard]] const Environment& environment() const;
  /// What `varve.toml` says.
  [[nodiscard]] const Settings& settings() const;

  [[nodiscard]] bool is_production() const;
  /// Whether the environment says that nobody is there to answer a question.
  [[nodiscard]] bool is_unattended() const;
  /// `never` beats `--create-database`.
  [[nodiscard]] CreateDatabase create_database() const;
  /// Whether `migrate` asks first, when there is somebody to ask.
  [[nodiscard]] bool confirms_migrate() const;
  [[nodiscard]] FreshGuard fresh_guard() const;
  /// Throws `dialect-mismatch` if the project's only history, or one of the files about to run, is
  /// written for another engine. Call it before a database is changed.
  void check_dialect(std::span<const Migration> pending) const;

  /// Throws if a value that it needs cannot be read.
  [[nodiscard]] Target target() const;
  /// The database that a URL names, as if `--url` did. `source` says where it came from.
  [[nodiscard]] Target target_at(std::string_view url, std::string_view source) const;
  /// From now on this is the `target`.
  void aim_at(Target target);
  [[nodiscard]] bool has_scratch_url() const;
  /// Throws `no-scratch`, with the cause, when there is none to be had.
  [[nodiscard]] std::unique_ptr<Scratch> open_scratch() const;

  [[nodiscard]] bool has_sql_schema() const;
  /// In order of their paths. None without such a schema.
  [[nodiscard]] const std::vector<SchemaFile>& schema_files() const;
  /// Identifies those files. Empty without such a schema.
  [[nodiscard]] const std::string& schema_digest() const;

  /// Throws all of the models' errors at once. No models at all is an error, unless there is a schema in SQL.
  [[nodiscard]] Models read_models() const;
  /// What each model in one folder says about itself. Errors in those models are ignored.
  [[nodiscard]] const std::vector<ModelFacts>& model_facts(const std::string& folder) const;
  /// Of the tables and columns that are in `before` and not in `now`, those that must stay. Throws
  /// if a model that replaces one of the framework's would drop its columns.
  [[nodiscard]] Protected protected_from_dropping(const Schema& before, const Desired& now) const;

  enum class Features : std::uint8_t { all_on, as_configured };
  /// `skipped` is `--no-auth`.
  enum class AuthTables : std::uint8_t { made, skipped };
  [[nodiscard]] std::unique_ptr<Conventions> conventions(Features features,
                                                         AuthTables auth = AuthTables::made) const;
  /// Names the profile in force, for cache keys: "stacks", or empty.
  [[nodiscard]] std::string profile() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varve
