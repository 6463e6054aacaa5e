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
  int port = 0;
};

/// Also makes each read of the session wait until its node has applied all that others have committed.
Cluster join_cluster(Connection& db);

/// Whether the node is part of a majority, without which it can commit nothing.
bool has_quorum(Connection& db, Cluster cluster);

/// The name of the session's node.
std::string own_node(Connection& db, Cluster cluster);

/// Whether the node of that name can commit nothing more. False if the account may not know.
bool has_left(Connection& db, Cluster cluster, const std::string& name);

/// The members of a group that can commit, or may be about to, in the same order on each.
std::vector<Node> group_members(Connection& db);

/// Where that node may be found. Galera does not always tell which host is which, nor their ports.
std::vector<Node> places_of(Connection& db, Cluster cluster, const std::string& name, int port);

}  // namespace varve::mysql
