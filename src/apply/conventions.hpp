#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diff/mismatch.hpp"
#include "engine/session/connection.hpp"
#include "history/header.hpp"
#include "history/history.hpp"

namespace varve {

/// What to do in place of one statement.
struct Substitution {
  std::vector<std::string> statements;  ///< None skips it.
  std::string reason;
};

/// A lock that is held until this object is destroyed.
class Lease {
 public:
  Lease() = default;
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  virtual ~Lease() = default;
};

/// What a framework expects of a run. This base class is no framework: it makes nothing and skips nothing.
class Conventions {
 public:
  Conventions() = default;
  Conventions(const Conventions&) = delete;
  Conventions& operator=(const Conventions&) = delete;
  virtual ~Conventions() = default;

  /// Keeps the framework's own runner out. Taken before varve's lock, on the working connection.
  virtual std::unique_ptr<Lease> exclude_others(Connection& /*db*/, Observer& /*observer*/,
                                                std::optional<std::chrono::milliseconds> /*patience*/) {
    return nullptr;
  }
  /// On a pooled connection, where `exclude_others` can hold nothing on the server, this is asked at the
  /// start of each transaction. It must not wait.
  virtual bool try_exclude_in_transaction(Connection& /*db*/) { return true; }

  /// Called around every run, even one with nothing pending. `files` is the whole history.
  virtual void before_history(Connection& /*db*/, std::span<const Migration> /*files*/) {}
  virtual void after_history(Connection& /*db*/) {}
  /// Whether those two would find nothing to do, and the framework's own runner is idle. It only reads.
  virtual bool is_settled(Connection& /*db*/) { return true; }
  /// The tables that those two make, or look at in order to make others.
  virtual std::vector<std::string> framework_tables() { return {}; }

  /// Why this file is neither run nor recorded for now, if it is held back.
  [[nodiscard]] virtual std::optional<std::string> gate(const Migration& /*file*/) const {
    return std::nullopt;
  }

  /// Asked just before each statement of a file; nothing means that it runs as written.
  virtual std::optional<Substitution> substitute(Connection& /*db*/, const Header& /*header*/,
                                                 std::string_view /*statement*/) {
    return std::nullopt;
  }

  /// Whether the framework or its own runner leaves this difference, so that overwriting it loses nobody's
  /// work.
  virtual bool accounts_for(const Mismatch& /*mismatch*/, const Expectations& /*all*/) { return false; }

  /// The statements that give `table` whatever `after_history` would and `db` still lacks. They also
  /// run where that is there already, given `substitute` and the role `framework`.
  virtual std::vector<std::string> framework_statements(Connection& /*db*/, const std::string& /*table*/) {
    return {};
  }
};

}  // namespace varve
