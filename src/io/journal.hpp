#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace varve {

/// A lock on a folder, held until this object is destroyed or its process dies. It creates no file.
class FolderLock {
 public:
  enum class Mode : std::uint8_t { shared, exclusive };
  FolderLock(const std::string& folder, Mode mode);

 private:
  Descriptor folder_;
};

/// Changes several files as one. New contents are first made durable in a folder of drafts, and writing
/// the list of moves there commits them: after any interruption, `recover` leaves all or none.
class Journal {
 public:
  /// The list of moves has paths relative to `root`, so that a project can be moved before it is recovered.
  Journal(std::string root, std::string drafts);

  void write(std::string path, std::string bytes);
  void move(std::string from, std::string to);
  void remove(std::string path);
  /// Makes the writes and moves, in the order in which they were given.
  void commit();

  /// Whether a commit was interrupted after it had written its list of moves.
  [[nodiscard]] bool interrupted() const;
  void recover() const;

 private:
  struct Step {
    std::string from;  ///< Empty for a write.
    std::string to;
    std::string bytes;
  };

  void prepare() const;

  std::string root_;
  std::string drafts_;
  std::string list_;
  std::vector<Step> steps_;
};

}  // namespace varve
