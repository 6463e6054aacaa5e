#pragma once

// A lock that the cluster replicates: a row that names its holder. Each commit of the holder writes that row
// too, so the cluster lets either the commit or a takeover through, and never both.

#include <memory>
#include <optional>
#include <string>

#include "engine/mysql/cluster.hpp"
#include "engine/session/target.hpp"
#include "engine/session/waiting.hpp"

namespace varve::mysql {

class Session;

inline constexpr std::string_view kLockTable = "varve_lock";

class ClusterLock {
 public:
  ClusterLock(Session& db, Target target, Cluster cluster);
  ClusterLock(const ClusterLock&) = delete;
  ClusterLock& operator=(const ClusterLock&) = delete;
  ~ClusterLock();

  /// Takes it if it is free, or if its holder is known to be gone.
  bool try_take();
  [[nodiscard]] bool is_held() const { return is_held_; }
  /// Shows that the holder is alive, if that is due.
  void pulse();

  enum class Next : unsigned char { commit, statement_alone };
  /// The statement that fails if the lock has passed on. No commit can stop a statement that runs alone, so
  /// before one the lock is pinned: silence alone no longer lets it pass.
  [[nodiscard]] std::string fence(Next next) const;
  /// Under LOCK TABLES no pulse gets through, and a takeover would stall the cluster. So the lock stays
  /// pinned.
  void note_locked_tables(bool has_any) { has_locked_tables_ = has_any; }
  /// After a failure: throws `lock-lost` if that is its cause.
  void require_still_held();
  [[nodiscard]] std::string releasing() const;
  [[nodiscard]] const std::string& table() const { return table_; }

 private:
  struct Holder {
    std::string token;
    std::string node;    ///< Its name in the cluster.
    std::string server;  ///< That node's `server_id`.
    bool is_pinned = false;
    std::string signs_of_life;
  };

  std::optional<Holder> read();
  void create_table();
  std::unique_ptr<Session> connect_to(const Node& node);
  bool is_gone(const Holder& holder);
  std::optional<bool> has_session(const Holder& holder);

  Session& db_;
  Target target_;
  Cluster cluster_;
  std::string table_;
  std::string token_;  ///< Also the name of a lock that the session holds on its node, as proof of life.
  bool is_held_ = false;
  bool has_locked_tables_ = false;

  std::string last_signs_;
  Stopwatch silence_;
  std::unique_ptr<Session> holders_node_;
  std::string unreachable_;  ///< The token of a holder whose node could not be asked.

  std::unique_ptr<Session> pulsing_;
  Stopwatch since_pulse_;
};

}  // namespace varve::mysql
