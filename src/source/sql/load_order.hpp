#pragma once

// Statements run in the order of the files. One that fails waits until something that it mentions has been
// made, so each is tried only a few times, whatever the order.

#include <deque>
#include <map>
#include <set>

#include "source/sql/statements.hpp"

namespace varve {

class LoadOrder {
 public:
  LoadOrder(Dialect dialect, std::vector<SchemaStatement> statements);

  /// The next to try. Null when all have run, or none of the rest can.
  const SchemaStatement* next();
  // About the one that `next` gave.
  void succeeded();
  void failed(Diagnostic error);

  /// Of the statements that cannot run, but not of those that only wait for one of these.
  [[nodiscard]] std::vector<Diagnostic> errors() const;

 private:
  void enqueue(std::size_t statement);
  bool retry_all();
  bool split_foreign_keys();
  [[nodiscard]] std::set<std::string> mentions_of(std::size_t statement) const;

  Dialect dialect_;
  std::deque<SchemaStatement> statements_;
  std::deque<std::size_t> queue_;
  std::set<std::size_t> queued_;
  std::size_t current_ = 0;
  std::map<std::size_t, Diagnostic> failures_;
  std::map<std::string, std::vector<std::size_t>> waiting_;  ///< By the name that they wait for.
  std::set<std::string> subjects_;
  bool has_progressed_ = false;  ///< Since all failed statements were last tried.
  bool has_split_ = false;
};

}  // namespace varve
