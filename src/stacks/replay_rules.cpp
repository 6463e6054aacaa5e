#include "stacks/replay_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/lookups.hpp"
#include "sql/quote.hpp"
#include "stacks/by_engine.hpp"
#include "stacks/framework_tables.hpp"

namespace varve::stacks {
namespace {

using Verb = Effect::Verb;
using Kind = Effect::Kind;

/// The catalog is asked about a table by its bare name, so one in another schema is left alone.
bool alters_local_table(Dialect dialect, const Effects& effects) {
  if (!effects.alters_table()) return false;
  const std::string& qualifier = effects.changes.front().qualifier;
  return qualifier.empty() || qualifier == capabilities_of(dialect).default_schema;
}

/// Rebuilds one ALTER TABLE, clause by clause.
class Alteration {
 public:
  enum class Source : std::uint8_t { foreign_file, framework_file };

  Alteration(Connection& db, const Effects& statement, Source source)
      : db_(db), statement_(statement), table_(statement.table), source_(source) {}

  std::optional<Substitution> rewrite() {
    for (const Effect& clause : statement_.changes) {
      if (clause.is(Verb::drop, Kind::constraint)) dropped_constraints_.push_back(clause.name);
      if (source_ == Source::foreign_file ? admit_foreign(clause) : admit_framework(clause))
        kept_.emplace_back(clause.sql);
    }
    if (reasons_.empty()) return std::nullopt;
    Substitution substitution{.reason = join(reasons_, "; ")};
    const std::string_view head(statement_.sql.begin(), statement_.changes.front().sql.begin());
    if (!kept_.empty()) substitution.statements.push_back(std::string(head) + join(kept_, ", "));
    return substitution;
  }

 private:
  // Each `admit` function returns whether the clause is to run.

  bool admit_foreign(const Effect& clause) {
    if (clause.is(Verb::create, Kind::column)) return admit_new_column(clause.name);
    if (clause.is(Verb::drop, Kind::column)) return admit_column_drop(clause.name);
    if (clause.is(Verb::rename, Kind::column))
      std::erase(columns(), comparable_name(db_.dialect(), clause.name));
    if (clause.is(Verb::create, Kind::constraint) && !capabilities_of(db_.dialect()).alters_constraints) {
      return skip(fmt::format("SQLite cannot add a constraint to `{}`, so it stays unenforced", table_));
    }
    if (by_engine(db_.dialect()).rewrites_alterations) {
      if (clause.is(Verb::create, Kind::constraint)) replace_constraint(clause);
      if (!clause.new_type.empty()) drop_blocking_default(clause);
    }
    return true;
  }

  bool admit_framework(const Effect& clause) {
    if (clause.is(Verb::create, Kind::column)) return admit_new_column(clause.name);
    const bool exists =
        (clause.is(Verb::create, Kind::index) && is_index_name_taken(db_, table_, clause.name)) ||
        (clause.is(Verb::create, Kind::constraint) && keeps_constraint(clause.name));
    return !exists || skip(fmt::format("`{}` has `{}` already", table_, clause.name));
  }

  bool admit_new_column(const std::string& name) {
    return !contains(columns(), comparable_name(db_.dialect(), name)) ||
           skip(fmt::format("the column `{}.{}` exists already", table_, name));
  }

  // A missing table is the engine's to report.
  bool admit_column_drop(const std::string& name) {
    return columns().empty() || std::erase(columns(), comparable_name(db_.dialect(), name)) > 0 ||
           skip(fmt::format("the column `{}.{}` is gone already", table_, name));
  }

  /// Whether the table has this constraint, and no earlier clause drops it.
  bool keeps_constraint(const std::string& name) {
    return !contains(dropped_constraints_, name) && has_constraint(db_, table_, name);
  }

  /// A foreign key also replaces the one that an inline REFERENCES made on the same columns.
  void replace_constraint(const Effect& clause) {
    if (clause.name.empty()) return;
    std::vector<std::string> replaced{clause.name};
    if (!clause.key_columns.empty())
      replaced.push_back(fmt::format("{}_{}_fkey", table_, join(clause.key_columns, "_")));
    for (const std::string& name : replaced) {
      if (!keeps_constraint(name)) continue;
      dropped_constraints_.push_back(name);
      precede("DROP CONSTRAINT " + quote_name(db_.dialect(), name),
              fmt::format("it replaces the constraint `{}`", name));
    }
  }

  // Stacks drops the default at every change of type, even a serial's. varve drops only one that would make
  // the statement fail.
  void drop_blocking_default(const Effect& clause) {
    if (!default_blocks_retyping(db_, table_, clause.name, clause.new_type)) return;
    precede(
        fmt::format("ALTER COLUMN {} DROP DEFAULT", quote_name(db_.dialect(), clause.name)),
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
    if (!columns_) columns_ = look_up_columns(db_, table_);
    return *columns_;
  }

  Connection& db_;
  const Effects& statement_;
  const std::string& table_;
  Source source_;
  std::optional<std::vector<std::string>> columns_;
  std::vector<std::string> dropped_constraints_;
  std::vector<std::string> kept_;
  std::vector<std::string> reasons_;
};

/// Creating an enum type that exists adds the values that it lacks.
std::optional<Substitution> extend_enum(Connection& db, const Effect& creation) {
  const Dialect dialect = db.dialect();
  std::string type = quote_name(dialect, creation.name);
  if (!creation.qualifier.empty()) type = quote_name(dialect, creation.qualifier) + "." + type;
  const std::optional<std::vector<std::string>> existing =
      creation.is_enum ? look_up_enum(db, type) : std::nullopt;
  if (!existing) return std::nullopt;
  Substitution substitution{.reason = fmt::format("the type `{}` exists already", creation.name)};
  for (const std::string& value : creation.members) {
    if (contains(*existing, value)) continue;
    substitution.statements.push_back(
        fmt::format("ALTER TYPE {} ADD VALUE {}", type, quote_text(dialect, value)));
    substitution.reason += fmt::format(", and gains `{}`", value);
  }
  return substitution;
}

/// Stacks adds `uuid` columns after the history has run, so its files may name one that a fresh database
/// lacks. SQLite would read the quoted name as a string, and copy or index that word. This adds the column
/// first.
std::optional<Substitution> supply_missing_uuid(Connection& db, const Effects& effects) {
  const Column uuid = uuid_column(db.dialect());
  const auto exists_without_uuid = [&](const std::string& table) {
    const std::vector<std::string> columns = look_up_columns(db, table);
    return !columns.empty() && !contains(columns, uuid.name);
  };
  std::vector<std::string> lacking;
  for (const std::vector<std::string>& owners : possible_owners_of(db.dialect(), effects, uuid.name)) {
    if (std::ranges::all_of(owners, exists_without_uuid) && !contains(lacking, owners.front()))
      lacking.push_back(owners.front());
  }
  if (lacking.empty()) return std::nullopt;

  Substitution substitution{.reason =
                                fmt::format("`{}` first gains the column `uuid`", join(lacking, "` and `"))};
  for (const std::string& table : lacking) {
    for (Statement& each : render(db.dialect(), {AddColumn{table, uuid}}, {}).statements)
      substitution.statements.push_back(std::move(each.sql));
  }
  substitution.statements.emplace_back(effects.sql);
  return substitution;
}

}  // namespace

std::optional<Substitution> replay_foreign(Connection& db, const Effects& effects) {
  const Dialect dialect = db.dialect();
  if (alters_local_table(dialect, effects))
    return Alteration(db, effects, Alteration::Source::foreign_file).rewrite();
  if (!effects.changes.empty() && effects.changes.front().is(Verb::create, Kind::type)) {
    if (capabilities_of(dialect).enums == EnumForm::check_constraint)
      return Substitution{.reason = "SQLite has no enum types"};
    return extend_enum(db, effects.changes.front());
  }
  return by_engine(dialect).uses_uuid_early ? supply_missing_uuid(db, effects) : std::nullopt;
}

// A guard keeps its answer in the session, which a resumed run would not have, so varve asks the catalog
// itself.
std::optional<Substitution> replay_framework(Connection& db, std::string_view statement) {
  if (const std::optional<std::string> addition = rules_of(db.dialect()).without_guard(statement)) {
    Substitution unguarded{.reason = "varve checks the catalog itself"};
    if (addition->empty()) return unguarded;
    return replay_framework(db, *addition).value_or(Substitution{{*addition}, unguarded.reason});
  }
  const Effects effects = effects_of(db.dialect(), statement);
  if (!alters_local_table(db.dialect(), effects)) return std::nullopt;
  return Alteration(db, effects, Alteration::Source::framework_file).rewrite();
}

}  // namespace varve::stacks
