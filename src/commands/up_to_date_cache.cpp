#include "commands/up_to_date_cache.hpp"

#include "base/hash.hpp"

namespace varve {
namespace {

constexpr std::string_view kHadWarnings = "warnings";

}  // namespace

UpToDateCache::UpToDateCache(const Project& project, const HistoryStore& store)
    : project_(project),
      store_(store),
      entry_(project, {"up to date", project.migrations_folder(), project.profile()}, project.model_files()) {
}

bool UpToDateCache::is_current() const {
  const std::optional<std::string> entry = entry_.load();
  if (!entry || !entry->starts_with(fingerprint())) return false;
  if (entry->ends_with(kHadWarnings)) {
    for (const Diagnostic& warning : project_.read_models().warnings) project_.observer().warn(warning);
  }
  return true;
}

void UpToDateCache::remember(const Models& models) const {
  entry_.store(models.sources, fingerprint().append(models.warnings.empty() ? "" : kHadWarnings));
}

std::string UpToDateCache::fingerprint() const {
  Sha256 hash;
  hash.add_field(project_.schema_digest()).add_field(store_.snapshot_checksum());
  for (const auto* record : {&store_.state_record(), &store_.checksum_record()}) {
    hash.add_field(record->text ? std::string_view(*record->text) : "");
  }
  // The files that varve.sum lists have been checked against it, so only an unlisted one can change the
  // count.
  const History& history = store_.history();
  return hash
      .add(std::to_string(history.application.size() + history.packages.size() + history.archived.size()))
      .finish();
}

}  // namespace varve
