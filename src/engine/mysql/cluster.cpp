#include "engine/mysql/cluster.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"

namespace varve::mysql {
namespace {

constexpr std::string_view kGroupMembers = R"(
SELECT member_id, member_host, member_port FROM performance_schema.replication_group_members
WHERE member_state IN ('ONLINE', 'UNREACHABLE') ORDER BY 1)";

constexpr std::string_view kGroupIsStarted =
    "SELECT 1 FROM performance_schema.replication_group_members WHERE member_state <> 'OFFLINE'";

constexpr std::string_view kGroupHasQuorum = R"(
SELECT sum(member_state = 'ONLINE' AND member_id = @@server_uuid) = 1 AND 2 * sum(member_state = 'UNREACHABLE') < count(*)
FROM performance_schema.replication_group_members)";

std::map<std::string, std::string> galera_status(Connection& db) {
  std::map<std::string, std::string> status;
  for (const Row& row : db.query("SHOW GLOBAL STATUS LIKE 'wsrep%'")) status[field(row, 0)] = field(row, 1);
  return status;
}

std::set<std::string> galera_hosts(Connection& db) {
  const std::string peers = replace_all(db.value("SELECT @@wsrep_cluster_address"), "gcomm://", "");
  const std::string addresses = galera_status(db)["wsrep_incoming_addresses"] + "," + peers;
  std::set<std::string> hosts;
  for (const std::string_view address : split(split(addresses, '?').front(), ',')) {
    const std::string_view host = address.starts_with('[') ? address.substr(1, address.find(']') - 1)
                                                           : trim(address.substr(0, address.find(':')));
    if (!host.empty() && host != "AUTO") hosts.emplace(host);
  }
  return hosts;
}

/// An account may be denied the list.
std::vector<Row> ask_group(Connection& db, std::string_view query) {
  try {
    return db.query(query);
  } catch (const EngineError& error) {
    Failure failure = error.failure();
    if (error.is(Failure::Cause::statement))
      failure.hint =
          "in a replication group, varve needs SELECT on performance_schema.replication_group_members";
    throw EngineError(std::move(failure));
  }
}

}  // namespace

Cluster join_cluster(Connection& db) {
  const bool is_mariadb = db.engine().starts_with("MariaDB");
  const auto setting =
      db.try_query(is_mariadb ? "SELECT @@global.wsrep_on" : "SELECT @@group_replication_group_name <> ''");
  if (!setting || field(setting->at(0), 0) != "1" || (!is_mariadb && ask_group(db, kGroupIsStarted).empty()))
    return Cluster::none;
  const Cluster cluster = is_mariadb ? Cluster::galera : Cluster::group;
  // Without a majority that wait would fail, or never end.
  if (has_quorum(db, cluster))
    db.query(is_mariadb ? "SET wsrep_sync_wait = 15" : "SET group_replication_consistency = 'BEFORE'");
  return cluster;
}

bool has_quorum(Connection& db, Cluster cluster) {
  if (cluster == Cluster::group) return field(ask_group(db, kGroupHasQuorum).at(0), 0) == "1";
  std::map<std::string, std::string> status = galera_status(db);
  return status["wsrep_cluster_status"] == "Primary" && status["wsrep_ready"] == "ON";
}

std::string own_node(Connection& db, Cluster cluster) {
  return cluster == Cluster::galera ? galera_status(db)["wsrep_gcomm_uuid"]
                                    : db.value("SELECT @@server_uuid");
}

bool has_left(Connection& db, Cluster cluster, const std::string& name) {
  if (cluster == Cluster::group) return places_of(db, cluster, name, 0).empty();
  const auto members = db.try_query("SELECT node_uuid FROM mysql.wsrep_cluster_members");
  return members && !members->empty() &&
         std::ranges::none_of(*members, [&](const Row& member) { return field(member, 0) == name; });
}

std::vector<Node> group_members(Connection& db) {
  std::vector<Node> nodes;
  for (const Row& row : ask_group(db, kGroupMembers))
    nodes.push_back(
        {field(row, 0), field(row, 1), static_cast<int>(parse_integer(field(row, 2)).value_or(0))});
  return nodes;
}

std::vector<Node> places_of(Connection& db, Cluster cluster, const std::string& name, int port) {
  std::vector<Node> places;
  if (cluster == Cluster::galera) {
    for (const std::string& host : galera_hosts(db)) places.push_back({name, host, port});
  } else {
    places = group_members(db);
    std::erase_if(places, [&](const Node& node) { return node.name != name; });
  }
  return places;
}

}  // namespace varve::mysql
