#include "fleet/targets.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/connect.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

bool is_url(std::string_view line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

std::string place_of(std::size_t index) { return fmt::format("line {} of the list", index + 1); }

void require_one_url(std::string_view line, const std::string& place) {
  const std::string_view rest = line.substr(line.find(':') + 1);
  const auto has = [&](std::string_view text) { return rest.find(text) != std::string_view::npos; };
  const bool is_path = line.starts_with("sqlite:") || line.starts_with("file:");
  if (!has("://") && !has("sqlite:") && !has(" #") && !has("\t") && (is_path || !has(" "))) return;
  throw Error({.code = "bad-url",
               .message = place + " has more than a URL",
               .hint = "give each URL, and each comment, a line of its own; write a space as %20"});
}

std::vector<std::string> matching(std::vector<std::string> names, const std::string& pattern) {
  std::erase_if(names, [&](const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) != 0 || name.starts_with("varve_scratch_");
  });
  return names;
}

bool is_beside_a_database(const std::string& path) {
  return std::ranges::any_of(std::array{"-wal", "-shm", "-journal", "-varve.lock"},
                             [&](std::string_view ending) { return path.ends_with(ending); });
}

}  // namespace

Context context_for(Context context, const Fleet& fleet) {
  const auto first = std::ranges::find_if(fleet.urls, is_url);
  if (first != fleet.urls.end() && context.dialect.empty())
    context.dialect =
        name_of(parse_url(*first, place_of(static_cast<std::size_t>(first - fleet.urls.begin()))).dialect);
  return context;
}

FleetTargets::FleetTargets(const Context& context, const Project& project, const Fleet& fleet) {
  const Capabilities& engine = capabilities_of(project.dialect());
  if (!fleet.each_schema.empty()) {
    if (!engine.has_schemas)
      throw Error({.code = "bad-option",
                   .message = "--each-schema is for PostgreSQL",
                   .hint = "use --each-database"});
    kind_ = Kind::schema;
    base_ = project.target();
    names_ = matching(connect_to_database(base_)->user_schemas(), fleet.each_schema);
  } else if (fleet.each_database.empty()) {
    kind_ = Kind::url;
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < fleet.urls.size(); ++i) {
      if (!is_url(fleet.urls[i]) || !seen.insert(trim(fleet.urls[i])).second) continue;
      require_one_url(trim(fleet.urls[i]), place_of(i));
      std::ignore = project.target_at(fleet.urls[i], place_of(i));
      names_.push_back(fleet.urls[i]);
    }
  } else if (engine.has_server) {
    base_ = project.target();
    names_ = matching(connect_to_server(base_)->user_databases(), fleet.each_database);
  } else {
    base_.dialect = project.dialect();
    names_ = files_matching(real_path(context.directory), fleet.each_database);
    std::erase_if(names_, is_beside_a_database);
  }
  if (!names_.empty()) return;
  throw Error({.code = "no-targets",
               .message = kind_ == Kind::url ? "the list has no URL"
                                             : fmt::format("no {} matches {}{}",
                                                           kind_ == Kind::schema ? "schema" : "database",
                                                           fleet.each_schema, fleet.each_database),
               .hint = kind_ == Kind::url ? "give one on each line"
                                          : "put the pattern in quotes; `*` stands for any text"});
}

Target FleetTargets::at(std::size_t index, const Project& project) const {
  if (kind_ == Kind::url) return project.target_at(names_[index], "the list");
  if (kind_ == Kind::schema) return in_schema(base_, names_[index]);
  Target target = base_;
  target.database = names_[index];
  return target;
}

std::string FleetTargets::label(std::size_t index, const Project& project) const {
  const Target target = at(index, project);
  const std::string schema = kind_ == Kind::schema ? names_[index] : schema_in(target);
  return relative_to(project.root(), describe(target)) + (schema.empty() ? "" : ", schema " + schema);
}

}  // namespace varve
