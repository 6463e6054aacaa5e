#include "apply/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "apply/batches.hpp"
#include "apply/ledger.hpp"
#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse(const Migration& file, std::uint32_t line, Diagnostic problem) {
  problem.location = Location{.file = file.name, .line = line};
  problem.hint += fmt::format("; if the file is sealed, then run `varve seal --accept {}`", file.name);
  throw Error(std::move(problem));
}

/// As golang-migrate, sqlx, Postgrator and Flyway name the file that reverses another.
bool is_named_as_a_reversal(std::string_view name) {
  const std::string text = lower(name);
  const bool flyway = name.starts_with('U') && name.find_first_of("0123456789") == 1 &&
                      name.find("__") != std::string_view::npos;
  return flyway || text.ends_with(".down.sql") || text.find(".undo.") != std::string::npos;
}

class Surveyor {
 public:
  Surveyor(Dialect dialect, const Migration& file)
      : dialect_(dialect), engine_(capabilities_of(dialect)), rules_(rules_of(dialect)), file_(file) {}

  void visit(const SourceStatement& statement) {
    refuse_what_is_no_sql(statement);
    const StatementHead head = head_of(dialect_, statement.sql);
    if (rules_.releases_locks(head)) {
      refuse(file_, statement.line,
             {.code = "releases-lock",
              .message = "this statement would release the lock that keeps other runners out",
              .hint = "remove it: varve puts the session back after each file"});
    }
    has_statements_ = true;
    survey_.only_creates = survey_.only_creates && head.verb.is("CREATE") &&
                           contains(std::array{"table", "index", "unique index", "type"}, head.object);
    note_ledger(statement);
    if (statement.batch() != nullptr) note_batches(statement);
    const Handling handling = rules_.handling_of(head, false);
    if (handling == Handling::transactional) {
      const bool sets =
          head.action == StatementHead::Action::setting || head.action == StatementHead::Action::query;
      if (sets && rules_.depends_on_a_commit(head)) local_setting_ = statement.line;
      depends_on_commit_ = depends_on_commit_ || rules_.depends_on_a_commit(head);
      commits_midway_ = commits_midway_ || committed_;
    }
    follow(handling, head, statement.line);
  }

  Survey finish(const Outline& outline) {
    refuse_flaws(outline);
    if (open_since_ != 0) unbalanced(open_since_, "this transaction is never committed");
    survey_.no_transaction = outline.no_transaction;
    survey_.unwritten = outline.has_placeholder && !has_statements_;
    survey_.stepwise = survey_.stepwise || survey_.no_transaction || !engine_.transactional_ddl ||
                       (commits_midway_ && depends_on_commit_);
    return survey_;
  }

 private:
  void refuse_what_is_no_sql(const SourceStatement& statement) const {
    if (statement.sql.find('\0') != std::string_view::npos) {
      refuse(file_, statement.line,
             {.code = "nul-in-migration",
              .message = "this statement holds a NUL byte, where the engine would stop reading",
              .hint = "save the file as UTF-8, and write binary values in hexadecimal"});
    }
    if (statement.sql.starts_with('\\')) {
      refuse(file_, statement.line,
             {.code = "client-command",
              .message = "this line is a command for the engine's own client, and no SQL",
              .hint = "remove it, or write SQL that does the same; make a dump without --create"});
    }
  }

  void refuse_flaws(const Outline& outline) const {
    if (outline.unclosed_line != 0) refuse(file_, outline.unclosed_line, unclosed_text(dialect_));
    if (outline.stray_line != 0) {
      refuse(file_, outline.stray_line,
             {.code = "stray-directive",
              .message = "this `varve:` comment is misspelled, or stands where it has no effect",
              .hint = fmt::format(
                  "`-- {}` and `-- {}` go on a line above their statement, and `-- {}` above the first one",
                  kBatch, kAllow, kAfterDeploy)});
    }
    if (outline.doubtful_line != 0) {
      refuse(file_, outline.doubtful_line,
             {.code = "down-section",
              .message = "this comment may start a down section, which must not run going up",
              .hint = "if it does, write `-- migrate:down` in its place; if not, reword it"});
    }
    if (has_statements_ && is_named_as_a_reversal(file_.name)) {
      refuse(file_, 0,
             {.code = "down-section",
              .message = "this is named as a down migration, which must not run going up",
              .hint = "move it out of the migrations folder, or rename it"});
    }
  }

  void note_batches(const SourceStatement& statement) {
    if (local_setting_ != 0) {
      refuse(
          file_, local_setting_,
          {.code = "cannot-batch",
           .message = "this setting ends with its transaction, and so would not hold for the batches below",
           .hint = "make it for the session, with a plain SET; varve undoes that after the file"});
    }
    try {
      read_batched(dialect_, statement);
    } catch (const Error& error) {
      refuse(file_, statement.line, error.diagnostics().front());
    }
    if (open_since_ != 0)
      unbalanced(statement.line, "batches commit, so they cannot run inside the file's own transaction");
    survey_.stepwise = true;
  }

  void note_ledger(const SourceStatement& statement) {
    // A plain search first spares a data migration the lexer.
    const std::string_view sql = statement.sql;
    const auto has = [sql](std::string_view word) { return sql.find(word) != std::string_view::npos; };
    if (sql == rules_.ledger_sql().clears_counters) survey_.needs_ledger = true;
    if (!has("igrations") && !has("IGRATIONS") && !has("varve_")) return;
    const Effects effects = effects_of(dialect_, sql);
    note_overwriting(statement, effects);
    if (names_ledger_) return;
    names_ledger_ = mentions_table(dialect_, sql, kLedger);
    const auto makes_it = [](const Effect& effect) {
      return effect.is(Effect::Verb::create, Effect::Kind::table) &&
             equal_ignoring_case(effect.name, kLedger);
    };
    survey_.needs_ledger |= names_ledger_ && std::ranges::none_of(effects.changes, makes_it);
  }

  void note_overwriting(const SourceStatement& statement, const Effects& effects) {
    const auto is_ours = [this](const std::string& table) {
      const std::string name = engine_.case_sensitive_tables ? table : lower(table);
      return name == kLedger || name == kChecksumsTable || name == kHeadersTable || name == kProgressTable;
    };
    for (const Effect& effect : effects.changes) {
      if (effect.kind != Effect::Kind::table || effect.verb == Effect::Verb::alter) continue;
      const bool if_missing = effect.verb == Effect::Verb::create && effect.conditional && !effect.replaces;
      if (!if_missing && (is_ours(effect.name) || is_ours(effect.new_name)))
        survey_.overwrites_ledger.try_emplace(effect.qualifier, statement.line);
    }
    Cursor sql(dialect_, statement.sql);
    if (sql.accept("CREATE SEQUENCE")) {
      const auto [schema, name] = sql.qualified_name();
      if (name == rules_.ledger_sql().ledger_sequence)
        survey_.overwrites_ledger.try_emplace(schema, statement.line);
    }
    if (effects.restores_rows && is_ours(effects.table))
      survey_.overwrites_ledger.try_emplace(effects.qualifier, statement.line);
  }

  void follow(Handling handling, const StatementHead& head, std::uint32_t line) {
    switch (handling) {
      case Handling::transactional:
      case Handling::next_transaction:
        return;
      case Handling::alone:
        if (open_since_ != 0 && engine_.transactional_ddl) {
          unbalanced(line, "this statement cannot run inside the transaction that the file has begun");
        }
        last_alone_ = line;
        survey_.stepwise = true;
        return;
      case Handling::begin:
        open_since_ = line;
        last_alone_ = 0;
        // Only a transaction of its own can have modes, such as an isolation level.
        survey_.stepwise |= !head.modes.empty();
        return;
      case Handling::commit:
        committed_ = true;
        break;
      case Handling::rollback:
        if (open_since_ == 0) unbalanced(line, "this ROLLBACK has no BEGIN");
        if (last_alone_ != 0)
          unbalanced(line, fmt::format("this ROLLBACK cannot take back line {}, which commits", last_alone_));
        survey_.rolls_back = true;
        break;
    }
    open_since_ = head.chains ? line : 0;
    last_alone_ = local_setting_ = 0;
  }

  [[noreturn]] void unbalanced(std::uint32_t line, std::string message) const {
    refuse(file_, line,
           {.code = "unbalanced-transaction",
            .message = std::move(message),
            .hint = "a file needs no BEGIN or COMMIT: varve commits it together with its ledger row"});
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Rules& rules_;
  const Migration& file_;
  Survey survey_;
  std::uint32_t open_since_ = 0;  ///< The line of a BEGIN that has not ended.
  std::uint32_t last_alone_ = 0;  ///< The line of the latest statement since that BEGIN which stands alone.
  std::uint32_t local_setting_ = 0;  ///< The line of the latest that only a commit has yet to end.
  bool has_statements_ = false;
  bool names_ledger_ = false;
  bool committed_ = false;
  bool commits_midway_ = false;
  bool depends_on_commit_ = false;
};

}  // namespace

Survey survey_of(Dialect dialect, const Migration& file) {
  Surveyor surveyor(dialect, file);
  return surveyor.finish(for_each_statement(
      dialect, file, [&](const SourceStatement& statement) { surveyor.visit(statement); }));
}

void require_ledger_spared(const Migration& file, const Survey& survey, const std::string& home_schema) {
  for (const auto& [schema, line] : survey.overwrites_ledger) {
    if (!schema.empty() && schema != home_schema) continue;
    refuse(file, line,
           {.code = "overwrites-ledger",
            .message = "this statement would overwrite the record of which migrations have run",
            .hint = fmt::format("make the dump without the tables {0}, {1}, {2} and {3}, and on PostgreSQL "
                                "without {0}_id_seq; or take their statements out",
                                kLedger, kChecksumsTable, kHeadersTable, kProgressTable)});
  }
}

void require_written(const Migration& file, const Survey& survey) {
  if (!survey.unwritten) return;
  refuse(
      file, 0,
      {.code = "unwritten-migration",
       .message =
           "this file is still as `varve new` left it, and what is written in it later would never run",
       .hint = "write its statements, or delete it; to apply it empty, remove the line that asks for them"});
}

}  // namespace varve
