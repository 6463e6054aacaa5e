#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json_writer.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "commands/status.hpp"

namespace varve {
namespace {

constexpr std::array kStates{FileState::applied, FileState::pending,  FileState::stranded,
                             FileState::partial, FileState::reverted, FileState::unverifiable,
                             FileState::gated};

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<12} {}\n", label, text);
}

std::string lines(std::string_view label, const std::vector<std::string>& texts) {
  return join(texts, "", [label](const std::string& text) { return line(label, text); });
}

std::string describe(const FileStatus& file) {
  std::vector<std::string> missing;
  for (const FileEffect& effect : file.effects) {
    const std::string owner = effect.table.empty() ? "" : effect.table + ".";
    if (!effect.present) missing.push_back(fmt::format("{} {}{}", effect.kind, owner, effect.name));
  }
  std::string text = file.file;
  if ((file.state == FileState::reverted || file.state == FileState::partial) && !missing.empty()) {
    text += ": the database lacks " + join(missing, ", ");
  }
  return line(name_of(file.state), file.note.empty() ? text : fmt::format("{} ({})", text, file.note));
}

std::string describe(const Orphan& orphan) {
  std::string text = orphan.migration + " is in the ledger, but there is no such file";
  if (!orphan.renamed_to.empty()) text += "; it is now " + orphan.renamed_to;
  if (orphan.ambiguous) text += "; several could be it";
  return line("orphan", text);
}

std::string summary(const StatusResult& result) {
  std::vector<std::string> counts;
  for (const FileState state : kStates) {
    if (result.count(state) > 0) counts.push_back(fmt::format("{} {}", result.count(state), name_of(state)));
  }
  return fmt::format("{}; {}\n", counts.empty() ? "no migrations" : join(counts, ", "),
                     result.drift ? "the database has drifted" : "no drift");
}

template <class Test>
void write_effects(JsonWriter& json, std::string_view key, const FileStatus& file, Test wanted) {
  json.key(key).begin_array();
  for (const FileEffect& effect : file.effects) {
    if (!wanted(effect)) continue;
    json.begin_object().key("kind").string(effect.kind);
    if (!effect.table.empty()) json.key("table").string(effect.table);
    json.key("name").string(effect.name).end();
  }
  json.end();
}

void write_entry(JsonWriter& json, const FileStatus& file) {
  json.begin_object().key("file").string(file.file).key("logical").string(file.label);
  json.key("recorded").boolean(file.recorded).key("status").string(name_of(file.state));
  write_effects(json, "effects", file, [](const FileEffect&) { return true; });
  write_effects(json, "present", file, [](const FileEffect& effect) { return effect.present; });
  write_effects(json, "absent", file, [](const FileEffect& effect) { return !effect.present; });
  if (!file.note.empty()) json.key("note").string(file.note);
  json.end();
}

void write_orphans(JsonWriter& json, const std::vector<Orphan>& orphans) {
  json.key("orphans").begin_array();
  for (const Orphan& orphan : orphans) {
    json.begin_object().key("migration").string(orphan.migration);
    if (!orphan.renamed_to.empty()) json.key("renamedTo").string(orphan.renamed_to);
    json.end();
  }
  json.end();
}

void write_remap_plan(JsonWriter& json, const std::vector<Orphan>& orphans) {
  std::vector<std::string> ambiguous;
  std::vector<std::string> dropped;
  json.key("remapPlan").begin_object().key("remap").begin_array();
  for (const Orphan& orphan : orphans) {
    if (orphan.renamed_to.empty()) {
      (orphan.ambiguous ? ambiguous : dropped).push_back(orphan.migration);
    } else {
      json.begin_object().key("from").string(orphan.migration).key("to").string(orphan.renamed_to).end();
    }
  }
  json.end().key("ambiguous").strings(ambiguous).key("dropped").strings(dropped).end();
}

std::string way_out_of_drift(const StatusResult& result) {
  const auto was_renamed = [](const Orphan& orphan) { return !orphan.renamed_to.empty(); };
  const auto is_interrupted = [](const FileStatus& file) {
    return file.note.find("goes on from there") != std::string::npos;
  };
  if (std::ranges::any_of(result.files, is_interrupted))
    return "finish the interrupted run, as the report says";
  if (result.count(FileState::stranded) > 0 || std::ranges::any_of(result.orphans, was_renamed))
    return "`varve status --reconcile` repairs the ledger where the schema proves what happened";
  if (!result.orphans.empty() || !result.edited.empty()) {
    return "check out the files that the database ran; or take another branch's back with "
           "`varve migrate --rewind`, and accept a deliberate edit with `varve seal --accept FILE`";
  }
  if (result.count(FileState::partial) > 0)
    return "undo what is there of a partial file and migrate; or complete it by hand, and run `varve status "
           "--reconcile`";
  return "change the database back to what the report says; or, to keep the change, make it in a migration "
         "too (`varve new`), and record that with `varve status --reconcile`";
}

}  // namespace

Diagnostic failure_of(const StatusResult& result) {
  if (result.drift) {
    return {.code = "drift",
            .message = "the database is not what its ledger and the history say",
            .hint = way_out_of_drift(result)};
  }
  return {.code = "pending-migrations",
          .message = "the database has migrations to run",
          .hint = "run `varve migrate`"};
}

std::string_view name_of(FileState state) {
  constexpr std::array kNames{"applied",  "pending",      "stranded", "partial",
                              "reverted", "unverifiable", "gated"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::size_t StatusResult::count(FileState state) const {
  return static_cast<std::size_t>(std::ranges::count(files, state, &FileStatus::state));
}

std::string to_text(const StatusResult& result, bool every_file) {
  std::string text = lines("repaired", result.repairs);
  for (const FileStatus& file : result.files) {
    if (every_file || file.state != FileState::applied) text += describe(file);
  }
  for (const Orphan& orphan : result.orphans) text += describe(orphan);
  for (const std::string& file : result.edited)
    text += line("edited", file + " has changed since it was applied");
  return text + lines("differs", result.differences) + lines("extra", result.extras) +
         lines("not judged", result.unjudged) + summary(result);
}

std::string to_json(const StatusResult& result) {
  JsonWriter json;
  json.begin_object().key("supported").boolean(true).key("dialect").string(result.dialect);
  json.key("dir").string(result.folder).key("entries").begin_array();
  for (const FileStatus& file : result.files) write_entry(json, file);
  json.end();
  write_orphans(json, result.orphans);
  json.key("counts").begin_object();
  for (const FileState state : kStates) json.key(name_of(state)).count(result.count(state));
  json.end().key("recordedCount").count(result.recorded_count);
  write_remap_plan(json, result.orphans);
  json.key("drift").boolean(result.drift).key("edited").strings(result.edited);
  json.key("differences").strings(result.differences).key("extras").strings(result.extras);
  json.key("unjudged").strings(result.unjudged).key("repairs").strings(result.repairs);
  return printable_json(json.end().take());
}

}  // namespace varve
