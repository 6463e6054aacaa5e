#pragma once

// What an engine does in its own way, and needs no database for. `rules_of` gives each dialect's.

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "engine/common/rolling_rules.hpp"
#include "engine/common/script.hpp"
#include "schema/change.hpp"
#include "schema/logical_table.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/splitter.hpp"

namespace varve {

/// How one statement of a file must be run.
enum class Handling : std::uint8_t {
  transactional,
  alone,  ///< The engine refuses it in a transaction, or commits around it.
  /// MySQL's SET TRANSACTION, which the next transaction uses up whoever starts it.
  next_transaction,
  // The file's own transaction statements, which never reach the engine as written.
  begin,
  commit,
  rollback,
};

/// Something in a table that the engine would refuse, or would accept and then get wrong.
struct TableFlaw {
  Diagnostic problem;
  std::string member;  ///< Where to point the user. Empty for the table itself.
};

/// The parts of the ledger's SQL that differ between engines.
struct LedgerSql {
  /// A query for those of the tables `{0}`, a list in parentheses, that exist in the schema `{1}`.
  std::string_view existing_tables;
  /// A query for the columns of `migrations` in the schema `{}`: the name, whether an INSERT must give a
  /// value, and whether it can hold any file's name.
  std::string_view ledger_columns;
  std::string_view ledger_definition;  ///< What follows the name in its CREATE TABLE, exactly as in Stacks.
  /// A statement of a dump that needs a table which the engine makes along with the ledger.
  std::string_view clears_counters;
  std::string_view ledger_sequence;  ///< Where a dump has the ledger's counter apart from its table.

  // For varve's own tables.
  std::string_view table_options;
  std::string_view key_type = "TEXT";
  std::string_view note_type = "TEXT";
  bool binary = false;      ///< Those two types hold bytes, whatever character set a file has switched to.
  bool has_replace = true;  ///< REPLACE INTO
};

class Rules {
 public:
  Rules() = default;
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;
  virtual ~Rules() = default;

  // Schemas.

  /// The table as the engine would make it.
  [[nodiscard]] virtual Table physical_form(const LogicalTable& table) const = 0;
  /// Whether two types that are spelled differently hold and compare values in the same way.
  [[nodiscard]] virtual bool stores_alike(const ColumnType& /*a*/, const ColumnType& /*b*/) const {
    return false;
  }
  /// Beyond those that `Capabilities` describe.
  [[nodiscard]] virtual std::vector<TableFlaw> flaws_of(const Table& /*table*/) const { return {}; }
  /// Corrects the collations in `merged`, which came of merging `wanted` into tables whose columns and keys
  /// were those of `old`. Only an engine with `table_collations` is asked.
  virtual void settle_collations(Schema& /*merged*/, const Schema& /*old*/, const Schema& /*wanted*/) const {}

  /// Whether `render` can turn one version of an object into the other, and leave what uses it in place.
  [[nodiscard]] virtual bool changes_in_place(const Object& before, const Object& after) const = 0;
  /// The definition of a trigger that is to fire just before another. Only an engine with
  /// `fires_triggers_in_order` is asked.
  [[nodiscard]] virtual std::string placed_before(const Object& trigger, const Object& /*next*/) const {
    return trigger.definition;
  }
  /// The options that a table must have while its members change, on its way from some to others.
  [[nodiscard]] virtual std::string options_meanwhile(const std::string& before,
                                                      const std::string& /*after*/) const {
    return before;
  }
  /// Whether the change sets an option that the `live` table has otherwise than either side of it.
  [[nodiscard]] virtual bool overwrites_options(const AlterTable& /*change*/,
                                                std::string_view /*live*/) const {
    return false;
  }

  // Writing SQL.

  /// The SQL for changes to `schema`, which is how the database stands before the first of them.
  [[nodiscard]] virtual Script render(const Changes& changes, Schema schema, RenderOptions options) const = 0;
  [[nodiscard]] virtual std::string type_sql(const ColumnType& type) const = 0;
  /// A condition that holds where the SQL `value`, of the column's old type and not NULL, would not fit
  /// its new type or would be changed by it. Empty only when no value can.
  [[nodiscard]] virtual std::string misfit_condition(const AlterColumn& change,
                                                     const std::string& value) const = 0;
  /// The SQL `value`, made to compare as one of that type does.
  [[nodiscard]] virtual std::string typed(const std::string& value, const ColumnType& type) const;
  /// The same for a column's own collation, which may be empty.
  [[nodiscard]] virtual std::string collated(const std::string& value,
                                             const std::string& /*collation*/) const {
    return value;
  }
  [[nodiscard]] virtual const LedgerSql& ledger_sql() const = 0;
  /// A query for the name and the type of each of a view's columns.
  [[nodiscard]] virtual std::string columns_query(const Object& view) const = 0;

  /// Null where a database has one user at a time, so that no two releases meet.
  [[nodiscard]] virtual const RollingRules* rolling() const { return nullptr; }

  // Additions that may have been made already.

  /// A statement from `render`, with IF NOT EXISTS or the like wherever the engine has such words.
  [[nodiscard]] virtual std::string if_missing(const std::string& statement) const;
  /// Where the engine lacks those words, the statement with others around it that ask the catalog first.
  [[nodiscard]] virtual std::vector<std::string> with_guard(const std::string& statement) const {
    return {statement};
  }
  /// Undoes `with_guard`: the addition for the statement that holds it, and "" for the rest of its guard.
  /// Nothing for a statement that is no part of a guard.
  [[nodiscard]] virtual std::optional<std::string> without_guard(std::string_view /*statement*/) const {
    return std::nullopt;
  }

  // Running a file's SQL.

  [[nodiscard]] virtual std::unique_ptr<SplittingRules> splitting_rules() const = 0;
  /// `no_transaction` is the file's marker, under which a routine may commit.
  [[nodiscard]] Handling handling_of(const StatementHead& statement, bool no_transaction) const;
  /// Whether the statement means something else if the file's own COMMIT, before or after it, is put off.
  [[nodiscard]] virtual bool depends_on_a_commit(const StatementHead& /*statement*/) const { return false; }
  /// Whether it would release the lock that keeps other runners out.
  [[nodiscard]] virtual bool releases_locks(const StatementHead& /*statement*/) const { return false; }
  /// What in a statement would reach outside a server's database, if anything does: other databases, roles,
  /// the server's settings or its files. It is a guard against accidents, not against an attacker.
  /// `elsewhere` is from `ServerSession::names_outside`.
  [[nodiscard]] virtual std::optional<std::string> reach_outside(
      std::string_view /*sql*/, const std::set<std::string>& /*elsewhere*/) const {
    return std::nullopt;
  }

 protected:
  /// The part of `physical_form` that the engines share. The result has every member named, but it still has
  /// logical types and no defaults. Its columns are in the order of `logical`.
  static Table lower_table(Dialect dialect, const LogicalTable& logical);
  /// For a statement that neither starts nor ends a transaction.
  [[nodiscard]] virtual Handling handling_of_work(const StatementHead& statement,
                                                  bool no_transaction) const = 0;
};

/// Whether a SELECT, DO or SET calls the function, whose name is given in lower case.
bool calls_function(const StatementHead& statement, std::string_view function);

}  // namespace varve
