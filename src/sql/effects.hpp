#pragma once

// What one statement does, as far as its own words tell. Names are bare.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"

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
  /// A new table's columns, the plain columns of a new index, or the values given to an enum type.
  std::vector<std::string> members;
  bool unique = false;       ///< Of a new index.
  bool conditional = false;  ///< IF EXISTS, IF NOT EXISTS or OR REPLACE.
  bool temporary = false;
  /// Its clause of an ALTER TABLE, else the whole statement; a view into the input.
  std::string_view sql;

  [[nodiscard]] bool is(Verb a_verb, Kind a_kind) const { return verb == a_verb && kind == a_kind; }
};

struct Effects {
  enum class Action : std::uint8_t {
    schema,     ///< CREATE, ALTER, DROP, RENAME or COMMENT.
    data,       ///< INSERT, UPDATE, DELETE, REPLACE, MERGE, TRUNCATE, COPY or LOAD, also after WITH.
    query,      ///< SELECT, VALUES, SHOW or EXPLAIN. A function that it calls may still write.
    setting,    ///< SET, RESET, PRAGMA or USE.
    begin,      ///< Of a transaction.
    commit,     ///< Also END.
    rollback,   ///< Of the whole transaction.
    savepoint,  ///< SAVEPOINT, RELEASE or ROLLBACK TO.
    other,      ///< DO, CALL, GRANT, VACUUM and whatever else may do anything.
  };

  Action action = Action::other;
  std::string table;      ///< That it creates, alters, drops, indexes, puts a trigger on or writes to.
  std::string qualifier;  ///< Of the table that it writes to, where it names one.
  std::vector<Effect> changes;
  std::vector<std::string> references;  ///< The tables that its new foreign keys point to.

  [[nodiscard]] bool changes_data() const { return action == Action::data; }
  /// Whether it starts or ends a transaction.
  [[nodiscard]] bool controls_transaction() const {
    return action == Action::begin || action == Action::commit || action == Action::rollback;
  }
};

/// Never throws. Of a data statement it reads only the first few tokens, however long that is.
Effects effects_of(Dialect dialect, std::string_view statement);

}  // namespace varve
