#pragma once

// The one reader of what a statement does, as far as its own words tell. Names are bare. What depends on
// the engine, such as whether a statement can be in a transaction, is for its `Rules` to say.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.hpp"

namespace varve {

/// One thing done to one object.
struct Effect {
  enum class Verb : std::uint8_t { create, drop, rename, alter };
  enum class Kind : std::uint8_t { table, column, index, constraint, type, view, trigger, other };

  Verb verb = Verb::create;
  Kind kind = Kind::table;
  std::string name;  ///< Empty for an index or constraint that the statement does not name.
  /// The table that it is, or that it belongs to. Empty where DROP INDEX or DROP TRIGGER does not say.
  std::string table;
  std::string new_name;   ///< Of a rename.
  std::string qualifier;  ///< The schema or database, where the statement names one.
  /// A new table's columns, the plain columns of a new index, the values given to an enum type, or the index
  /// that becomes a partition of this one.
  std::vector<std::string> members;
  std::vector<std::string> key_columns;  ///< Of a new foreign key.
  std::string_view new_type;             ///< The SQL after ALTER COLUMN ... TYPE; a view into the input.
  bool is_enum = false;                  ///< Of a new type.
  bool unique = false;                   ///< Of a new index.
  bool conditional = false;              ///< IF EXISTS, IF NOT EXISTS or OR REPLACE.
  bool replaces = false;                 ///< OR REPLACE.
  bool cascades = false;                 ///< Of a drop.
  bool temporary = false;
  /// Its clause of an ALTER TABLE, else the whole statement; a view into the input.
  std::string_view sql;

  [[nodiscard]] bool is(Verb a_verb, Kind a_kind) const { return verb == a_verb && kind == a_kind; }
};

/// What the first words of a statement tell. Reading them is quick, however long the statement is.
struct StatementHead {
  enum class Action : std::uint8_t {
    schema,     ///< CREATE, ALTER, DROP, RENAME or COMMENT.
    data,       ///< INSERT, UPDATE, DELETE, REPLACE, MERGE, TRUNCATE, COPY or LOAD.
    query,      ///< SELECT, VALUES, SHOW or EXPLAIN. A function that it calls may still write.
    setting,    ///< SET, RESET, PRAGMA or USE.
    begin,      ///< Of a transaction.
    commit,     ///< Also END.
    rollback,   ///< Of the whole transaction.
    savepoint,  ///< SAVEPOINT, RELEASE or ROLLBACK TO.
    other,      ///< DO, CALL, GRANT, VACUUM and whatever else may do anything.
  };

  Action action = Action::other;
  std::string_view sql;  ///< The whole statement.
  Token verb;            ///< Its first word.
  /// Of a schema statement: the words for its kind of object in lower case, such as `unique index`.
  std::string object;
  bool runs_code = false;  ///< DO, CALL, PREPARE, EXECUTE or a block, whose statements are not read here.
  std::string_view modes;  ///< What a BEGIN asks of its transaction, such as an isolation level.
  bool chains = false;     ///< Whether a COMMIT or ROLLBACK starts the next transaction at once.

  [[nodiscard]] bool changes_data() const { return action == Action::data; }
  /// Whether it starts or ends a transaction.
  [[nodiscard]] bool controls_transaction() const {
    return action == Action::begin || action == Action::commit || action == Action::rollback;
  }
};

struct SettingChange {
  std::string name;   ///< In lower case, without its scope.
  std::string value;  ///< Its first token, in lower case. Empty for a PRAGMA that only asks.
};

struct Effects : StatementHead {
  std::string table;      ///< That it creates, alters, drops, indexes, puts a trigger on or writes to.
  std::string qualifier;  ///< Of the table that it writes to, where it names one.
  std::vector<Effect> changes;
  std::vector<std::string> references;  ///< The tables that its new foreign keys point to.
  std::vector<SettingChange> settings;  ///< Of a SET or PRAGMA.
  bool if_exists = false;               ///< It alters or drops something only if that is there.
  bool sets_counter = false;            ///< It gives a sequence or an AUTO_INCREMENT its next value.
  /// It empties a table, or gives it rows with their ids, as a dump does and a person would not.
  bool restores_rows = false;

  /// Whether it is an ALTER TABLE, with one of `changes` for each of its clauses.
  [[nodiscard]] bool alters_table() const {
    return verb.is("ALTER") && object == "table" && !changes.empty();
  }
};

// None of these throws.

/// A statement that starts with WITH counts as `data` here, since it may write.
StatementHead head_of(Dialect dialect, std::string_view statement);

/// Of a data statement it reads only as far as the table's name.
Effects effects_of(Dialect dialect, std::string_view statement);

/// For each place where a data statement or a CREATE INDEX names `column`, the tables that it could belong
/// to.
std::vector<std::vector<std::string>> possible_owners_of(Dialect dialect, const Effects& statement,
                                                         std::string_view column);

/// Whether the text holds several statements, as it may under a DELIMITER, or a body of them.
bool is_compound(Dialect dialect, std::string_view statement);

}  // namespace varve
