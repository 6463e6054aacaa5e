#include "project/source_cache.hpp"

#include <span>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "project/model_files.hpp"
#include "source/typescript/module_loader.hpp"

namespace varve {
namespace {

// An entry starts with fields that NUL separates: the hash of all sources, and the path of each import.
constexpr std::string_view kBeforeValue{"\0\0", 2};

}  // namespace

SourceCache::SourceCache(const Project& project, Cache::Key key, std::vector<std::string> model_files)
    : project_(project), key_(std::move(key)), model_files_(std::move(model_files)) {
  key_.insert(key_.end(),
              {project.root(), std::string(name_of(project.dialect())), join(model_files_, "\n")});
}

std::optional<std::string> SourceCache::load() const {
  const std::optional<std::string> entry = project_.cache().load(key_);
  if (!entry) return std::nullopt;
  const std::size_t end = entry->find(kBeforeValue);
  const std::vector<std::string_view> fields = split(std::string_view(*entry).substr(0, end), '\0');
  const ReadSource read = source_reader(project_.root());
  Sha256 hash;
  try {
    for (const std::string& file : model_files_) hash.add_field(models::digest_of(read(file)));
    for (const std::string_view path : std::span(fields).subspan(1))
      hash.add_field(models::digest_of(read(std::string(path))));
  } catch (const Error&) {
    return std::nullopt;  // Reading the models reports the error, if they still need that file.
  }
  if (hash.finish() != fields.front()) return std::nullopt;
  return entry->substr(end + kBeforeValue.size());
}

void SourceCache::store(Digests sources, std::string_view value) const {
  Sha256 hash;
  for (const std::string& file : model_files_) hash.add_field(sources[file]);
  for (const std::string& file : model_files_) sources.erase(file);
  std::string imports;
  for (const auto& [path, digest] : sources) {
    hash.add_field(digest);
    imports += '\0' + path;
  }
  project_.cache().store(key_, hash.finish().append(imports).append(kBeforeValue).append(value));
}

}  // namespace varve
