#include "engine/mysql/cluster_lock.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"
#include "history/format.hpp"

namespace varve::mysql {
namespace {

constexpr int kLockFormat = 1;
constexpr std::chrono::seconds kPulse{3};
/// After this, a holder whose node cannot be asked counts as gone.
constexpr std::chrono::seconds kLongestSilence{15};

/// The pulse has a row of its own, so that it never collides with the holder's commits.
constexpr std::string_view kDefinition =
    "(name VARBINARY(16) NOT NULL PRIMARY KEY, format INTEGER NOT NULL, "
    "holder VARBINARY(64) NOT NULL DEFAULT '', node BLOB, server BLOB, pinned BOOLEAN NOT NULL DEFAULT 0, "
    "turn BIGINT NOT NULL DEFAULT 0) ENGINE=InnoDB";

/// False if another node's write has won.
bool wins(Session& db, const std::string& sql) {
  try {
    db.query(sql);
    return true;
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::lock_timeout)) throw;
    return false;
  }
}

}  // namespace

ClusterLock::ClusterLock(Session& db, Target target, Cluster cluster)
    : db_(db),
      target_(std::move(target)),
      cluster_(cluster),
      table_(fmt::format("{}.{}", kDdl.name(db.database()), kLockTable)),
      token_(db.value("SELECT concat('varve:', uuid())")) {
  db_.query(fmt::format("DO GET_LOCK('{}', 0)", token_));
}

ClusterLock::~ClusterLock() = default;

std::optional<ClusterLock::Holder> ClusterLock::read() {
  const auto rows = db_.try_query(fmt::format(
      "SELECT format, holder, node, server, pinned, (SELECT sum(turn) FROM {0}) FROM {0} WHERE name = 'lock'",
      table_));
  if (!rows || rows->empty()) return std::nullopt;
  const Row& row = rows->front();
  require_format(parse_integer(field(row, 0)).value_or(0), kLockFormat, kLockTable);
  return Holder{field(row, 1), field(row, 2), field(row, 3), field(row, 4) == "1", field(row, 5)};
}

// A group does not order schema changes, and two at once can put a member out of service. So all runners make
// this one on the same node, if they can reach it.
void ClusterLock::create_table() {
  std::unique_ptr<Session> first;
  if (cluster_ == Cluster::group) {
    const Node node = group_members(db_).at(0);
    if (node.name != own_node(db_, cluster_)) first = connect_to(node);
    const auto is_of_this_group = [&] { return first->value("SELECT @@server_uuid") == node.name; };
    if (first && (!is_of_this_group() || first->is_read_only())) first.reset();
  }
  wins(first ? *first : db_, fmt::format("CREATE TABLE IF NOT EXISTS {} {}", table_, kDefinition));
}

std::unique_ptr<Session> ClusterLock::connect_to(const Node& node) {
  Target there = target_;
  there.host = node.host;
  there.port = node.port;
  there.more_ports.clear();
  try {
    return std::make_unique<Session>(std::move(there));
  } catch (const Error&) {
    return nullptr;  // A client may well reach the cluster through one address only.
  }
}

std::optional<bool> ClusterLock::has_session(const Holder& holder) {
  const std::string question = fmt::format("SELECT IS_USED_LOCK({}) IS NOT NULL", kDdl.text(holder.token));
  if (db_.server_id() == holder.server) return db_.value(question) == "1";
  if (unreachable_ == holder.token) return std::nullopt;
  try {
    const auto is_found = [&] { return holders_node_ && holders_node_->server_id() == holder.server; };
    if (is_found()) return holders_node_->value(question) == "1";
    const auto port = static_cast<int>(parse_integer(split(holder.server, ' ').at(1)).value_or(0));
    for (const Node& place : places_of(db_, cluster_, holder.node, port)) {
      holders_node_ = connect_to(place);
      if (is_found()) return holders_node_->value(question) == "1";
    }
  } catch (const EngineError&) {
    holders_node_.reset();
  }
  unreachable_ = holder.token;
  return std::nullopt;
}

bool ClusterLock::is_gone(const Holder& holder) {
  if (holder.token.empty()) return true;
  if (std::exchange(last_signs_, holder.signs_of_life) != holder.signs_of_life) silence_ = {};
  if (has_left(db_, cluster_, holder.node)) return true;
  // A session outlives its client for as long as its statement runs.
  if (const std::optional<bool> is_alive = has_session(holder)) return !*is_alive;
  return !holder.is_pinned && silence_.elapsed() >= kLongestSilence;
}

bool ClusterLock::try_take() {
  std::optional<Holder> holder = read();
  if (!holder) {
    create_table();
    wins(db_, fmt::format("INSERT IGNORE INTO {0} (name, format) VALUES ('lock', {1}), ('pulse', {1})",
                          table_, kLockFormat));
    holder = read();
  }
  if (!holder || !is_gone(*holder)) return false;
  wins(db_, fmt::format("UPDATE {} SET holder = '{}', node = {}, server = {}, pinned = 0, turn = turn + 1 "
                        "WHERE name = 'lock' AND holder = {} AND pinned = {}",
                        table_, token_, kDdl.text(own_node(db_, cluster_)), kDdl.text(db_.server_id()),
                        kDdl.text(holder->token), holder->is_pinned));
  const std::optional<Holder> now = read();
  holders_node_.reset();
  since_pulse_ = {};
  return is_held_ = now && now->token == token_;
}

void ClusterLock::pulse() {
  if (!is_held_ || has_locked_tables_ || since_pulse_.elapsed() < kPulse) return;
  try {
    if (!pulsing_) pulsing_ = std::make_unique<Session>(target_);
    pulsing_->query(
        fmt::format("SET lock_wait_timeout = 1; UPDATE {} SET turn = turn + 1 WHERE name = 'pulse'", table_));
  } catch (const Error&) {
    pulsing_.reset();  // At worst the lock passes on, and then the fence stops this runner.
  }
  since_pulse_ = {};
}

// Only a subquery of two rows is an error under every `sql_mode`.
std::string ClusterLock::fence(Next next) const {
  return fmt::format(
      "UPDATE {} SET pinned = {}, turn = turn + "
      "(SELECT 1 UNION ALL SELECT 1 FROM DUAL WHERE holder <> _binary'{}') WHERE name = _binary'lock'",
      table_, has_locked_tables_ || next == Next::statement_alone, token_);
}

void ClusterLock::require_still_held() {
  try {
    if (db_.value(fmt::format("SELECT holder FROM {} WHERE name = 'lock' LOCK IN SHARE MODE", table_)) ==
        token_)
      return;
  } catch (const EngineError&) {
    return;  // The first failure is the one to report.
  }
  throw Error(
      {.code = "lock-lost",
       .message = "this run was silent for so long that another has taken over",
       .hint = "run the command again: it waits for the other, and goes on from what that has recorded"});
}

std::string ClusterLock::releasing() const {
  return fmt::format("UPDATE {} SET holder = '', pinned = 0 WHERE name = 'lock' AND holder = '{}'", table_,
                     token_);
}

}  // namespace varve::mysql
