#include "commands/up_to_date_cache.hpp"

#include <span>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "project/model_files.hpp"
#include "source/typescript/module_loader.hpp"

namespace varve {
namespace {

// An entry's fields are separated by NUL: the fingerprint, this word or nothing, and then the path of each
// import that the models looked for, whether it exists or not.
constexpr std::string_view kHadWarnings = "warnings";
constexpr std::size_t kFieldsBeforeImports = 2;

}  // namespace

UpToDateCache::UpToDateCache(const Project& project, const HistoryStore& store)
    : project_(project), store_(store), model_files_(project.model_files()) {}

bool UpToDateCache::is_current() const {
  const std::string entry = project_.cache().load(key()).value_or("");
  const std::vector<std::string_view> fields = split(entry, '\0');
  if (fields.size() < kFieldsBeforeImports) return false;

  Digests sources;
  for (const std::string& file : model_files_) sources.try_emplace(file);
  for (const std::string_view path : std::span(fields).subspan(kFieldsBeforeImports))
    sources.emplace(path, "");
  try {
    const ReadSource read = source_reader(project_.root());
    for (auto& [path, digest] : sources) digest = models::digest_of(read(path));
  } catch (const Error&) {
    return false;  // Reading the models reports the error, if they still need that file.
  }
  if (fingerprint(sources) != fields[0]) return false;

  if (fields[1] == kHadWarnings) {
    for (const Diagnostic& warning : project_.read_models().warnings) project_.observer().warn(warning);
  }
  return true;
}

void UpToDateCache::remember(const Models& models) const {
  std::string entry = fingerprint(models.sources) + '\0';
  if (!models.warnings.empty()) entry += kHadWarnings;
  Digests imports = models.sources;
  for (const std::string& file : model_files_) imports.erase(file);
  for (const auto& [path, digest] : imports) entry += '\0' + path;
  project_.cache().store(key(), std::move(entry));
}

Cache::Key UpToDateCache::key() const {
  return {"up to date",
          project_.root(),
          project_.migrations_folder(),
          std::string(name_of(project_.dialect())),
          project_.profile(),
          join(model_files_, "\n")};
}

std::string UpToDateCache::fingerprint(const Digests& sources) const {
  Sha256 hash;
  for (const auto& [path, digest] : sources) hash.add_field(path).add_field(digest);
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
