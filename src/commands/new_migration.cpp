#include "commands/new_migration.hpp"

#include <fmt/core.h>

#include "apply/agenda.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/ordinals.hpp"
#include "project/file_template.hpp"
#include "project/history_store.hpp"

namespace varve {
namespace {

bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || is_digit(c); }

/// `BackfillSlugs`, `backfill_slugs` and `backfill slugs` all give `backfill-slugs`.
std::string kebab_case(std::string_view name) {
  std::string label;
  char previous = ' ';
  for (const char c : name) {
    const bool is_letter = is_capital(c) || is_lower_or_digit(c) || static_cast<unsigned char>(c) >= 0x80;
    const bool starts_word = previous == ' ' || (is_capital(c) && is_lower_or_digit(previous));
    if (is_letter && starts_word && !label.empty()) label += '-';
    if (is_letter) label += c;
    previous = is_letter ? c : ' ';
  }
  return lower(label);
}

const ApplicationFile& application_file(const History& history, const std::string& wanted) {
  const std::string name = file_called(history, wanted);
  if (const ApplicationFile* file = find_named(history.application, name)) return *file;
  throw Error({.code = "bad-option",
               .message = fmt::format("--before {}: that is archived, or a package's", name),
               .hint = "leave the flag out, and the file runs before all packages' files"});
}

}  // namespace

std::string new_migration(const Context& context, const std::string& name, const std::string& before) {
  const Project project(context);
  if (project.forbids_handwritten()) {
    throw Error({.code = "handwritten-forbidden",
                 .message = "varve.toml has handwritten = \"forbid\"",
                 .hint = "make the change in a model and run `varve generate`"});
  }
  const std::string label = kebab_case(name.ends_with(".sql") ? name.substr(0, name.rfind('.')) : name);
  if (label.empty()) {
    throw Error({.code = "bad-option",
                 .message = "a migration's name needs a letter or a digit",
                 .hint = "as in `varve new backfill-slugs`"});
  }
  const HistoryStore store(project, HistoryStore::Access::write);
  throw_if_any(store.problems());
  const History& history = store.history();
  const std::string path =
      join_path(project.migrations_folder(),
                before.empty() ? Numbering(history.application, history.archived).next(label)
                               : name_before(history.application, application_file(history, before), label));
  replace_file(path, file_template(label, project.dialect()));
  return relative_to(project.root(), path);
}

}  // namespace varve
