#pragma once

// Changes are a closed set over the physical schema. Each holds enough to be reversed.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/schema.hpp"

namespace varve {

/// With its keys, indexes and enum types. Read back from a file's header, its members have names only.
struct CreateTable {
  Table definition;
  bool operator==(const CreateTable&) const = default;
};
struct DropTable {
  Table definition;
  bool operator==(const DropTable&) const = default;
};
struct RenameTable {
  std::string from;
  std::string to;
  std::string from_schema;  ///< Both are empty unless it moves, and as in `Table::schema` if it does.
  std::string to_schema;
  bool operator==(const RenameTable&) const = default;
};
struct AddColumn {
  std::string table;
  Column column;
  std::string backfill;        ///< SQL for the value of existing rows.
  std::optional<Column> twin;  ///< The column whose values it is to hold too.
  bool operator==(const AddColumn&) const = default;
};
struct DropColumn {
  std::string table;
  Column column;
  std::optional<Column> twin;  ///< The column that holds its values too.
  bool operator==(const DropColumn&) const = default;
};
struct RenameColumn {
  std::string table;
  std::string from;
  std::string to;
  bool operator==(const RenameColumn&) const = default;
};
/// Both sides have the same name.
struct AlterColumn {
  std::string table;
  Column before;
  Column after;
  std::string backfill;  ///< SQL for the value of rows that hold NULL.
  std::map<std::string, std::string> renamed_values;
  bool operator==(const AlterColumn&) const = default;
};
/// Gives existing rows their value, in batches that each commit.
struct FillColumn {
  std::string table;
  Column column;         ///< Required, if the rows are fit for that afterwards.
  std::string backfill;  ///< SQL for the value of rows that hold NULL.
  std::string source;    ///< Or else the column from which a trigger copies, whenever a row is written.
  bool operator==(const FillColumn&) const = default;
};
struct AddPrimaryKey {
  std::string table;
  PrimaryKey key;
  bool operator==(const AddPrimaryKey&) const = default;
};
struct DropPrimaryKey {
  std::string table;
  PrimaryKey key;
  bool operator==(const DropPrimaryKey&) const = default;
};
struct AddIndex {
  std::string table;
  Index index;
  bool operator==(const AddIndex&) const = default;
};
struct DropIndex {
  std::string table;
  Index index;
  bool operator==(const DropIndex&) const = default;
};
struct AddForeignKey {
  std::string table;
  ForeignKey key;
  bool operator==(const AddForeignKey&) const = default;
};
struct DropForeignKey {
  std::string table;
  ForeignKey key;
  bool operator==(const DropForeignKey&) const = default;
};
struct AddCheck {
  std::string table;
  Check check;
  bool operator==(const AddCheck&) const = default;
};
struct DropCheck {
  std::string table;
  Check check;
  bool operator==(const DropCheck&) const = default;
};
/// Gives an index or a constraint another name, and changes nothing else.
struct RenameMember {
  enum class Kind : unsigned char { index, primary_key, foreign_key, check };
  std::string table;
  Kind kind = Kind::index;
  std::string from;
  std::string to;
  bool operator==(const RenameMember&) const = default;
};
/// Changes what is said of a table as a whole.
struct AlterTable {
  struct Form {
    std::string options;
    Lineage lineage;
    bool operator==(const Form&) const = default;
  };
  std::string table;
  Form before;
  Form after;
  bool operator==(const AlterTable&) const = default;
};

/// Holds a table's rows while it is dropped and made again, in one file, and then puts them back.
struct CarryRows {
  enum class Way : unsigned char { out, back };
  std::string table;
  std::vector<std::string> columns;
  Way way = Way::out;
  bool operator==(const CarryRows&) const = default;
};

/// Creates an object, drops one, or changes one in place.
struct ChangeObject {
  std::optional<Object> before;
  std::optional<Object> after;
  bool operator==(const ChangeObject&) const = default;
};

/// The alternatives are in the order in which one table's changes are made.
using Change =
    std::variant<RenameTable, CreateTable, DropForeignKey, DropCheck, DropIndex, DropPrimaryKey, RenameColumn,
                 RenameMember, AddColumn, AlterColumn, FillColumn, DropColumn, AddPrimaryKey, AddIndex,
                 AddCheck, AddForeignKey, AlterTable, DropTable, CarryRows, ChangeObject>;
using Changes = std::vector<Change>;

template <class... Kinds>
bool is_one_of(const Change& change) {
  return (std::holds_alternative<Kinds>(change) || ...);
}

/// SQLite makes most changes by copying a table. Whatever else the live table has would be lost, so the
/// file's guards refuse to go on.
struct Rebuild {
  std::string table;
  std::vector<std::string> columns;  ///< Those that the file expects, by their names before it runs.
  std::vector<std::string> objects;  ///< Likewise its indexes and triggers.
  bool operator==(const Rebuild&) const = default;
};

/// The table that the change is about, by its name afterwards. Empty for an object that is attached to none.
const std::string& table_of(const Change& change);

/// The tables that the changes are about, and those at the other end of their foreign keys.
std::vector<std::string> tables_locked_by(const Changes& changes);

/// The SQL that fills a column's existing rows. Empty if the change has none.
std::string_view backfill_of(const Change& change);

/// The column with only those properties replaced that the change is about.
Column altered(Column column, const AlterColumn& change);

/// The changes that undo these, in the order in which to make them. Dropped data does not come back.
Changes inverse(const Changes& changes);

/// Makes the change to a schema value. Expressions are SQL, so a rename does not reach into them.
/// What the change names and the schema lacks is passed over.
void apply(const Change& change, Schema& schema);

}  // namespace varve
