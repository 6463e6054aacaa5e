#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "history/history.hpp"
#include "schema/dialect.hpp"

namespace varve {

inline constexpr const char* kForAfterDeploy = "it is for after the deploy";

/// Whether the file is marked `-- varve:after-deploy`.
bool is_for_after_deploy(Dialect dialect, const Migration& file);

/// Tells which pending files must wait until a deploy is over: those that say so, and those that need them.
class Holdback {
 public:
  Holdback(Dialect dialect, const History& history) : dialect_(dialect), history_(history) {}

  /// Asked of each file in order. Nothing if it can run now.
  std::optional<std::string> reason_for(const Migration& file);

 private:
  /// What the files that wait do to one table or object.
  struct Waiting {
    std::string file;
    bool whole = false;
    std::set<std::string> members;
  };

  void note(const Migration& file);
  [[nodiscard]] std::string needed_by(const Migration& file) const;

  void note_whole(const std::string& name, const Migration& file);

  Dialect dialect_;
  const History& history_;
  /// By name, the views over a table or view, and the table of an index or trigger. Read when first needed.
  std::optional<std::multimap<std::string, std::string>> reach_;
  std::map<std::string, Waiting> waiting_;
  std::string barrier_;  ///< A file that waits, and that any later one may need.
};

}  // namespace varve
