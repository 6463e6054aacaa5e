#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/json_writer.hpp"
#include "cli/style.hpp"
#include "varve/observer.hpp"

namespace varve::cli {

/// What a command has to say when it ends.
struct Report {
  std::string text;                       ///< For a person. `--quiet` and `--json` leave it out.
  std::function<void(JsonWriter&)> json;  ///< Writes the members of the object that `--json` prints.
  std::string data;                ///< Printed as it is whatever the flags, in place of `text` and `json`.
  std::vector<Diagnostic> errors;  ///< Any one fails the command.
  bool silent = false;             ///< The command has printed its own output.
};

/// Results go to standard output, and all else to standard error. Control characters are
/// escaped in everything but `Report::data`.
class Console : public Observer {
 public:
  struct Settings {
    bool json = false;
    bool quiet = false;
    bool verbose = false;
  };
  explicit Console(Settings settings);
  void configure(Settings settings) { settings_ = settings; }

  void warn(const Diagnostic& warning) override;
  void progress(std::string_view line) override;
  void detail(std::string_view line) override;
  std::optional<std::string> ask(std::string_view question) override;
  bool cancelled() override;
  void advance(std::string_view stage, std::size_t count, std::size_t total) override;

  /// The style in which to write `Report::text`.
  [[nodiscard]] const Style& style() const { return results_; }
  void print(const Report& report);

 private:
  void say(std::string_view text);
  void tell_held_back();

  Settings settings_;
  Style results_;
  Style asides_;
  bool shows_bar_ = false;  ///< On the last line of the terminal.
  std::vector<Diagnostic> warnings_;
  /// By code, the warnings after the first, of which there may be too many to show.
  std::map<std::string, std::vector<Diagnostic>> held_back_;
};

}  // namespace varve::cli
