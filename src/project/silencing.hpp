#pragma once

#include <string>
#include <vector>

#include "base/values.hpp"
#include "varve/observer.hpp"

namespace varve {

/// Passes everything on to an observer, except the warnings with certain codes.
class SilencingObserver final : public Observer {
 public:
  /// `outer` may be null.
  SilencingObserver(Observer* outer, const std::vector<std::string>& codes)
      : outer_(outer != nullptr ? outer : &nobody_), codes_(codes) {}

  void warn(const Diagnostic& warning) override {
    if (!contains(codes_, warning.code)) outer_->warn(warning);
  }
  void progress(std::string_view line) override { outer_->progress(line); }
  void detail(std::string_view line) override { outer_->detail(line); }
  std::optional<std::string> ask(std::string_view question) override { return outer_->ask(question); }
  bool cancelled() override { return outer_->cancelled(); }

 private:
  Observer nobody_;
  Observer* outer_;
  const std::vector<std::string>& codes_;
};

}  // namespace varve
