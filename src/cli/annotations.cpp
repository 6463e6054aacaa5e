#include "cli/annotations.hpp"

#include <fmt/core.h>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "cli/process.hpp"
#include "io/files.hpp"
#include "project/project.hpp"

namespace varve::cli {
namespace {

std::string escape_message(std::string_view text) {
  return replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
}

std::string escape_property(std::string_view text) {
  return replace_all(replace_all(escape_message(text), ":", "%3A"), ",", "%2C");
}

/// GitHub wants paths from the top of the repository, of which the project may be only a folder.
std::string path_in_workspace(const std::string& root, const std::string& file) {
  const std::string_view workspace = variable("GITHUB_WORKSPACE");
  return relative_to(real_path(workspace.empty() ? "." : std::string(workspace)), join_path(root, file));
}

void annotate(const std::string& root, const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    std::string properties;
    if (const auto& at = diagnostic.location) {
      properties = fmt::format("file={},", escape_property(path_in_workspace(root, at->file)));
      if (at->line > 0) properties += fmt::format("line={},", at->line);
      if (at->column > 0) properties += fmt::format("col={},", at->column);
    }
    const std::string hint = diagnostic.hint.empty() ? "" : "\nhint: " + diagnostic.hint;
    print_to_stdout(fmt::format("::{} {}title={}::{}\n",
                                diagnostic.severity == Severity::error ? "error" : "warning", properties,
                                escape_property(diagnostic.code), escape_message(diagnostic.message + hint)));
  }
}

}  // namespace

void with_annotations(const Context& context, const std::function<std::vector<Diagnostic>()>& check) {
  std::string root = real_path(context.directory);
  try {
    Context unobserved = context;
    unobserved.observer = nullptr;
    root = Project(unobserved).root();
    annotate(root, check());
  } catch (const Error& error) {
    annotate(root, error.diagnostics());
    throw;
  }
}

}  // namespace varve::cli
