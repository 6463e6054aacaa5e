#include "project/history_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/conflict.hpp"
#include "history/ordinals.hpp"
#include "io/files.hpp"
#include "project/file_template.hpp"
#include "project/history_folder.hpp"
#include "project/history_problems.hpp"

namespace varve {
namespace {

std::vector<Migration> read_folder(const Project& project, const std::string& folder) {
  const std::string shown_folder = relative_to(project.root(), folder);
  std::vector<Migration> files;
  for (FolderEntry& entry : list_folder(folder)) {
    warn_if_ignored(entry, shown_folder, project.observer());
    if (entry.is_folder || !entry.name.ends_with(".sql") || entry.name.starts_with('.')) continue;
    std::string path = join_path(folder, entry.name);
    std::string checksum = checksum_of(path);
    files.push_back(
        {.name = std::move(entry.name), .path = std::move(path), .checksum = std::move(checksum)});
  }
  return files;
}

bool is_conflicted(const HistoryStore::Record& record) { return record.text && has_conflict(*record.text); }

Diagnostic conflict_in(const HistoryStore::Record& record) {
  return {.code = "merge-conflict",
          .message = "a merge left this file in conflict",
          .hint = "run `varve resolve`, which rebuilds it and keeps every migration",
          .location = Location{.file = record.name}};
}

std::string last_numbered(const std::vector<ApplicationFile>& files) {
  const auto last = std::ranges::find_if(files.rbegin(), files.rend(), [](const ApplicationFile& file) {
    return !ordinal_of(file.name).empty();
  });
  return last == files.rend() ? "" : last->name;
}

}  // namespace

bool HistoryStore::Record::holds(std::string_view wanted) const {
  return text && trim(*text) == trim(wanted);
}

HistoryStore::HistoryStore(const Project& project, Access access)
    : project_(project),
      lock_(project.root(), access == Access::write ? FolderLock::Mode::exclusive : FolderLock::Mode::shared),
      journal_(project.root(), join_path(project.migrations_folder(), ".varve-drafts")),
      state_{.dialect = project.dialect()} {
  if (access == Access::write) {
    journal_.recover();
  } else if (journal_.interrupted()) {
    throw Error({.code = "unfinished-write",
                 .message = "a run of varve was interrupted while it wrote to the history",
                 .hint = "run `varve generate`, which completes it"});
  }
  const std::string& folder = project.migrations_folder();
  for (Migration& file : read_folder(project, folder)) history_.add(std::move(file));
  for (Migration& file : read_folder(project, join_path(folder, kArchiveFolder)))
    history_.archived.push_back({std::move(file)});
  checksums_ = read_record(join_path(folder, kChecksumFile));
  state_record_ = read_record(join_path(folder, kStateFile));
  if (state_record_.text && !is_conflicted(state_record_))
    state_ = parse_state(*state_record_.text, state_record_.name);
  history_.regenerations = state_.regenerations;
  if (checksums_.text) history_.edits = parse_edits(*checksums_.text);
}

HistoryStore::Record HistoryStore::read_record(std::string path) const {
  std::string name = relative_to(project_.root(), path);
  std::optional<std::string> text = read_text(path);
  return {std::move(path), std::move(name), std::move(text)};
}

const HistoryStore::Record& HistoryStore::snapshot_record() const {
  if (!snapshot_) snapshot_ = read_record(project_.snapshot_file());
  return *snapshot_;
}

std::string HistoryStore::snapshot_checksum() const {
  if (snapshot_) return snapshot_->text ? sha256(*snapshot_->text) : "";
  return is_file(project_.snapshot_file()) ? checksum_of(project_.snapshot_file()) : "";
}

const Checksums& HistoryStore::listed() const {
  if (is_conflicted(checksums_)) throw Error(conflict_in(checksums_));
  if (!listed_) listed_ = checksums_.text ? parse_checksums(*checksums_.text, checksums_.name) : Checksums();
  return *listed_;
}

std::vector<Diagnostic> HistoryStore::problems() const {
  for (const Record* record : {&checksums_, &state_record_}) {
    if (is_conflicted(*record)) return {conflict_in(*record)};
  }
  if (state_.dialect != project_.dialect()) {
    return {{.code = "other-dialect",
             .message = fmt::format("this history is for {}, not {}", name_of(state_.dialect),
                                    name_of(project_.dialect())),
             .hint = "give each dialect a migrations folder of its own",
             .location = Location{.file = state_record_.name}}};
  }
  return history_problems(project_, history_, listed());
}

std::optional<RecordedSchema> HistoryStore::recorded_schema() const {
  if (is_conflicted(state_record_)) throw Error(conflict_in(state_record_));
  return state_record_.text ? parse_recorded_schema(*state_record_.text, state_record_.name) : std::nullopt;
}

std::optional<FileText> HistoryStore::snapshot() const {
  const Record& record = snapshot_record();
  if (!record.text) return std::nullopt;
  if (is_conflicted(record)) throw Error(conflict_in(record));
  return FileText{record.name, *record.text};
}

bool HistoryStore::has_newer_files() const { return last_numbered(history_.application) > state_.last_file; }

bool HistoryStore::files_are_as_recorded() const {
  return hash_files(history_.application, state_.last_file) == state_.files_hash;
}

void HistoryStore::withdraw(std::size_t count) {
  std::vector<ApplicationFile>& files = history_.application;
  withdrawn_.assign(files.end() - static_cast<std::ptrdiff_t>(count), files.end());
  files.resize(files.size() - count);
}

std::vector<std::string> HistoryStore::commit(HistoryUpdate update) {
  require_listable_names(project_, history_, update.added);
  const std::string& folder = project_.migrations_folder();
  history_.edits.merge(update.edits);
  for (const ApplicationFile& file : withdrawn_) {
    if (find_named(update.added, file.name) == nullptr) journal_.remove(file.path);
  }
  for (ApplicationFile& file : update.archived) {
    journal_.move(file.path, join_path(join_path(folder, kArchiveFolder), file.name));
    std::erase_if(history_.application, [&](const ApplicationFile& each) { return each.name == file.name; });
    history_.archived.push_back(std::move(file));
  }
  for (Migration& file : update.added) {
    std::optional<std::string> bytes = file.text ? std::exchange(file.text, {}) : read_bytes(file.path);
    if (!bytes) fail_with_errno("read", file.path);
    journal_.write(join_path(folder, file.name), std::move(*bytes));
    history_.add(std::move(file));
  }

  std::vector<std::string> rewritten;
  const auto rewrite = [&](const Record& record, std::string text) {
    if (record.holds(text)) return;
    journal_.write(record.path, std::move(text));
    rewritten.push_back(record.name);
  };
  rewrite(checksums_, to_text(checksums_to_list(history_, project_.dialect()), history_.edits));
  if (update.snapshot) rewrite(snapshot_record(), std::move(*update.snapshot));
  if (update.schema || !update.archived.empty()) {
    State& state = update.state;
    if (update.covers_files) {
      state.last_file = last_numbered(history_.application);
      state.files_hash = hash_files(history_.application, state.last_file);
    }
    rewrite(state_record_, to_text(state, std::move(update.schema).value_or("")));
  }
  journal_.commit();
  return rewritten;
}

Migration draft_migration(std::string name, std::string text) {
  std::string checksum = sha256(decode_text(text));
  return {.name = std::move(name), .checksum = std::move(checksum), .text = std::move(text)};
}

InspectedHistory inspect_history(const Project& project) {
  const HistoryStore store(project, HistoryStore::Access::read);
  InspectedHistory inspected{store.history(), store.problems()};
  if (!inspected.problems.empty()) return inspected;
  const Checksums& listed = store.listed();
  History& history = inspected.history;
  for (Migration& file : history.application) file.listed = listed.contains(file.name);
  for (Migration& file : history.packages) file.listed = listed.contains(file.name);
  for (Migration& file : history.archived)
    file.listed = listed.contains(std::string(kArchiveFolder) + file.name);
  return inspected;
}

History read_history(const Project& project) {
  InspectedHistory inspected = inspect_history(project);
  throw_if_any(std::move(inspected.problems));
  return std::move(inspected.history);
}

}  // namespace varve
