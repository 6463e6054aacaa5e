#include "author/short_replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "author/dependants.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"

namespace varve {
namespace {

// Where the cache has an image of the whole database, loading a table is about this much quicker than making
// it.
constexpr std::size_t kImageAdvantage = 8;

std::vector<std::string> names_taken_in(Connection& db) {
  std::vector<std::string> names = db.taken_names();
  for (std::string& name : names) name = lower(name);
  std::ranges::sort(names);
  return names;
}

/// Of two sorted lists, in which a name stands once for each thing that has it.
std::vector<std::string> all_but(const std::vector<std::string>& names,
                                 const std::vector<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(names, others, std::back_inserter(rest));
  return rest;
}

bool all_add(std::span<const FileReach> files) {
  return std::ranges::all_of(files, [](const FileReach& file) { return file.kind == FileReach::Kind::adds; });
}

}  // namespace

ShortReplay::ShortReplay(const Project& project, Rehearsal& rehearsal, std::vector<Migration> history)
    : project_(project), rehearsal_(rehearsal), history_(std::move(history)) {
  const std::optional<std::string> entry = project.cache().load(key());
  if (!entry) return;
  try {
    const JsonDocument document(*entry, "");
    const std::vector<Json> files = document.root()["files"].items();
    if (files.size() > history_.size() ||
        document.root()["history"].string() != digest_of(std::span(history_).first(files.size())))
      return;
    names_ = document.root()["names"].strings();
    for (const Json& file : files) {
      const std::vector<Json> fields = file.items();
      reaches_.push_back(
          {static_cast<FileReach::Kind>(fields[0].integer()), fields[1].strings(), fields[2].strings()});
    }
  } catch (const Error&) {
    reaches_.clear();  // A name need not be valid UTF-8.
  }
}

bool ShortReplay::start(std::set<std::string> tables) {
  if (reaches_.empty()) return false;
  const std::span<const Migration> newer = std::span(history_).subspan(reaches_.size());
  const std::size_t known = reaches_.size();
  add_reaches(rehearsal_.dialect(), newer, reaches_);
  if (!all_add(std::span(reaches_).subspan(known))) return false;
  for (const FileReach& file : std::span(reaches_).subspan(known)) {
    tables.insert(file.tables.begin(), file.tables.end());
    tables.insert(file.others.begin(), file.others.end());
  }
  std::vector<Migration> excerpt;
  for (const std::size_t at : excerpt_for(tables, std::span(reaches_).first(known)))
    excerpt.push_back(history_[at]);
  const bool has_image = !capabilities_of(rehearsal_.dialect()).has_server;
  if ((excerpt.size() + newer.size()) * (has_image ? kImageAdvantage : 1) >= history_.size()) return false;

  is_excerpt_ = true;
  project_.observer().detail(fmt::format("replaying {} of {}, since the others have no bearing",
                                         excerpt.size() + newer.size(),
                                         counted(history_.size(), "migration")));
  rehearsal_.start_excerpt(std::move(excerpt), history_);
  excerpt_names_ = names_taken_in(rehearsal_.db());
  rehearsal_.run(newer);
  // A view or a trigger may name a table that a later file creates. Without that, nothing shows what would
  // break it.
  const auto is_known = [](const FileReach& file) { return file.kind != FileReach::Kind::unknown; };
  return std::ranges::all_of(reaches_, is_known) ||
         broken_objects(rehearsal_.db(), rehearsal_.db().introspect()).empty();
}

void ShortReplay::conclude(std::span<const Migration> drafts) {
  const std::size_t first_draft = history_.size();
  history_.insert(history_.end(), drafts.begin(), drafts.end());
  add_reaches(rehearsal_.dialect(), std::span(history_).subspan(reaches_.size()), reaches_);
  const std::vector<std::string> hidden =
      is_excerpt_ ? all_but(names_, excerpt_names_) : std::vector<std::string>();
  const std::vector<std::string> present = names_taken_in(rehearsal_.db());
  const auto is_hidden = [&hidden](const std::string& name) {
    return std::ranges::binary_search(hidden, name);
  };
  holds_ = !is_excerpt_ || (all_add(std::span(reaches_).subspan(first_draft)) &&
                            std::ranges::none_of(all_but(present, excerpt_names_), is_hidden));
  names_.clear();
  std::ranges::merge(hidden, present, std::back_inserter(names_));
}

void ShortReplay::remember() const {
  if (!holds_) return;
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("history").string(digest_of(history_)).key("names").strings(names_);
  json.key("files").begin_array();
  for (const FileReach& file : reaches_)
    json.begin_array().integer(static_cast<int>(file.kind)).strings(file.tables).strings(file.others).end();
  project_.cache().store(key(), json.end().end().take());
}

Cache::Key ShortReplay::key() const {
  return {"reach of files", project_.migrations_folder(), rehearsal_.db().engine(), project_.profile()};
}

}  // namespace varve
