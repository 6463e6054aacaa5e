#include "cli/fleets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "cli/json_reports.hpp"
#include "io/files.hpp"

namespace varve::cli {
namespace {

constexpr std::int64_t kMostJobs = 256;
constexpr std::size_t kLargestList = std::size_t{64} << 20U;
constexpr std::size_t kTargetsNamed = 3;
constexpr std::size_t kFailuresShown = 10;

std::size_t number_in(const Arguments& arguments, std::string_view flag, std::int64_t most) {
  const std::int64_t number = parse_integer(arguments.value(flag)).value_or(0);
  if (number < 1 || number > most)
    throw UsageError(fmt::format("--{} takes a whole number from 1 to {}", flag, most));
  return static_cast<std::size_t>(number);
}

std::vector<std::string> lines_of(const Arguments& arguments) {
  const std::string name = arguments.value("each-url");
  if (name.find("://") != std::string::npos)
    throw UsageError("--each-url takes a file that lists URLs, one on each line");
  const std::string folder = arguments.value(arguments.has("project") ? "project" : "directory");
  TextReader reader(name == "-" ? "/dev/stdin" : join_path(folder.empty() ? "." : folder, name));
  std::string text;
  while (reader.read(text)) {
    if (text.size() > kLargestList)
      throw Error(Diagnostic{.code = "too-large", .message = "the list of URLs is over 64 MiB"});
  }
  const std::string folded = with_line_feeds(text);
  const std::vector<std::string_view> lines = split(folded, '\n');
  return {lines.begin(), lines.end()};
}

std::string summary_of(const FleetResult& result, bool names_all) {
  if (result.declined) return "nothing was changed\n";
  std::map<std::pair<TargetResult::Outcome, std::string_view>, std::vector<std::string_view>> groups;
  for (const TargetResult& each : result.targets)
    groups[{each.outcome, each.last_file}].emplace_back(each.target);
  std::string text;
  for (const auto& [group, targets] : groups) {
    text += fmt::format("{} {}{}{}\n", targets.size(), name_of(group.first),
                        group.second.empty() ? "" : ", at ", group.second);
    const std::size_t named = names_all ? targets.size() : std::min(targets.size(), kTargetsNamed);
    for (const std::string_view target : std::span(targets).first(named))
      text += fmt::format("  {}\n", target);
    if (named < targets.size()) text += fmt::format("  and {} more\n", targets.size() - named);
  }
  return text;
}

std::vector<Diagnostic> errors_of(const FleetResult& result, bool shows_all) {
  std::vector<Diagnostic> errors;
  std::size_t failed = 0;
  for (const TargetResult& each : result.targets) {
    if (each.errors.empty() || (++failed > kFailuresShown && !shows_all)) continue;
    for (Diagnostic error : each.errors) {
      error.message.insert(0, each.target + ": ");
      errors.push_back(std::move(error));
    }
  }
  if (failed > kFailuresShown && !shows_all)
    errors.back().hint +=
        fmt::format("\n  {} more have errors, which --verbose and --json show", failed - kFailuresShown);
  if (failed == 0 && !result.passed()) errors.push_back({.code = "cancelled", .message = "interrupted"});
  return errors;
}

}  // namespace

std::optional<Fleet> fleet_in(const Arguments& arguments) {
  arguments.allow_one_of({"each-database", "each-schema", "each-url"});
  arguments.allow_one_of({"url", "each-url"});
  if (!arguments.has("each-database") && !arguments.has("each-schema") && !arguments.has("each-url")) {
    for (const std::string_view flag : {"jobs", "canary", "keep-going"}) {
      if (arguments.has(flag))
        throw UsageError(
            fmt::format("--{} applies only with --each-database, --each-schema or --each-url", flag));
    }
    return std::nullopt;
  }
  Fleet fleet{.each_database = arguments.value("each-database"),
              .each_schema = arguments.value("each-schema"),
              .keep_going = arguments.has("keep-going")};
  if ((fleet.each_database + fleet.each_schema).find("://") != std::string::npos)
    throw UsageError("a pattern is one of names: give the server with --url");
  if (arguments.has("jobs")) fleet.jobs = number_in(arguments, "jobs", kMostJobs);
  if (arguments.has("canary")) fleet.canary = number_in(arguments, "canary", 1'000'000);
  if (arguments.has("each-url")) fleet.urls = lines_of(arguments);
  return fleet;
}

Report fleet_report(const Call& call, FleetResult result) {
  const bool verbose = call.arguments.has("verbose");
  Report report{.text = summary_of(result, verbose), .errors = errors_of(result, verbose)};
  report.json = [result = std::move(result)](JsonWriter& json) { write_members(json, result); };
  return report;
}

}  // namespace varve::cli
