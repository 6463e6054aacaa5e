#include "fleet/crew.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <future>
#include <tuple>

#include "base/values.hpp"

namespace varve {

/// A worker's observer, which says of which target it speaks. It answers no question.
class Crew::Voice final : public Observer {
 public:
  explicit Voice(Crew& crew) : crew_(crew) {}
  void speak_of(const std::string& target) { prefix_ = target + ": "; }

  void warn(const Diagnostic& warning) override {
    const std::scoped_lock lock(crew_.mutex_);
    if (!crew_.warned_.insert(warning.message).second) return;
    Diagnostic first = warning;
    first.message.insert(0, prefix_);
    crew_.observer_.warn(first);
  }
  void progress(std::string_view line) override {
    const std::scoped_lock lock(crew_.mutex_);
    crew_.observer_.progress(prefix_ + std::string(line));
  }
  void detail(std::string_view line) override {
    const std::scoped_lock lock(crew_.mutex_);
    crew_.observer_.detail(prefix_ + std::string(line));
  }
  bool cancelled() override {
    const std::scoped_lock lock(crew_.mutex_);
    return crew_.observer_.cancelled();
  }

 private:
  Crew& crew_;
  std::string prefix_;
};

/// Says whose turn is next, and when nobody's is.
class Crew::Queue {
 public:
  struct Entry {
    std::size_t index = 0;
    bool may_wait = false;
  };

  Queue(Crew& crew, const Shift& shift) : crew_(crew), shift_(shift), canaries_(shift.canary) {
    for (std::size_t i = 0; i < crew.results_.size(); ++i) {
      if (crew.results_[i].outcome == TargetResult::Outcome::not_started) waiting_.push_back({i});
    }
    done_ = crew.results_.size() - waiting_.size();
  }

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  std::optional<Entry> next() {
    std::unique_lock lock(crew_.mutex_);
    changed_.wait(lock, [this] { return is_stopped_ || canaries_ == 0 || running_ < canaries_; });
    if (crew_.observer_.cancelled()) has_failed_ = is_stopped_ = true;
    if (is_stopped_ || waiting_.empty()) return std::nullopt;
    ++running_;
    const Entry entry = waiting_.front();
    waiting_.pop_front();
    return entry;
  }

  void put_off(std::size_t index) {
    const std::scoped_lock lock(crew_.mutex_);
    --running_;
    waiting_.push_back({index, true});
    changed_.notify_all();
  }

  /// A target with nothing to do proves nothing as a canary.
  void finish(TargetResult::Outcome outcome) {
    const std::scoped_lock lock(crew_.mutex_);
    --running_;
    has_failed_ = has_failed_ || outcome == TargetResult::Outcome::failed;
    is_stopped_ = is_stopped_ ||
                  (outcome == TargetResult::Outcome::failed && (shift_.stops_at_failure || canaries_ > 0));
    if (outcome == TargetResult::Outcome::migrated && canaries_ > 0) --canaries_;
    changed_.notify_all();
    crew_.observer_.advance(shift_.stage, ++done_, crew_.results_.size());
  }

  void stop() {
    const std::scoped_lock lock(crew_.mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }

 private:
  Crew& crew_;
  const Shift& shift_;
  std::condition_variable changed_;
  std::deque<Entry> waiting_;
  std::size_t canaries_;  ///< Still to succeed.
  std::size_t running_ = 0;
  std::size_t done_ = 0;
  bool has_failed_ = false;
  bool is_stopped_ = false;
};

Crew::Crew(const Context& context, const FleetTargets& targets, std::vector<TargetResult>& results,
           std::size_t jobs)
    : context_(context),
      targets_(targets),
      results_(results),
      jobs_(std::max<std::size_t>(jobs, 1)),
      observer_(context.observer != nullptr ? *context.observer : silent_) {}

bool Crew::work(const Shift& shift, const std::function<void(const Turn&)>& task) {
  Queue queue(*this, shift);
  std::vector<std::future<void>> workers(std::min(jobs_, queue.size()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      try {
        serve(queue, task);
      } catch (...) {
        queue.stop();
        throw;
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
  return !queue.has_failed();
}

void Crew::serve(Queue& queue, const std::function<void(const Turn&)>& task) {
  Voice voice(*this);
  Context own = context_;
  own.observer = &voice;
  Project project(own);
  std::unique_ptr<Connection> spare;
  while (const std::optional<Queue::Entry> entry = queue.next()) {
    TargetResult& result = results_[entry->index];
    voice.speak_of(result.target);
    try {
      project.aim_at(targets_.at(entry->index, project));
      task({project, result, entry->may_wait, spare});
    } catch (const Error& error) {
      if (!entry->may_wait &&
          contains(std::array{"locked", "lock-timeout"}, error.diagnostics().front().code)) {
        queue.put_off(entry->index);
        continue;
      }
      result.outcome = TargetResult::Outcome::failed;
      result.errors = error.diagnostics();
    }
    queue.finish(result.outcome);
  }
}

std::shared_ptr<const std::vector<MigratedFile>> Crew::shared(std::vector<MigratedFile> files) {
  const auto facts = [](const MigratedFile& file) { return std::tie(file.name, file.outcome, file.reason); };
  const std::scoped_lock lock(mutex_);
  for (const auto& list : lists_) {
    if (std::ranges::equal(*list, files, {}, facts, facts)) return list;
  }
  for (MigratedFile& file : files) file.duration = {};
  return lists_.emplace_back(std::make_shared<std::vector<MigratedFile>>(std::move(files)));
}

}  // namespace varve
