#include "project/last_generated.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace varve {
namespace {

Trust trust_by_files(const HistoryStore& store) {
  return store.files_are_as_recorded() ? Trust::full : Trust::files_changed;
}

/// Where storage/ is not committed, the snapshot is often older than the record, or of another branch. It
/// can only be newer if the tool that wrote it wrote migrations too, so it is not read otherwise.
LastGenerated with_record(const HistoryStore& store, const ModelPlan& models, RecordedSchema recorded) {
  const Trust trust = trust_by_files(store);
  const bool files_moved_on = trust != Trust::full || store.has_newer_files();
  const std::optional<FileText> snapshot = files_moved_on ? store.snapshot() : std::nullopt;
  if (!snapshot || author_of_snapshot(*snapshot) == SnapshotAuthor::varve)
    return {LastGenerated::Source::record, trust, std::move(recorded)};
  return {LastGenerated::Source::snapshot, Trust::snapshot_changed,
          models.import_snapshot(*snapshot, SnapshotAuthor::other, {.recorded = &recorded.schema})};
}

LastGenerated without_record(const HistoryStore& store, const ModelPlan& models) {
  const std::string& hash = store.state().snapshot_hash;
  std::optional<FileText> snapshot = store.snapshot();
  // A snapshot says nothing of a history that has yet to be written.
  if (hash.empty() && (!snapshot || store.history().application.empty())) return {};
  // Unless the models have changed, they give the lost snapshot back.
  const std::string remade = snapshot ? "" : models.snapshot();
  if (!snapshot && sha256(remade) != hash) return {.trust = Trust::snapshot_lost};
  if (!snapshot) snapshot = FileText{store.snapshot_record().name, remade};

  const bool is_ours = sha256(trim(snapshot->text)) == hash;
  const Trust if_foreign = hash.empty() ? Trust::none : Trust::snapshot_changed;
  const HistoryStore::Record& state = store.state_record();
  const SnapshotSupplement supplement{.state = {state.name, state.text ? std::string_view(*state.text) : ""}};
  return {
      LastGenerated::Source::snapshot, is_ours ? trust_by_files(store) : if_foreign,
      models.import_snapshot(*snapshot, is_ours ? SnapshotAuthor::varve : SnapshotAuthor::other, supplement)};
}

}  // namespace

LastGenerated last_generated(const HistoryStore& store, const ModelPlan& models) {
  std::optional<RecordedSchema> recorded = store.recorded_schema();
  return recorded ? with_record(store, models, std::move(*recorded)) : without_record(store, models);
}

LastGenerated last_generated(const HistoryStore& store, Dialect dialect) {
  LastGenerated last = last_generated(store, ModelPlan(dialect));
  if (last.trust != Trust::snapshot_lost) return last;
  throw Error({.code = "snapshot-missing",
               .message = fmt::format("{} is in version 1, which needs {}", store.state_record().name,
                                      store.snapshot_record().name),
               .hint = "run `varve generate` first, which upgrades it"});
}

}  // namespace varve
