#include "varve/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/holdback.hpp"
#include "apply/source.hpp"
#include "apply/survey.hpp"
#include "author/adoption.hpp"
#include "author/notes.hpp"
#include "author/ownership.hpp"
#include "author/references.hpp"
#include "author/sql_author.hpp"
#include "base/values.hpp"
#include "history/ordinals.hpp"
#include "project/buddy_steps.hpp"
#include "project/file_template.hpp"
#include "project/packages.hpp"
#include "project/settings.hpp"

namespace varve {
namespace {

class Verification {
 public:
  Verification(const Context& context, const VerifyOptions& options)
      : strict_(options.strict),
        project_(context),
        store_(project_, HistoryStore::Access::read),
        history_(store_.history()) {}

  VerifyResult run() {
    result_.files = history_.application.size() + history_.packages.size();
    attempt([&] { check_files(); });
    attempt([&] { check_staging(); });
    attempt([&] { check_models(); });
    attempt([&] { check_replay(); });
    if (result_.passed()) attempt([&] { check_deploy_order(); });
    attempt([&] {
      for (const Diagnostic& step : buddy_steps(project_)) report(step);
    });
    return std::move(result_);
  }

 private:
  /// A failed check does not stop the others, so one run reports every problem.
  template <class Check>
  void attempt(Check check) {
    try {
      check();
    } catch (const Error& error) {
      for (const Diagnostic& problem : error.diagnostics()) report(problem);
    }
  }

  void report(Diagnostic diagnostic) {
    if (auto& at = diagnostic.location; at && history_.find(at->file) != nullptr) {
      at->file = relative_to(project_.root(), history_.find(at->file)->path);
    }
    if (diagnostic.severity == Severity::warning && contains(project_.settings().silenced, diagnostic.code))
      return;
    std::vector<Diagnostic>& list =
        diagnostic.severity == Severity::error ? result_.problems : result_.warnings;
    if (!contains(list, diagnostic)) list.push_back(std::move(diagnostic));
  }

  void report_adopted(Diagnostic diagnostic) {
    report(strict_ ? std::move(diagnostic) : as_warning(std::move(diagnostic)));
  }

  void check_files() {
    for (const Diagnostic& problem : store_.problems()) report(problem);
    for (const Diagnostic& flaw : order_flaws(history_)) report(flaw);
    const Checksums& listed = store_.listed();
    const Checksums written = checksums_to_list(history_, project_.dialect());
    for (const ApplicationFile& file : history_.application) {
      if (!written.contains(file.name)) attempt([&] { require_written(file, {.unwritten = true}); });
    }
    std::vector<std::string> unlisted;
    for (const auto& [name, checksum] : written) {
      if (!listed.contains(name)) unlisted.push_back(name);
    }
    if (unlisted.empty()) return;
    report(as_warning(
        {.code = "unsealed",
         .message = fmt::format("{} has no checksum for {} of the files, so an edit would go unnoticed",
                                kChecksumFile, unlisted.size()),
         .hint = "run `varve seal`",
         .location = Location{.file = unlisted.front()}}));
  }

  void check_staging() {
    for (const PackageFile& file : unstaged_files(project_, history_)) {
      report({.code = "out-of-date",
              .message =
                  fmt::format("the package {} has a file that is not staged: {}", file.package(), file.name),
              .hint = "run `varve generate`"});
    }
  }

  void check_models() {
    // A history that is all written by hand has no models to compare with.
    if (!project_.has_sql_schema() && std::ranges::none_of(project_.model_roots(), is_folder) &&
        !last_generated(store_, ModelPlan(project_.dialect())).exists())
      return;
    Models models = project_.read_models();
    for (const Diagnostic& warning : models.warnings) report(warning);
    for (const Diagnostic& problem :
         ownership_violations(project_.dialect(), history_.packages, models.desired))
      report(problem);
    LastGenerated last = last_generated(store_, models.plan);
    GenerateOptions options;
    if (project_.has_sql_schema())
      sql_ = make_sql_request(project_, models.desired, store_.state().sql, options, last.recorded);
    request_ = make_request(project_, history_, std::move(models.desired), std::move(last), options,
                            Scope::every_table, Notes(project_, store_.state()).steps());
    for (const Change& change : request_->has_before ? request_->changes() : Changes()) {
      report({.code = "out-of-date",
              .message = "no migration makes this change yet: " + summarize(change),
              .hint = "run `varve generate`",
              .location = declared_at(request_->origins, table_of(change))});
      pending_tables_.push_back(table_of(change));
    }
  }

  void check_replay() {
    Rehearsal rehearsal(project_);
    std::optional<SqlAuthor> sql;
    if (sql_) attempt([&] { sql.emplace(project_, rehearsal, *sql_); });
    const Schema* spelled = request_ ? &rehearsal.spell(request_->intent.wanted, request_->order) : nullptr;
    attempt([&] { check_references(rehearsal); });
    rehearsal.check_definitions();
    rehearsal.start(as_migrations(history_.application), as_migrations(history_.packages));
    if (sql && pending_tables_.empty()) attempt([&] { check_sql(*sql); });
    run_packages(rehearsal, history_.packages);
    if (!request_) return;
    rehearsal.finish();
    for (const Difference& difference :
         shortfalls(rehearsal.db().introspect(), *spelled, {project_.dialect(), Strictness::meaning})) {
      if (!contains(pending_tables_, difference.table)) report_difference(difference, *request_);
    }
  }

  /// `migrate --before-deploy` lets later files overtake the latest ones that are for after a deploy.
  void check_deploy_order() {
    const Dialect dialect = project_.dialect();
    std::vector<Migration> files = as_migrations(history_.application);
    const auto is_marked = [&](const Migration& file) { return is_for_after_deploy(dialect, file); };
    const auto first = std::find_if_not(std::ranges::find_if(files.rbegin(), files.rend(), is_marked),
                                        files.rend(), is_marked)
                           .base();
    if (std::none_of(first, files.end(), is_marked)) return;
    Holdback holdback(dialect, history_);
    std::vector<Migration> held;
    std::vector<Migration> ahead;
    for (const Migration& file : std::span(first, files.end()))
      (holdback.reason_for(file) ? held : ahead).push_back(file);
    if (ahead.empty()) return;
    files.erase(first, files.end());
    append(files, ahead);
    append(files, held);
    try {
      Rehearsal rehearsal(project_);
      rehearsal.check_definitions();
      rehearsal.start(std::move(files), as_migrations(history_.packages));
    } catch (const Error& error) {
      const Diagnostic& cause = error.diagnostics().front();
      report({.code = "deploy-order",
              .message = fmt::format("this fails when `migrate --before-deploy` holds back {}: {}",
                                     held.front().name, cause.message),
              .hint = fmt::format("mark the later file `-- {}` too, or deploy it in a release of its own",
                                  kAfterDeploy),
              .location = cause.location,
              .severity = strict_ ? Severity::error : Severity::warning});
    }
  }

  void check_sql(SqlAuthor& sql) {
    const bool is_generated = store_.state().sql.digest == project_.schema_digest();
    for (const Change& change : sql.outstanding()) {
      const std::optional<Location> place = declared_at(sql.origins(), table_of(change));
      report(is_generated ? Diagnostic{.code = "history-differs",
                                       .message = "to match the schema, the history would have to " +
                                                  summarize(change),
                                       .hint = "declare what the history builds, or `varve generate "
                                               "--catch-up` writes a migration",
                                       .location = place}
                          : Diagnostic{.code = "out-of-date",
                                       .message = "no migration makes this change yet: " + summarize(change),
                                       .hint = "run `varve generate`",
                                       .location = place});
    }
  }

  /// What Stacks' generator and its users wrote before varve came cannot be reordered any more.
  void check_references(Rehearsal& rehearsal) {
    const std::vector<Migration> files = history_.in_order();
    const auto is_ours = [](const Migration& file) { return read_header(file).author == Author::varve; };
    const Migration* first_of_ours = find_where(files, is_ours);
    for (const EarlyReference& early :
         early_references(project_.dialect(), files, rehearsal.given_tables(files))) {
      if (!early.certain) continue;
      const bool involves_package =
          in_band(early.file->name) || (early.creator != nullptr && in_band(early.creator->name));
      const bool inherited =
          !project_.profile().empty() && (first_of_ours == nullptr || early.file < first_of_ours);
      if ((inherited || read_header(*early.file).author == Author::stacks) && !involves_package) {
        report_adopted(describe(early));
      } else {
        report(describe(early));
      }
    }
  }

  void report_difference(const Difference& difference, const Request& request) {
    Diagnostic diagnostic{
        .code = "history-differs",
        .message = "in the history, " + describe(difference),
        .hint = "`varve generate --catch-up` writes a migration that makes it match the model",
        .location = declared_at(request.origins, difference.table, difference.name)};
    const bool lacks_data =
        difference.kind == Difference::Kind::missing && difference.part <= Difference::Part::column;
    // Until the first `generate` lists them, the differences that it would adopt count as adopted.
    if (is_adopted(store_.state(), difference) || (request.trust == Trust::none && !lacks_data)) {
      report_adopted(std::move(diagnostic));
    } else {
      report(std::move(diagnostic));
    }
  }

  bool strict_;
  Project project_;
  HistoryStore store_;
  const History& history_;
  std::optional<Request> request_;
  std::optional<SqlRequest> sql_;
  std::vector<std::string> pending_tables_;
  VerifyResult result_;
};

}  // namespace

VerifyResult verify(const Context& context, const VerifyOptions& options) {
  return Verification(context, options).run();
}

}  // namespace varve
