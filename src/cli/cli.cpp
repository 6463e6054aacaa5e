#include "cli/cli.hpp"

#include <new>
#include <utility>

#include "base/values.hpp"
#include "cli/handlers.hpp"
#include "cli/manual.hpp"
#include "cli/process.hpp"

namespace varve::cli {
namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

Report perform(const Arguments& arguments, Console& console) {
  Call call{.arguments = arguments, .console = &console};
  if (arguments.has("version")) return run_version(call);
  if (arguments.has("help")) return run_help(call);
  if (arguments.command == nullptr) {
    print_to_stderr(overview(Style()) + "\n");
    throw UsageError("name a command");
  }
  arguments.allow_one_of({"quiet", "verbose"});
  arguments.allow_one_of({"directory", "project"});
  const std::string directory = arguments.value(arguments.has("project") ? "project" : "directory");
  call.context = {.directory = directory.empty() ? "." : directory,
                  .dialect = arguments.value("dialect"),
                  .url = arguments.value("url"),
                  .scratch_url = arguments.value("scratch-url"),
                  .observer = &console};
  return arguments.command->run(call);
}

/// Prints what `action` reports or throws, and gives the exit code.
int run_and_report(Console& console, const std::function<Report()>& action) {
  Report report;
  int failure = kFailure;
  try {
    report = action();
  } catch (const UsageError& error) {
    report.errors = error.diagnostics();
    failure = kWrongUsage;
  } catch (const Error& error) {
    report.errors = error.diagnostics();
  } catch (const std::bad_alloc&) {
    report.errors.push_back({.code = "out-of-memory", .message = "there is not enough memory"});
  } catch (const std::exception& error) {
    report.errors.push_back(
        {.code = "internal", .message = error.what(), .hint = "this is a bug in varve; please report it"});
  }
  try {
    console.print(report);
  } catch (const Error& error) {
    Console({}).print({.errors = report.errors});
    Console({}).print({.errors = error.diagnostics()});
    return kFailure;
  }
  return report.errors.empty() ? kSuccess : failure;
}

}  // namespace

int run(std::vector<std::string> words) {
  catch_signals();
  // With `--json`, even a mistake in the rest of the command line is reported as JSON.
  Console console({.json = contains(words, "--json")});
  return run_and_report(console, [&] {
    const Arguments arguments = read_arguments(std::move(words));
    console.configure({.json = arguments.has("json"),
                       .quiet = arguments.has("quiet"),
                       .verbose = arguments.has("verbose")});
    return perform(arguments, console);
  });
}

}  // namespace varve::cli
