#pragma once

// A schema in one dialect's physical form: what a source asks for, and what introspection reports.
// Objects refer to each other by name. Expressions are SQL; every name is bare text.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/object.hpp"

namespace varve {

/// Of one table. An engine, and varve too, compares each new index with all the others.
inline constexpr std::size_t kMostIndexes = 1000;

/// Stacks' logical types, and `other` for whatever else an engine has.
enum class TypeKind : std::uint8_t {
  string,
  text,
  boolean,
  integer,
  bigint,
  real,
  double_precision,
  decimal,
  date,
  datetime,
  timestamptz,
  json,
  enumeration,
  other,
};

/// The name in Stacks' snapshot, such as `float` or `enum`.
std::string_view name_of(TypeKind kind);
std::optional<TypeKind> parse_type_kind(std::string_view name);

/// What the engine's dump shows, and that changes nothing of what a definition means. It is carried along,
/// and never makes two values differ.
template <class Value>
struct Cosmetic {
  Value value{};
  bool operator==(const Cosmetic& /*other*/) const { return true; }
};

/// A kind stands for exactly one spelling in each dialect, and any other spelling is `other`. SQLite has
/// `text`, `integer`, `real` and `enumeration` (TEXT with a CHECK of its values). MySQL has neither
/// `real` nor `timestamptz`.
struct ColumnType {
  TypeKind kind = TypeKind::text;
  int size = 0;                     ///< A string's length, or a decimal's precision.
  int scale = 0;                    ///< Of a decimal.
  std::vector<std::string> values;  ///< Of an enumeration, in order.
  std::string name;                 ///< A PostgreSQL enumeration's type, or the SQL of an `other`.
  Cosmetic<int> display_width;      ///< MariaDB: the 3 of `int(3)`, unless it is the usual one.
  bool operator==(const ColumnType&) const = default;
};

struct Column {
  std::string name;
  ColumnType type;
  bool nullable = true;
  std::string default_sql;      ///< Valid after DEFAULT. Empty for none, for NULL, and with `auto_increment`.
  bool auto_increment = false;  ///< AUTOINCREMENT, serial, identity or AUTO_INCREMENT.
  std::string collation;        ///< Empty when the table's or the type's applies.
  std::string generated;        ///< The expression of a generated column, without its parentheses.
  bool stored = false;          ///< Whether a generated column is STORED.
  bool invisible = false;       ///< MySQL.
  std::string sequence;         ///< PostgreSQL: the sequence behind a serial column. Empty for identity.
  std::string extra;            ///< Clauses that varve does not model, as SQL: COMMENT, ON UPDATE and so on.
  Cosmetic<bool> says_not_null;      ///< SQLite: a rowid cannot be NULL, whether it is declared so or not.
  Cosmetic<bool> implies_collation;  ///< MySQL: it names only a character set, which was once its table's.
  bool operator==(const Column&) const = default;
};

/// A column or an expression.
struct IndexPart {
  std::string column;
  std::string expression;  ///< Without enclosing parentheses.
  int prefix = 0;          ///< MySQL: how many leading characters are indexed, or 0 for all.
  std::string extra;       ///< DESC, COLLATE or an operator class, as SQL.
  bool operator==(const IndexPart&) const = default;
};

struct Index {
  std::string name;  ///< Empty for an unnamed UNIQUE constraint on SQLite.
  std::vector<IndexPart> parts;
  bool unique = false;
  std::string where;
  bool constraint = false;  ///< Declared as a UNIQUE constraint, so DROP INDEX cannot remove it.
  bool valid = true;        ///< False after a failed concurrent build on PostgreSQL.
  std::string method;       ///< Empty for a B-tree; else `gin`, `FULLTEXT` and so on.
  std::string extra;        ///< SQL that follows the parts: INCLUDE, WITH, ON CONFLICT and so on.
  bool operator==(const Index&) const = default;
};

struct PrimaryKey {
  std::string name;                  ///< PostgreSQL only.
  std::vector<std::string> columns;  ///< Empty when the table has none.
  std::string extra;                 ///< MySQL: USING and KEY_BLOCK_SIZE, as SQL.
  bool operator==(const PrimaryKey&) const = default;
};

struct ForeignKey {
  std::string name;  ///< May be empty on SQLite.
  std::vector<std::string> columns;
  std::string target;
  std::vector<std::string> target_columns;  ///< Empty on SQLite when the target's primary key is implied.
  std::string on_delete;                    ///< In capitals. Empty for NO ACTION, and on MySQL for RESTRICT.
  std::string on_update;
  std::string extra;  ///< DEFERRABLE, MATCH, NOT VALID and so on, as SQL.
  bool operator==(const ForeignKey&) const = default;
};

struct Check {
  std::string name;        ///< May be empty on SQLite.
  std::string expression;  ///< Without enclosing parentheses.
  std::string extra;       ///< NO INHERIT, NOT VALID or NOT ENFORCED.
  bool operator==(const Check&) const = default;
};

/// PostgreSQL: how a table is a partition of another, or inherits from others.
struct Lineage {
  std::vector<std::string> parents;
  std::string parents_sql;             ///< The same, as a list in SQL.
  std::string bound;                   ///< Of a partition: FOR VALUES, or DEFAULT.
  std::vector<std::string> inherited;  ///< The columns and checks that an heir does not declare itself.
  /// Of a partition: its indexes that are part of one of its parent's, each with that one's name.
  std::map<std::string, std::string> attached;
  bool operator==(const Lineage&) const = default;
};

struct Table {
  std::string name;             ///< With a `schema`, that and a dot come first.
  std::vector<Column> columns;  ///< In declaration order.
  PrimaryKey primary_key;
  std::vector<Index> indexes;
  std::vector<ForeignKey> foreign_keys;
  std::vector<Check> checks;
  std::string options;  ///< SQL that follows the closing parenthesis: STRICT, DEFAULT CHARSET and so on.
  Cosmetic<std::string> remarks;  ///< SQLite: the comments in its definition.
  std::string schema;             ///< Empty for the one that holds the ledger.
  Lineage lineage;
  bool operator==(const Table&) const = default;
};

struct Schema {
  std::map<std::string, Table, std::less<>> tables;
  /// PostgreSQL's enum types with their values, whether a column uses them or not.
  std::map<std::string, std::vector<std::string>, std::less<>> enums;
  std::vector<Object> objects;  ///< Each comes after the objects that it uses.
  /// By table: the objects that its columns, checks and indexes use, and the tables that it is made from.
  std::map<std::string, std::vector<ObjectId>, std::less<>> table_uses;

  /// The roles that stand for whoever runs the migrations. `objects` does not say that they own anything.
  std::vector<std::string> own_roles;
  /// The schemas that were not read, since each has a history of its own.
  std::vector<std::string> other_histories;

  [[nodiscard]] bool empty() const { return tables.empty() && enums.empty() && objects.empty(); }
  bool operator==(const Schema&) const = default;
};

/// A table's name without the `schema` that it starts with, if it has one.
inline std::string without_schema(std::string_view table, std::string_view schema) {
  return std::string(table.substr(schema.empty() ? 0 : schema.size() + 1));
}

/// Adds or replaces a table, with the enum types of its columns.
void add_table(Schema& schema, Table table);

/// An index on whole columns, with no other clause.
Index plain_index(std::string name, const std::vector<std::string>& columns, bool unique = false);

/// Whether the engine numbers the column's rows.
bool has_counter(const Column& column);
/// Whether two columns are equal even in what is `Cosmetic`.
bool are_identical(const Column& a, const Column& b);

/// The table's indexes, with that of its primary key.
std::vector<Index> all_indexes_of(const Table& table);

/// The plain columns among an index's parts.
std::vector<std::string> columns_of(const Index& index);

}  // namespace varve
