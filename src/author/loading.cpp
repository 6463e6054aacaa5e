#include "author/loading.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/executor.hpp"
#include "source/sql/load_order.hpp"
#include "source/sql/probes.hpp"

namespace varve {
namespace {

class Loader {
 public:
  Loader(Connection& db, const SqlSource& source, Observer& observer)
      : source_(source), observer_(observer), executor_(db.make_executor({})) {
    executor_->start_file({});
  }

  void run() {
    LoadOrder order(executor_->db().dialect(), source_.definitions);
    while (const SchemaStatement* statement = order.next()) {
      if (std::optional<Diagnostic> error = attempt(*statement)) {
        order.failed(std::move(*error));
      } else {
        order.succeeded();
      }
    }
    throw_if_any(order.errors());
    for (const SchemaStatement& statement : source_.privileges) {
      if (std::optional<Diagnostic> error = attempt(statement)) throw Error(std::move(*error));
    }
    executor_->finish_file();
  }

 private:
  /// Gives the session what the statement's file has set before it, and nothing else.
  void take_settings_for(const SchemaStatement& statement) {
    if (settings_ > 0 && (file_ != statement.file || settings_ > statement.settings)) {
      executor_->finish_file();
      executor_->start_file({});
      settings_ = 0;
    }
    file_ = statement.file;
    while (settings_ < statement.settings) {
      if (std::optional<Diagnostic> error = execute(source_.settings[file_][settings_++]))
        throw Error(std::move(*error));
    }
  }

  std::optional<Diagnostic> attempt(const SchemaStatement& statement) {
    stop_if_cancelled(observer_);
    take_settings_for(statement);
    return execute(statement);
  }

  std::optional<Diagnostic> execute(const SchemaStatement& statement) {
    try {
      if (!executor_->is_for_another_version(statement.sql)) executor_->run_alone(statement.sql, nullptr);
      return std::nullopt;
    } catch (const EngineError& error) {
      if (!error.is(Failure::Cause::statement)) throw;
      return EngineError(error.failure(), source_.place_of(statement, error.failure().offset))
          .diagnostics()
          .front();
    } catch (const Error& error) {
      Diagnostic refusal = error.diagnostics().front();
      refusal.location = source_.place_of(statement);
      throw Error(std::move(refusal));
    }
  }

  const SqlSource& source_;
  Observer& observer_;
  std::unique_ptr<Executor> executor_;
  std::size_t file_ = 0;
  std::size_t settings_ = 0;  ///< How many of that file's are in force.
};

/// An application gives SQLite functions and collations of its own, so their absence means nothing.
bool names_what_is_missing(const Failure& failure) {
  const auto says = [&](const char* words) { return failure.message.find(words) != std::string::npos; };
  return failure.state == "42703" || failure.state == "42S22" ||
         std::ranges::any_of(
             std::array{"no such column", "no such table", "has no column named", "circularly defined"},
             says);
}

/// The word that SQLite would take for a string, if that is all that it complains of.
std::optional<std::string> quoted_word_in(const std::string& message) {
  const std::size_t end = message.find("\" - should this be a string");
  const std::size_t start = message.find('"') + 1;
  return end == std::string::npos ? std::nullopt : std::optional(message.substr(start, end - start));
}

}  // namespace

void load(Connection& db, const SqlSource& source, Observer& observer) {
  const Interruptible interruptible(db, [&observer] { return observer.cancelled(); });
  Loader(db, source, observer).run();
}

std::vector<std::pair<const Object*, std::string>> broken_definitions(Connection& db,
                                                                      const Schema& declared) {
  const std::unique_ptr<Executor> executor = db.make_executor({});
  const auto fault_of = [&](const Object& object, const std::string& probe) -> std::string {
    // In a generated file, double quotes make only names.
    for (const Author author : {Author::person, Author::varve}) {
      try {
        executor->start_file({.author = author});
        if (author == Author::person || capabilities_of(db.dialect()).keeps_sql_text) executor->run(probe);
      } catch (const EngineError& error) {
        if (!error.is(Failure::Cause::statement)) throw;
        const std::optional<std::string> word = quoted_word_in(error.failure().message);
        const bool is_string = word && may_be_meant_as_string(db.dialect(), object.definition, *word);
        return names_what_is_missing(error.failure()) && !is_string ? error.failure().message : "";
      }
    }
    return "";
  };
  std::vector<std::pair<const Object*, std::string>> broken;
  for (const Object& object : declared.objects) {
    for (const std::string& probe : probes_for(db.dialect(), object, declared)) {
      std::string fault = fault_of(object, probe);
      if (fault.empty()) continue;
      broken.emplace_back(&object, std::move(fault));
      break;
    }
  }
  executor->finish_file();
  return broken;
}

}  // namespace varve
