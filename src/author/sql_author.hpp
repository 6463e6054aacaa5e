#pragma once

// Brings a history to a schema in SQL. Each round reads the rehearsal's catalog and drafts what is still to
// do, so the last one is the proof.

#include <functional>

#include "author/drafter.hpp"
#include "diff/sql_merge.hpp"

namespace varve {

/// What a schema in SQL asks of the history.
struct SqlRequest {
  std::vector<SchemaFile> files;
  Desired models;  ///< All of them.
  SqlRecord recorded;
  std::vector<std::string> renames;  ///< The flags that are about its tables.
  Changes amended;                   ///< The changes of the files that are being replaced.
};

/// Takes what is about the SQL's tables out of the options, and a table that has moved from a model to the
/// SQL out of the models' record.
SqlRequest make_sql_request(const Project& project, const Desired& models, SqlRecord recorded,
                            GenerateOptions& options, RecordedSchema& last);

class SqlAuthor {
 public:
  /// Loads the files, which empties the rehearsal. It must be started afterwards.
  SqlAuthor(const Project& project, Rehearsal& rehearsal, SqlRequest request);

  /// For a squash: declares all of `whole`, and owns all that the rehearsal has now.
  SqlAuthor(Rehearsal& rehearsal, const Schema& whole, Hints hints);

  /// What the models add to each round.
  struct ModelWork {
    Hints hints;
    std::vector<std::string> order;
    std::function<Schema(Schema real)> merge = [](Schema real) { return real; };
    /// May throw. `real` lacks the objects that the SQL owns, whose fate is declared.
    std::function<void(const Schema& real, const Schema& target, const Changes& changes)> check =
        [](const auto&...) {};
  };

  /// Returns what the history then builds, with the models' tables as they were meant to become.
  Schema draft(Drafter& drafter, const ModelWork& models, RenderOptions options);
  /// The first changes that `draft` would make, leaving the models aside.
  Changes outstanding();

  [[nodiscard]] bool owns(const Object& object) const { return merge_.owns(object); }
  /// Warnings of declared routines whose text still names what the changes take away. No engine looks there.
  [[nodiscard]] std::vector<Diagnostic> stale_routines(const Schema& real, const Changes& changes) const;
  [[nodiscard]] const Origins& origins() const { return merge_.declared().origins; }
  /// Holds once nothing is outstanding.
  [[nodiscard]] SqlRecord record() const { return merge_.record(digest_of(request_.files)); }

 private:
  Schema read_rehearsal();
  [[nodiscard]] std::vector<Changes> renames(const Schema& real, const Hints& of_models) const;
  void write(Drafter& drafter, std::vector<Changes> files, const Schema& real, RenderOptions options);

  Dialect dialect_;
  Rehearsal& rehearsal_;
  SqlRequest request_;
  SqlSource source_;
  SqlMerge merge_;
};

}  // namespace varve
