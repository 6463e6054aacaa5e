#include "lint/linter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apply/holdback.hpp"
#include "apply/source.hpp"
#include "author/hand_edits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"

namespace varve {
namespace {

/// By the line of each statement, what the comments above it accept.
using Allowances = std::multimap<std::uint32_t, HazardKind>;

Allowances allowances_in(Dialect dialect, const Migration& file) {
  Allowances allowances;
  for_each_statement(dialect, file, [&](const SourceStatement& statement) {
    for (const Directive& directive : statement.directives) {
      if (directive.kind != Directive::Kind::allow) continue;
      const std::string words = replace_all(directive.argument, ", ", ",");
      const std::size_t end = words.find_first_of(" \t");
      for (const std::string_view name : split(std::string_view(words).substr(0, end), ',')) {
        const std::optional<HazardKind> kind = parse_hazard_kind(name);
        if (!kind || end == std::string::npos) {
          throw Error({.code = "bad-allowance",
                       .message = kind ? "this allowance gives no reason"
                                       : fmt::format("there is no hazard `{}`", name),
                       .hint = fmt::format("write it as in `-- {} data-loss they are test accounts`", kAllow),
                       .location = Location{.file = file.name, .line = directive.line}});
        }
        allowances.emplace(statement.line,
                           *kind == HazardKind::needs_backfill ? HazardKind::may_fail : *kind);
      }
    }
  });
  return allowances;
}

std::uint32_t first_line_of(Dialect dialect, const Migration& file) {
  std::uint32_t first = 0;
  for_each_statement(dialect, file,
                     [&](const SourceStatement& statement) { first = first != 0 ? first : statement.line; });
  return first;
}

/// A header knows what the catalog cannot show, such as that a dropped column lives on in its twin.
void take_from_header(const Header& header, std::uint32_t line, const InUse& in_use, bool asks_engine,
                      std::vector<PlacedCaution>& cautions) {
  std::erase_if(cautions,
                [&](const PlacedCaution& each) { return !asks_engine || !is_blocking(each.hazard); });
  for (Hazard hazard : header.hazards) {
    const auto is_of = [&](const std::string& name) { return is_about(hazard, name); };
    if ((asks_engine && is_blocking(hazard)) ||
        (std::ranges::none_of(in_use.tables, is_of) && std::ranges::none_of(in_use.objects, is_of)))
      continue;
    cautions.push_back({with_hint(std::move(hazard)), line});
  }
}

}  // namespace

Linter::Linter(Rehearsal& rehearsal, Observer& observer)
    : rehearsal_(rehearsal), observer_(observer), schema_(rehearsal.db().introspect()) {
  take_into_use({});
}

void Linter::take_into_use(const Schema& old) {
  for (const auto& [name, table] : schema_.tables) {
    if (!old.tables.contains(name)) in_use_.tables.insert(name);
  }
  for (const Object& object : schema_.objects) {
    if (old.objects.empty() || find_named(old.objects, object.name) == nullptr)
      in_use_.objects.insert(object.name);
  }
}

void Linter::pass(const Migration& file) {
  rehearsal_.run(file);
  take_into_use(std::exchange(schema_, rehearsal_.db().introspect()));
}

std::vector<PlacedCaution> Linter::lint(const Migration& file) {
  const Dialect dialect = rehearsal_.dialect();
  const Allowances allowances = allowances_in(dialect, file);
  const InUse before = in_use_;
  std::vector<PlacedCaution> cautions = watch_file(rehearsal_, file, schema_, in_use_, observer_);

  const Header header = read_header(file);
  const bool is_generated =
      header.author == Author::varve && header.role == Header::Role::changes && !is_edited(dialect, file);
  if (is_generated)
    take_from_header(header, first_line_of(dialect, file), before,
                     !capabilities_of(dialect).locks_whole_database, cautions);
  const bool is_after_deploy = is_for_after_deploy(dialect, file);
  std::erase_if(cautions, [&](const PlacedCaution& each) {
    const auto allows_it = [&](const auto& entry) {
      return entry.second == each.hazard.kind && (is_generated || entry.first == each.line);
    };
    return std::ranges::any_of(allowances, allows_it) ||
           (is_after_deploy && each.hazard.kind == HazardKind::breaks_clients);
  });
  return cautions;
}

}  // namespace varve
