#include "author/consent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {
namespace {

bool is_granted(const Hazard& hazard, Observer& observer) {
  const std::optional<std::string> answer = observer.ask(
      fmt::format("{} on {}: {}. Go ahead? [y/N]", name_of(hazard.kind), hazard.subject, hazard.reason));
  return answer && is_yes(*answer);
}

/// What is added beside a drop may be the same thing under a new name. Only its author knows.
std::vector<std::string> possible_new_names(const Change& drop, const Changes& changes) {
  std::vector<std::string> names;
  for (const Change& change : changes) {
    const auto* column = std::get_if<AddColumn>(&change);
    if (std::holds_alternative<DropColumn>(drop) && column != nullptr && column->table == table_of(drop) &&
        !column->column.invisible && column->column.name != std::get<DropColumn>(drop).column.name) {
      names.push_back(column->column.name);
    }
    if (std::holds_alternative<DropTable>(drop) && std::holds_alternative<CreateTable>(change))
      names.push_back(table_of(change));
  }
  return names;
}

/// How each source takes a hint.
struct Advice {
  std::string_view rename;  ///< `{}` is the old name.
  std::string_view keep;
  std::string_view backfill;
};

constexpr Advice kModelAdvice{"`renamedFrom: '{}'`", "retires the model and keeps the table",
                              "give the attribute a `default`, or `backfill: 'SQL expression'`; "};
constexpr Advice kSqlAdvice{"the comment `-- varve:renamed-from {}`", "leaves the table as it is",
                            "give the column a DEFAULT, or the comment `-- varve:backfill EXPRESSION`; "};

/// The way round a hazard that loses nothing, if there is one.
std::string alternative(const Change& change, const Changes& changes, const Advice& advice) {
  const std::string successors = join(possible_new_names(change, changes), " or ");
  const auto rename = [&](const std::string& owner, const std::string& old) {
    if (successors.empty()) return std::string();
    return fmt::format("if it became {}, give that {} or pass `--rename {}{}=NEW`; ", successors,
                       fmt::format(fmt::runtime(advice.rename), old), owner, old);
  };
  if (const auto* drop = std::get_if<DropColumn>(&change))
    return rename(drop->table + ".", drop->column.name);
  if (std::holds_alternative<DropTable>(change)) {
    return rename("", table_of(change)) + fmt::format("`--keep {}` {}; ", table_of(change), advice.keep);
  }
  if (std::holds_alternative<AddColumn>(change)) return std::string(advice.backfill);
  const auto* alter = std::get_if<AlterColumn>(&change);
  const bool loses_values = &advice == &kModelAdvice && alter != nullptr &&
                            !alter->before.type.values.empty() && !alter->after.type.values.empty();
  return loses_values ? "`renamedValues: { old: 'new' }` moves the rows of a removed value; " : "";
}

Diagnostic refusal(const Hazard& hazard, const Change& change, const Changes& changes, const Origins& origins,
                   const Advice& advice) {
  const std::string& table = table_of(change);
  Diagnostic refusal = hazard.kind == HazardKind::data_loss ? Diagnostic{.code = "data-loss"}
                                                            : Diagnostic{.code = "needs-backfill"};
  refusal.message = fmt::format("{}: {}", hazard.subject, hazard.reason);
  refusal.hint = alternative(change, changes, advice) +
                 fmt::format("to go ahead, pass `--allow {}:{}` or `--force`", refusal.code, hazard.subject);
  refusal.location =
      declared_at(origins, table, hazard.subject.substr(std::min(table.size() + 1, hazard.subject.size())));
  return refusal;
}

}  // namespace

bool is_allowed(const Hazard& hazard, const GenerateOptions& options) {
  const std::string full = fmt::format("{}:{}", name_of(hazard.kind), hazard.subject);
  return options.force || std::ranges::any_of(options.allow, [&](const std::string& allowed) {
           return full == allowed || full.starts_with(allowed + ":") || full.starts_with(allowed + ".");
         });
}

void check_allowances(const GenerateOptions& options) {
  for (const std::string& allowed : options.allow) {
    if (parse_hazard_kind(allowed.substr(0, allowed.find(':')))) continue;
    throw Error(
        {.code = "bad-option",
         .message = fmt::format("--allow {}: there is no such hazard", allowed),
         .hint = "allow `data-loss` or `needs-backfill`, or just one place, as in `data-loss:users.name`"});
  }
}

void obtain_consent(const Changes& changes, const GenerateOptions& options, const Request& request,
                    const Origins& sql_origins, Observer& observer) {
  std::vector<Diagnostic> refusals;
  std::vector<Hazard> settled = request.granted;
  for (const Change& change : changes) {
    const std::string& table = table_of(change);
    const bool in_sql = !sql_origins.empty() && !request.origins.contains(table) &&
                        !request.intent.before.tables.contains(table);
    for (const Hazard& hazard : hazards_on(request.intent.dialect, change)) {
      if (!needs_consent(hazard.kind) || is_allowed(hazard, options) || contains(settled, hazard)) continue;
      settled.push_back(hazard);
      // After one no there is nothing left to ask for.
      if (!refusals.empty() || !is_granted(hazard, observer))
        refusals.push_back(in_sql ? refusal(hazard, change, changes, sql_origins, kSqlAdvice)
                                  : refusal(hazard, change, changes, request.origins, kModelAdvice));
    }
  }
  throw_if_any(std::move(refusals));
}

}  // namespace varve
