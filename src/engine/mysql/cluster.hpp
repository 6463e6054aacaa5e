#pragma once

// MariaDB Galera and MySQL group replication, as one node sees them.

#include <cstdint>
#include <string>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::mysql {

enum class Cluster : std::uint8_t { none, galera, group };

struct Node {
  std::string name;  ///< The same on every node.
  std::string host;  ///< As the cluster has it, which need not be how a client gets there.
  int port = 0;      ///< 0 if the cluster does not say.
  bool is_this_one = false;
};

/// Also makes each read of the session wait until its node has applied all that others have committed.
Cluster join_cluster(Connection& db);

/// Whether the node is part of a majority, without which it can commit nothing.
bool has_quorum(Connection& db, Cluster cluster);

/// Those that can commit, or may be about to, in the same order on every node.
std::vector<Node> nodes_of(Connection& db, Cluster cluster);

}  // namespace varve::mysql
