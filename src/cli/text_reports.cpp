#include "cli/text_reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "schema/hazard.hpp"

namespace varve::cli {
namespace {

constexpr std::string_view kDeclined = "nothing was changed\n";

std::string lines(std::string_view prefix, const std::vector<std::string>& items) {
  return join(items, "", [prefix](const std::string& item) { return fmt::format("{}{}\n", prefix, item); });
}

std::string section(std::string_view heading, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("{}:\n{}", heading, lines("  ", items));
}

/// "wrote", or "would write".
std::string verb(const TextOptions& options, std::string_view past, std::string_view present) {
  return options.done ? std::string(past) : fmt::format("would {}", present);
}

std::string summary(const TextOptions& options, std::string_view text) {
  return (options.done ? options.style.green(text) : std::string(text)) + "\n";
}

std::string describe(const Risk& risk, const Style& style) {
  const std::optional<HazardKind> kind = parse_hazard_kind(risk.hazard);
  const std::string label = "! " + risk.hazard;
  return fmt::format("  {} {}: {}\n", kind && needs_consent(*kind) ? style.red(label) : style.yellow(label),
                     risk.subject, risk.reason);
}

std::string plan(const std::vector<PlannedFile>& files, const TextOptions& options) {
  std::string text;
  for (const PlannedFile& file : files) {
    if (!file.name.empty())
      text += options.style.bold(file.name) + (file.after_deploy ? " (after the deploy)\n" : "\n");
    text += lines("  ", file.changes);
    for (const Risk& risk : file.risks) text += describe(risk, options.style);
    if (!options.done && !file.sql.empty()) text += fmt::format("\n{}\n\n", trim(file.sql));
  }
  return text;
}

std::string describe(const MigratedFile& file, const TextOptions& options) {
  switch (file.outcome) {
    case MigratedFile::Outcome::applied:
      if (!options.done) return fmt::format("would apply {}\n", file.name);
      return fmt::format("applied {} {}\n", file.name,
                         options.style.faint(fmt::format("({} ms)", file.duration.count())));
    case MigratedFile::Outcome::recorded:
      return fmt::format("{} {} without running it: {}\n", verb(options, "recorded", "record"), file.name,
                         file.reason);
    case MigratedFile::Outcome::gated:
      break;
  }
  return file.waits_for_deploy
             ? fmt::format("{} {}: {}\n", verb(options, "held back", "hold back"), file.name, file.reason)
             : "";
}

std::size_t count(const MigrateResult& result, MigratedFile::Outcome outcome) {
  return static_cast<std::size_t>(std::ranges::count(result.files, outcome, &MigratedFile::outcome));
}

}  // namespace

std::string describe(const InitResult& result, const TextOptions& options) {
  return lines("wrote ", result.written) + lines("kept ", result.kept) +
         summary(options, "next: `varve generate`, then `varve migrate`");
}

std::string describe(const GenerateResult& result, const TextOptions& options) {
  std::string text = section("adopted, until `varve generate --catch-up`", result.adopted);
  if (result.up_to_date()) return text + "no changes\n";
  text += lines(verb(options, "removed", "remove") + " ", result.replaced);
  text += plan(result.files, options) + lines(verb(options, "staged", "stage") + " ", result.staged);
  if (const std::size_t written = result.files.size() + result.staged.size(); written > 0) {
    text += summary(options, fmt::format("{} {} to {}", verb(options, "wrote", "write"),
                                         counted(written, "migration"), result.folder));
  }
  if (std::ranges::any_of(result.files, &PlannedFile::after_deploy))
    text += summary(options, "next: `varve migrate --before-deploy`, then deploy, then `varve migrate`");
  if (!result.replaced.empty())
    text += summary(options, "a database that has run the removed files needs `varve migrate --rewind`");
  for (const GenerateResult& other : result.other_dialects) {
    if (!other.up_to_date()) text += describe(other, options);
  }
  return text;
}

std::string describe(const MigrateResult& result, const TextOptions& options) {
  std::string text = result.generated ? describe(*result.generated, options) : "";
  if (result.declined) return text + std::string(kDeclined);
  if (result.created_database) {
    text += fmt::format("{} {}\n", verb(options, "created", "create"), result.database);
  }
  for (const PlannedFile& file : result.rewound)
    text += fmt::format("{} {}\n{}", verb(options, "took back", "take back"), file.name,
                        lines("  ", file.changes));
  for (const MigratedFile& file : result.files) text += describe(file, options);
  const auto waiting =
      static_cast<std::size_t>(std::ranges::count_if(result.files, &MigratedFile::waits_for_deploy));
  if (const std::size_t gated = count(result, MigratedFile::Outcome::gated) - waiting; gated > 0) {
    text += fmt::format("held back {} of features that are off; see `varve status`\n",
                        counted(gated, "migration"));
  }
  if (!result.rewound.empty() && result.files.empty()) return text;
  if (result.up_to_date() && waiting > 0) return text + "nothing to migrate before the deploy\n";
  if (result.up_to_date())
    return text + fmt::format("nothing to migrate: {} is up to date\n", result.database);
  return text +
         summary(options, fmt::format("{} {} to {}", verb(options, "applied", "apply"),
                                      counted(count(result, MigratedFile::Outcome::applied), "migration"),
                                      result.database));
}

std::string describe(const LintResult& result, const TextOptions& options) {
  if (result.files.empty()) return "nothing to lint: no migration is new\n";
  const std::string files = counted(result.files.size(), "migration");
  return result.findings.empty()
             ? summary(options, "no hazards in " + files)
             : fmt::format("{} in {}\n", counted(result.findings.size(), "hazard"), files);
}

std::string describe(const FreshResult& result, const TextOptions& options) {
  if (result.declined) return std::string(kDeclined);
  const std::string dropped = options.done
                                  ? fmt::format("dropped {}\n", counted(result.dropped.size(), "table"))
                                  : lines("would drop ", result.dropped);
  return dropped + describe(result.migrated, options);
}

std::string describe(const RollbackResult& result, const TextOptions& options) {
  if (result.declined) return std::string(kDeclined);
  if (result.files.empty()) return "nothing to roll back\n";
  return plan(result.files, options) +
         summary(options, fmt::format("{} {}", verb(options, "rolled back", "roll back"),
                                      counted(result.files.size(), "migration")));
}

std::string describe(const SealResult& result, const TextOptions& /*options*/) {
  const std::string text = lines("sealed ", result.listed) + lines("accepted ", result.accepted);
  return text.empty() ? "nothing to seal\n" : text;
}

std::string describe(const ResolveResult& result, const TextOptions& /*options*/) {
  return (result.rewritten.empty() ? "nothing to resolve\n" : lines("rewrote ", result.rewritten)) +
         section("changed on both branches", result.overlaps) +
         section("left for `varve generate` to write", result.pending);
}

std::string describe(const RegenerateResult& result, const TextOptions& options) {
  if (result.files.empty() && result.staged.empty() && result.archived.empty())
    return "nothing to regenerate\n";
  std::string text = section("data statements that a fresh database no longer runs", result.data_statements);
  text += lines(verb(options, "archived", "archive") + " ", result.archived);
  text += describe(GenerateResult{.folder = result.folder, .files = result.files, .staged = result.staged},
                   options);
  if (result.archived.empty()) return text;
  return text +
         "Bring existing databases over with `varve migrate`: Stacks' runner does not know the archive.\n";
}

std::string describe(const PullResult& result, const TextOptions& options) {
  std::string text = lines("wrote ", result.models) + lines("wrote ", result.schema_files);
  if (!result.baseline.empty())
    text +=
        fmt::format("wrote {}{}\n", result.baseline, result.recorded ? ", and recorded it as applied" : "");
  text += section("only in the SQL, since models cannot express it", result.unexpressed);
  if (text.empty()) return "nothing to pull: all of the database is declared\n";
  return text + summary(options, "pulled " + (result.schema_files.empty()
                                                  ? counted(result.models.size(), "model")
                                                  : counted(result.schema_files.size(), "file")));
}

}  // namespace varve::cli
