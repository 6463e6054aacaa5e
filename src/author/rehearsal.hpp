#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "project/project.hpp"

namespace varve {

/// A scratch database on which a history is played, with every feature on.
class Rehearsal {
 public:
  /// Throws `no-scratch` when there is no database to be had.
  explicit Rehearsal(const Project& project);

  [[nodiscard]] Dialect dialect() const { return project_.dialect(); }
  Connection& db();
  Conventions& conventions() { return *conventions_; }

  /// From now on a file is played only if the database is as it expects. Nothing comes from the cache.
  void check_definitions() { checks_definitions_ = true; }

  /// Empties the database and plays `files`, as the first part of a history that goes on with `later`.
  void start(std::vector<Migration> files, std::vector<Migration> later);
  /// The same for only some files of the history `whole`.
  void start_excerpt(std::vector<Migration> files, std::vector<Migration> whole);
  void run(std::span<const Migration> files);
  void run(const Migration& file) { run({&file, 1}); }
  /// Plays all again but the last files.
  void take_back(std::size_t count);
  /// Adds what a framework adds after the history.
  void finish();

  /// Empties the database, and returns the tables that are there before the first of these files.
  std::vector<std::string> given_tables(std::vector<Migration> files);

  /// Empties the database, and makes the named tables without their foreign keys. Returns those that it
  /// could.
  std::vector<std::string> build(const Schema& models, const std::vector<std::string>& names);

  /// The named tables of `models` as the engine reports them once built. That takes an empty database, so
  /// asking for a new one after `start` means that all is played again.
  const Schema& spell(const Schema& models, const std::vector<std::string>& names);

 private:
  void clear();
  void play();
  void replay_files(std::span<const Migration> files);
  std::size_t restore_from_cache();

  const Project& project_;
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<Conventions> conventions_;
  std::vector<Migration> played_;
  std::vector<Migration> later_;
  std::optional<std::vector<Migration>> whole_;  ///< Set if `played_` is an excerpt.
  std::vector<std::string> given_;
  Schema spelled_;
  bool checks_definitions_ = false;
  bool started_ = false;
  bool used_ = false;
};

/// The engine's error, followed by what it means for this run.
Error with_context(const Error& cause, Diagnostic context);

/// A hash of the files' names and contents.
std::string digest_of(std::span<const Migration> files);

template <class Files>
std::vector<Migration> as_migrations(const Files& files) {
  return {files.begin(), files.end()};
}

std::vector<std::string> table_names(const Schema& schema);

}  // namespace varve
