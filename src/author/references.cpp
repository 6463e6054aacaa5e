#include "author/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

bool turns_keys_off(const SettingChange& setting) {
  return (setting.name == "foreign_key_checks" || setting.name == "foreign_keys") &&
         (setting.value == "0" || setting.value == "off");
}

class ReferenceScanner {
 public:
  ReferenceScanner(Dialect dialect, const std::vector<std::string>& tables) : dialect_(dialect) {
    for (const std::string& table : tables) existing_.insert(lower(table));
  }

  void read(const Migration& file) {
    // varve's own files refer ahead only where keys form a cycle, and only on SQLite.
    const bool is_judged = read_header(file).author != Author::varve || in_band(file.name);
    bool keys_off = false;
    for_each_statement(dialect_, file, [&](const SourceStatement& statement) {
      const Effects effects = effects_of(dialect_, statement.sql);
      keys_off = keys_off || std::ranges::any_of(effects.settings, turns_keys_off);
      const bool needs_its_table =
          !effects.table.empty() && !effects.if_exists &&
          std::ranges::none_of(effects.changes, [](const Effect& effect) {
            return effect.kind == Effect::Kind::table && effect.verb != Effect::Verb::alter;
          });
      if (is_judged && needs_its_table) need(file, statement.line, effects.table, false);
      for (const Effect& effect : effects.changes) follow(file, effect);
      for (const std::string& table : effects.references) {
        if (is_judged) need(file, statement.line, table, !capabilities_of(dialect_).checks_references);
      }
    });
    // A dump has its tables in any order, which every engine takes while key checks are off.
    if (!keys_off) return;
    std::erase_if(early_,
                  [&](const EarlyReference& each) { return each.file == &file && each.creator == &file; });
  }

  std::vector<EarlyReference> take() { return std::move(early_); }

 private:
  void need(const Migration& file, std::uint32_t line, const std::string& table, bool goes_unnoticed) {
    if (!existing_.contains(lower(table)))
      early_.push_back({.file = &file, .line = line, .table = table, .certain = goes_unnoticed});
  }

  void follow(const Migration& file, const Effect& effect) {
    if (effect.kind != Effect::Kind::table || effect.verb == Effect::Verb::alter) return;
    if (effect.verb != Effect::Verb::create) existing_.erase(lower(effect.name));
    if (effect.verb == Effect::Verb::drop) return;
    const std::string& name = effect.verb == Effect::Verb::rename ? effect.new_name : effect.name;
    existing_.insert(lower(name));
    for (EarlyReference& reference : early_) {
      if (reference.creator != nullptr || !equal_ignoring_case(reference.table, name)) continue;
      reference.creator = &file;
      reference.certain = true;
    }
  }

  Dialect dialect_;
  std::set<std::string> existing_;
  std::vector<EarlyReference> early_;
};

std::string owner_in_words(const Migration& file) {
  return in_band(file.name) ? "the package " + PackageFile{file}.package() : "the application";
}

}  // namespace

std::vector<EarlyReference> early_references(Dialect dialect, std::span<const Migration> files,
                                             const std::vector<std::string>& tables) {
  ReferenceScanner scanner(dialect, tables);
  for (const Migration& file : files) scanner.read(file);
  return scanner.take();
}

Diagnostic describe(const EarlyReference& reference) {
  const Migration* creator = reference.creator;
  const std::string when = creator == nullptr ? "no migration creates"
                                              : fmt::format("{} creates only later, in {}",
                                                            owner_in_words(*creator), creator->name);
  const bool is_packages = creator != nullptr && in_band(creator->name);
  return {.code = "reference-order",
          .message = fmt::format("{} needs the table {}, which {}", owner_in_words(*reference.file),
                                 reference.table, when),
          .hint = is_packages ? "packages run last, in the order of their names, so only one that sorts "
                                "later can use another's tables"
                              : "SQLite lets this pass, but the servers do not: create the table first",
          .location = Location{.file = reference.file->name, .line = reference.line}};
}

}  // namespace varve
