#include "cli/handlers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "cli/annotations.hpp"
#include "cli/completions.hpp"
#include "cli/fleets.hpp"
#include "cli/json_reports.hpp"
#include "cli/manual.hpp"
#include "cli/process.hpp"
#include "cli/text_reports.hpp"
#include "cli/watch.hpp"
#include "project/project.hpp"
#include "schema/dialect.hpp"
#include "sql/markers.hpp"

namespace varve::cli {
namespace {

template <class Result>
Report report(const Call& call, Result result, bool done = true) {
  return {.text = describe(result, {.style = call.console->style(), .done = done}),
          .json = [result = std::move(result)](JsonWriter& json) { write_members(json, result); }};
}

Report document(const Call& call, std::string text) {
  if (!call.arguments.has("json")) return {.data = std::move(text)};
  return {.json = [text = std::move(text)](JsonWriter& json) { json.key("text").string(text); }};
}

/// Escaping control characters would change what SQL or HTML means, so it is done only for a terminal.
std::string for_a_program(std::string text) {
  const Output output = kind_of_output();
  if (output == Output::terminal) return printable(text);
  if (output == Output::pipe && !variable("GITHUB_ACTIONS").empty() && has_workflow_command(text)) {
    throw Error({.code = "unsafe-output",
                 .message = "the schema holds text that GitHub Actions would take for a workflow command",
                 .hint = "redirect the output to a file"});
  }
  return text;
}

bool is_dry_run(const Arguments& arguments) { return arguments.has("dry-run") || arguments.has("diff"); }

bool wants_auth(const Arguments& arguments) {
  arguments.allow_one_of({"auth", "no-auth"});
  return !arguments.has("no-auth");
}

std::optional<std::chrono::milliseconds> lock_timeout(const Arguments& arguments) {
  if (!arguments.has("lock-timeout")) return std::nullopt;
  constexpr std::int64_t kDay = 86'400'000;
  const std::map<std::string, std::int64_t> units{{"ms", 1}, {"", 1000}, {"s", 1000}, {"m", 60'000}};
  const std::string text = arguments.value("lock-timeout");
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<std::int64_t> number = parse_integer(text.substr(0, digits));
  const std::int64_t* unit = find_in(units, text.substr(digits));
  if (!number || unit == nullptr || *number < 1 || *number > kDay / *unit) {
    throw UsageError("--lock-timeout takes a time from 1ms to a day", "write it as in 500ms, 10s or 2m");
  }
  return std::chrono::milliseconds(*number * *unit);
}

GenerateOptions generate_options(const Arguments& arguments) {
  return {.check = arguments.has("check"),
          .dry_run = is_dry_run(arguments),
          .force = arguments.has("force"),
          .allow = arguments.values("allow"),
          .renames = arguments.values("rename"),
          .keep = arguments.values("keep"),
          .catch_up = arguments.has("catch-up"),
          .from_db = arguments.has("from-db"),
          .online = arguments.has("online"),
          .rehearse = !arguments.has("no-rehearse"),
          .amend = arguments.has("amend"),
          .all_dialects = arguments.has("all-dialects"),
          .rolling = arguments.has("rolling")};
}

Report watch_generate(const Call& call, GenerateOptions options) {
  // Nothing is written, so a hazard is something to show and needs no consent.
  options.check = !options.dry_run;
  options.force = true;
  watch(Project(call.context).root(), *call.console,
        [&] { return report(call, generate(call.context, options), false); });
  return {.silent = true};
}

/// Takes care of `--format`.
void run_check(const Call& call, const std::function<std::vector<Diagnostic>()>& check) {
  call.arguments.allow_one_of({"format", "json"});
  const std::string format = call.arguments.value("format");
  if (format == "github") {
    with_annotations(call.context, check);
  } else if (format.empty() || format == "text") {
    check();
  } else {
    throw UsageError("--format takes `text` or `github`");
  }
}

Diagnostic as_error(const Finding& finding) {
  return {.code = finding.hazard,
          .message = fmt::format("{}: {}", finding.subject, finding.reason),
          .hint = fmt::format("{}. To accept it, put `-- {} {} REASON` above the statement", finding.hint,
                              kAllow, finding.hazard),
          .location = Location{.file = finding.file, .line = finding.line}};
}

}  // namespace

Report run_init(const Call& call) {
  return report(call, init(call.context, {.sql = call.arguments.has("sql")}));
}

Report run_generate(const Call& call) {
  call.arguments.allow_one_of({"check", "dry-run"});
  call.arguments.allow_one_of({"check", "watch", "amend"});
  call.arguments.allow_one_of({"amend", "from-db"});
  call.arguments.allow_one_of({"all-dialects", "from-db"});
  const GenerateOptions options = generate_options(call.arguments);
  if (call.arguments.has("watch")) return watch_generate(call, options);

  GenerateResult result = generate(call.context, options);
  const bool out_of_date = options.check && !result.up_to_date();
  Report outcome = report(call, std::move(result), !options.check && !options.dry_run);
  if (out_of_date) {
    outcome.errors.push_back({.code = "out-of-date",
                              .message = "the history lacks migrations that the project calls for",
                              .hint = fmt::format("run `varve generate{}`, and commit what it writes",
                                                  options.all_dialects ? " --all-dialects" : "")});
  }
  return outcome;
}

Report run_migrate(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.has("from-db") && !arguments.has("generate")) {
    throw Error({.code = "unsupported-flag",
                 .message = "--from-db cannot apply: `migrate` only applies the files that exist",
                 .hint = "add --generate, or run `varve generate --from-db` first"});
  }
  MigrateOptions options{.dry_run = is_dry_run(arguments),
                         .to = arguments.value("to"),
                         .force = arguments.has("force"),
                         .create_database = arguments.has("create-database"),
                         .strict_order = arguments.has("strict-order"),
                         .lock_timeout = lock_timeout(arguments),
                         .auth = wants_auth(arguments),
                         .overwrite = arguments.values("overwrite"),
                         .fill = arguments.values("fill"),
                         .rewind = arguments.has("rewind"),
                         .before_deploy = arguments.has("before-deploy")};
  if (arguments.has("generate")) options.generate = generate_options(arguments);
  if (const std::optional<Fleet> fleet = fleet_in(arguments))
    return fleet_report(call, migrate_each(call.context, *fleet, options));
  return report(call, migrate(call.context, options), !options.dry_run);
}

Report run_status(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.has("include-partial") && !arguments.has("reconcile"))
    throw UsageError("--include-partial applies only with --reconcile");
  const StatusOptions options{.check = arguments.has("check"),
                              .reconcile = arguments.has("reconcile"),
                              .include_partial = arguments.has("include-partial")};
  if (const std::optional<Fleet> fleet = fleet_in(arguments))
    return fleet_report(call, status_each(call.context, *fleet, options));
  const StatusResult result = status(call.context, options);
  Report outcome = arguments.has("json") ? Report{.data = to_json(result) + "\n"}
                                         : Report{.text = to_text(result, arguments.has("verbose"))};
  if (!result.passed) outcome.errors.push_back(failure_of(result));
  return outcome;
}

Report run_verify(const Call& call) {
  VerifyResult result;
  run_check(call, [&] {
    result = verify(call.context, {.strict = call.arguments.has("strict")});
    std::vector<Diagnostic> found = result.warnings;
    append(found, result.problems);
    return found;
  });
  for (const Diagnostic& warning : result.warnings) call.console->warn(warning);
  const std::string files = counted(result.files, "migration");
  return {.text = result.passed() ? call.console->style().green("verified " + files) + "\n"
                                  : counted(result.problems.size(), "problem") + " found\n",
          .json = [count = result.files](JsonWriter& json) { json.key("checked").count(count); },
          .errors = result.problems};
}

Report run_lint(const Call& call) {
  LintResult result;
  std::vector<Diagnostic> errors;
  run_check(call, [&] {
    result = lint(call.context, {.files = call.arguments.operands, .since = call.arguments.value("since")});
    std::ranges::transform(result.findings, std::back_inserter(errors), as_error);
    return errors;
  });
  Report outcome = report(call, std::move(result));
  outcome.errors = std::move(errors);
  return outcome;
}

Report run_rollback(const Call& call) {
  const Arguments& arguments = call.arguments;
  const std::int64_t steps = arguments.has("steps") ? parse_integer(arguments.value("steps")).value_or(0) : 1;
  if (steps < 1) throw UsageError("--steps takes a whole number from 1");
  const RollbackOptions options{.steps = static_cast<std::size_t>(steps),
                                .dry_run = is_dry_run(arguments),
                                .force = arguments.has("force"),
                                .overwrite = arguments.values("overwrite"),
                                .fill = arguments.values("fill")};
  return report(call, rollback(call.context, options), !options.dry_run);
}

Report run_fresh(const Call& call) {
  const Arguments& arguments = call.arguments;
  const FreshOptions options{.force = arguments.has("force"),
                             .dry_run = is_dry_run(arguments),
                             .create_database = arguments.has("create-database"),
                             .lock_timeout = lock_timeout(arguments),
                             .auth = wants_auth(arguments)};
  return report(call, fresh(call.context, options), !options.dry_run);
}

Report run_new(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.operand().empty() != arguments.has("name")) {
    throw UsageError("`new` takes one name", "as in `varve new backfill-slugs`");
  }
  const std::string path =
      new_migration(call.context, arguments.has("name") ? arguments.value("name") : arguments.operand(),
                    arguments.value("before"));
  if (!arguments.has("json")) return {.data = printable(path) + "\n"};
  return {.json = [path](JsonWriter& json) { json.key("file").string(path); }};
}

Report run_seal(const Call& call) {
  return report(call, seal(call.context, call.arguments.values("accept")));
}

Report run_resolve(const Call& call) { return report(call, resolve(call.context)); }

Report run_regenerate(const Call& call) {
  const Arguments& arguments = call.arguments;
  Context context = call.context;
  if (!arguments.operand().empty()) {
    const Dialect dialect = parse_dialect(arguments.operand(), "the command line");
    if (!context.dialect.empty() && parse_dialect(context.dialect, "--dialect") != dialect) {
      throw UsageError("--dialect and the word after `regenerate` name different dialects");
    }
    context.dialect = arguments.operand();
  }
  const RegenerateOptions options{.dry_run = is_dry_run(arguments),
                                  .force = arguments.has("force"),
                                  .replace_unmarked = arguments.has("replace-unmarked"),
                                  .only_existing_tables = arguments.has("only-existing-tables")};
  return report(call, regenerate(context, options), !options.dry_run);
}

Report run_schema(const Call& call) {
  call.arguments.allow_one_of({"json", "sql", "mermaid", "html"});
  SchemaFormat format = SchemaFormat::text;
  if (call.arguments.has("json")) format = SchemaFormat::json;
  if (call.arguments.has("sql")) format = SchemaFormat::sql;
  if (call.arguments.has("mermaid")) format = SchemaFormat::mermaid;
  if (call.arguments.has("html")) format = SchemaFormat::html;
  std::string text = show_schema(call.context, format);
  if (format == SchemaFormat::json) return {.data = std::move(text)};
  return {.data = format == SchemaFormat::text ? printable(text) : for_a_program(std::move(text))};
}

Report run_pull(const Call& call) {
  return report(call, pull(call.context, {.tables = call.arguments.values("table"),
                                          .privileges = !call.arguments.has("no-privileges"),
                                          .sql = call.arguments.has("sql")}));
}

Report run_completions(const Call& call) { return document(call, completions(call.arguments.operand())); }

Report run_man(const Call& call) { return document(call, man_page()); }

Report run_help(const Call& call) {
  const Arguments& arguments = call.arguments;
  const Style style = arguments.has("json") ? Style() : call.console->style();
  const Command* topic = arguments.command;
  if (topic != nullptr && !arguments.has("help")) {
    topic = arguments.operand().empty() ? nullptr : &command_named(arguments.operand());
  }
  return document(call, topic != nullptr ? help(*topic, style) : overview(style));
}

Report run_version(const Call& call) {
  if (!call.arguments.has("json")) return {.data = fmt::format("varve {}\n", version())};
  return {.json = [](JsonWriter& json) { json.key("version").string(version()); }};
}

}  // namespace varve::cli
