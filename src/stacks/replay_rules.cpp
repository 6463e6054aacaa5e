#include "stacks/replay_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"
#include "stacks/framework_sql.hpp"
#include "stacks/live_catalog.hpp"
#include "stacks/missing_uuid.hpp"

namespace varve::stacks {
namespace {

using Verb = Effect::Verb;
using Kind = Effect::Kind;

/// Whether this alters a table that a bare name would also reach, which is where the catalog is asked.
bool alters_local_table(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  if (!sql.accept("ALTER TABLE")) return false;
  sql.accept("IF EXISTS");
  sql.accept("ONLY");
  const std::string qualifier = sql.qualified_name().qualifier;
  return qualifier.empty() || qualifier == (dialect == Dialect::sqlite ? "main" : "public");
}

/// Rebuilds one ALTER TABLE, clause by clause.
class Alteration {
 public:
  enum class Rules : std::uint8_t { all, only_skip_additions };

  Alteration(Connection& db, std::string table, Rules rules)
      : db_(db), table_(std::move(table)), rules_(rules) {}

  std::optional<Substitution> rewrite(std::string_view statement, const std::vector<Effect>& clauses) {
    for (const Effect& clause : clauses) {
      if (rules_ == Rules::all ? admit_foreign(clause) : admit_framework(clause))
        kept_.emplace_back(clause.sql);
    }
    if (reasons_.empty()) return std::nullopt;
    Substitution substitution{.reason = join(reasons_, "; ")};
    const std::string_view head(statement.begin(), clauses.front().sql.begin());
    if (!kept_.empty()) substitution.statements.push_back(std::string(head) + join(kept_, ", "));
    return substitution;
  }

 private:
  bool admit_foreign(const Effect& clause) {
    if (clause.is(Verb::create, Kind::column)) return admit_new_column(clause.name);
    if (clause.is(Verb::drop, Kind::column)) return admit_column_drop(clause.name);
    if (clause.is(Verb::drop, Kind::constraint)) dropped_constraints_.push_back(clause.name);
    if (clause.is(Verb::rename, Kind::column)) std::erase(columns(), comparable(db_.dialect(), clause.name));
    if (db_.dialect() == Dialect::sqlite && clause.is(Verb::create, Kind::constraint)) {
      return skip(fmt::format("SQLite cannot add a constraint to `{}`, so it stays unenforced", table_));
    }
    if (db_.dialect() == Dialect::postgres) {
      if (clause.is(Verb::create, Kind::constraint)) replace_constraint(clause);
      if (clause.is(Verb::alter, Kind::column)) release_default(clause);
    }
    return true;
  }

  bool admit_framework(const Effect& clause) {
    if (clause.is(Verb::create, Kind::column)) return admit_new_column(clause.name);
    if (db_.dialect() != Dialect::mysql) return true;
    const bool exists =
        (clause.is(Verb::create, Kind::index) && has_index(db_, table_, clause.name)) ||
        (clause.is(Verb::create, Kind::constraint) && has_constraint(db_, table_, clause.name));
    return !exists || skip(fmt::format("`{}` has `{}` already", table_, clause.name));
  }

  bool admit_new_column(const std::string& name) {
    return !contains(columns(), comparable(db_.dialect(), name)) ||
           skip(fmt::format("the column `{}.{}` exists already", table_, name));
  }

  // A missing table is the engine's to report.
  bool admit_column_drop(const std::string& name) {
    return columns().empty() || std::erase(columns(), comparable(db_.dialect(), name)) > 0 ||
           skip(fmt::format("the column `{}.{}` is gone already", table_, name));
  }

  /// A foreign key also replaces the twin that an inline REFERENCES made.
  void replace_constraint(const Effect& clause) {
    std::vector<std::string> replaced{clause.name};
    Cursor sql(Dialect::postgres, clause.sql);
    sql.skip_to({"FOREIGN KEY"});
    if (sql.accept("FOREIGN KEY") && !clause.name.empty()) {
      const std::vector<std::string> key = names_in(Dialect::postgres, sql.parenthesized().value_or(""));
      replaced.push_back(fmt::format("{}_{}_fkey", table_, join(key, "_")));
    }
    for (const std::string& name : replaced) {
      if (name.empty() || contains(dropped_constraints_, name) || !has_constraint(db_, table_, name))
        continue;
      dropped_constraints_.push_back(name);
      precede("DROP CONSTRAINT " + quote_name(Dialect::postgres, name),
              fmt::format("it replaces the constraint `{}`", name));
    }
  }

  // Stacks drops every such default, a serial's too. Here one goes only if the statement would fail with it.
  void release_default(const Effect& clause) {
    Cursor sql(Dialect::postgres, clause.sql);
    sql.accept("ALTER");
    sql.accept("COLUMN");
    sql.name();
    if (!sql.accept_any({"TYPE", "SET DATA TYPE"})) return;
    const std::string_view type = sql.skip_to({"USING", "COLLATE"});
    if (type.empty() || !default_resists(db_, table_, clause.name, type)) return;
    precede(
        fmt::format("ALTER COLUMN {} DROP DEFAULT", quote_name(Dialect::postgres, clause.name)),
        fmt::format("the default of `{}.{}` does not fit its new type, and is dropped", table_, clause.name));
  }

  bool skip(std::string reason) {
    reasons_.push_back(std::move(reason));
    return false;
  }

  void precede(std::string clause, std::string reason) {
    kept_.push_back(std::move(clause));
    reasons_.push_back(std::move(reason));
  }

  std::vector<std::string>& columns() {
    if (!columns_) columns_ = column_names(db_, table_);
    return *columns_;
  }

  Connection& db_;
  std::string table_;
  Rules rules_;
  std::optional<std::vector<std::string>> columns_;
  std::vector<std::string> dropped_constraints_;
  std::vector<std::string> kept_;
  std::vector<std::string> reasons_;
};

std::optional<Substitution> extend_enum(Connection& db, std::string_view statement, const Effect& creation) {
  Cursor sql(Dialect::postgres, statement);
  sql.accept("CREATE TYPE");
  const std::string_view type = sql.skip_to({"AS ENUM"});
  if (sql.at_end()) return std::nullopt;
  const std::optional<std::vector<std::string>> existing = enum_values(db, type);
  if (!existing) return std::nullopt;
  Substitution substitution{.reason = fmt::format("the type `{}` exists already", creation.name)};
  for (const std::string& value : creation.members) {
    if (contains(*existing, value)) continue;
    substitution.statements.push_back(
        fmt::format("ALTER TYPE {} ADD VALUE {}", type, quote_text(Dialect::postgres, value)));
    substitution.reason += fmt::format(", and gains `{}`", value);
  }
  return substitution;
}

}  // namespace

std::optional<Substitution> replay_foreign(Connection& db, std::string_view statement,
                                           const Effects& effects) {
  const Dialect dialect = db.dialect();
  if (!effects.changes.empty() && alters_local_table(dialect, statement)) {
    return Alteration(db, effects.table, Alteration::Rules::all).rewrite(statement, effects.changes);
  }
  if (!effects.changes.empty() && effects.changes.front().is(Verb::create, Kind::type)) {
    if (dialect == Dialect::sqlite) return Substitution{.reason = "SQLite has no enum types"};
    if (dialect == Dialect::postgres) return extend_enum(db, statement, effects.changes.front());
  }
  return dialect == Dialect::sqlite ? supply_missing_uuid(db, statement, effects) : std::nullopt;
}

// MySQL's guard lives in the session, which a resumed run would not have, so varve asks the catalog itself.
std::optional<Substitution> replay_framework(Connection& db, std::string_view statement) {
  if (const auto addition = db.dialect() == Dialect::mysql ? guarded_addition(statement) : std::nullopt) {
    Substitution unguarded{.reason = "varve checks the catalog itself"};
    if (addition->empty()) return unguarded;
    return replay_framework(db, *addition).value_or(Substitution{{*addition}, unguarded.reason});
  }
  const Effects effects = effects_of(db.dialect(), statement);
  if (effects.changes.empty() || !alters_local_table(db.dialect(), statement)) return std::nullopt;
  return Alteration(db, effects.table, Alteration::Rules::only_skip_additions)
      .rewrite(statement, effects.changes);
}

}  // namespace varve::stacks
