#include "cli/parser.hpp"

// CLI11 is slow to compile, so this file alone includes it, and knows of no command or flag.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace varve::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  std::string names = "--" + std::string(flag.name);
  if (flag.letter != '\0') names += std::string(",-") + flag.letter;
  if (flag.value.empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->type_name(std::string(flag.value))->take_all();
}

}  // namespace

std::vector<std::string> parse_flags(const std::vector<Flag>& flags, const std::vector<std::string>& words,
                                     Arguments& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  options.reserve(flags.size());
  for (const Flag& flag : flags) options.push_back(declare(app, flag));
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (options[i]->count() == 0) continue;
    std::vector<std::string>& values = arguments.flags[flags[i].name];
    if (!flags[i].value.empty()) values = options[i]->results();
  }
  return app.remaining();
}

}  // namespace varve::cli
