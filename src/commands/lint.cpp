#include "varve/lint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "apply/agenda.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "io/git.hpp"
#include "lint/linter.hpp"
#include "project/history_store.hpp"

namespace varve {
namespace {

std::set<std::string> files_to_lint(const Project& project, const History& history,
                                    const LintOptions& options) {
  std::set<std::string> names;
  for (const std::string& file : options.files) names.insert(file_called(history, file));
  if (options.since.empty() && !names.empty()) return names;
  std::optional<std::vector<std::string>> old;
  if (!options.since.empty())
    old = files_in_commit(project.root(), options.since, project.migrations_folder());
  if (!options.since.empty() && !old) {
    throw Error({.code = "unknown-ref",
                 .message = fmt::format("Git has no commit `{}` here, or is not installed", options.since),
                 .hint = "a shallow clone must fetch it first, as with `git fetch origin main`"});
  }
  for (const Migration& file : history.in_order()) {
    if (old ? !contains(*old, file.name) : !file.listed) names.insert(file.name);
  }
  return names;
}

}  // namespace

LintResult lint(const Context& context, const LintOptions& options) {
  const Project project(context);
  const History history = read_history(project);
  std::set<std::string> wanted = files_to_lint(project, history, options);
  std::vector<Migration> files = history.in_order();
  const auto is_wanted = [&](const Migration& file) { return wanted.contains(file.name); };
  const auto first = std::ranges::find_if(files, is_wanted);
  if (first == files.end()) return {};
  const auto last = std::ranges::find_if(files.rbegin(), files.rend(), is_wanted).base();

  Rehearsal rehearsal(project);
  rehearsal.start({files.begin(), first}, {first, files.end()});
  Linter linter(rehearsal, project.observer());
  LintResult result;
  for (const Migration& file : std::span(first, last)) {
    if (!is_wanted(file)) {
      linter.pass(file);
      continue;
    }
    const std::string& path = result.files.emplace_back(relative_to(project.root(), file.path));
    for (PlacedCaution& each : linter.lint(file)) {
      result.findings.push_back({std::string(name_of(each.hazard.kind)), path, each.line,
                                 std::move(each.hazard.subject), std::move(each.hazard.reason),
                                 std::move(each.hint)});
    }
  }
  return result;
}

}  // namespace varve
