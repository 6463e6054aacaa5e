#include "history/history.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "history/ordinals.hpp"

namespace varve {
namespace {

template <class File>
auto place_of(const std::vector<File>& files, std::string_view name) {
  return std::ranges::lower_bound(files, name, {},
                                  [](const File& file) -> std::string_view { return file.name; });
}

template <class File>
void insert(std::vector<File>& files, Migration migration) {
  const auto place = place_of(files, migration.name);
  files.insert(place, File{std::move(migration)});
}

template <class File>
const Migration* find_file(const std::vector<File>& files, std::string_view name) {
  const auto place = place_of(files, name);
  return place != files.end() && place->name == name ? &*place : nullptr;
}

}  // namespace

std::string PackageFile::package() const {
  const std::string_view label = label_of(name);
  const std::size_t end = label.find("__");
  return end == std::string_view::npos ? "a package" : replace_all(label.substr(0, end), "+", "/");
}

void History::add(Migration migration) {
  if (in_band(migration.name)) {
    insert(packages, std::move(migration));
  } else {
    insert(application, std::move(migration));
  }
}

std::vector<Migration> History::in_order() const {
  std::vector<Migration> files(application.begin(), application.end());
  const auto middle = files.insert(files.end(), packages.begin(), packages.end());
  std::ranges::inplace_merge(files, middle, {}, &Migration::name);
  return files;
}

const Migration* History::find(std::string_view name) const {
  if (in_band(name)) return find_file(packages, name);
  const Migration* current = find_file(application, name);
  return current != nullptr ? current : find_file(archived, name);
}

bool in_band(std::string_view name) {
  return ordinal_of(name).size() == kOrdinalWidth && name.front() == '9' &&
         name.substr(kOrdinalWidth).starts_with('-');
}

std::string_view label_of(std::string_view name) {
  if (name.ends_with(".sql")) name.remove_suffix(4);
  const std::string_view rest = name.substr(ordinal_of(name).size());
  return rest.size() < name.size() && rest.starts_with('-') ? rest.substr(1) : name;
}

bool History::accepts_edit(const std::string& name, const std::string& checksum) const {
  return edits.contains({name, checksum}) || edits.contains({name, std::string(kUnsealed)});
}

bool History::was_replaced(std::string_view name) const {
  return std::ranges::any_of(regenerations,
                             [name](const Regeneration& each) { return contains(each.replaced, name); });
}

}  // namespace varve
