#pragma once

// What a database holds besides its tables: views, routines, triggers, grants and so on.

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// Where no dependency says otherwise, objects are created in this order.
enum class ObjectKind : std::uint8_t {
  schema,
  extension,
  collation,
  text_search_dictionary,
  text_search_configuration,
  type,
  domain,
  sequence,
  function,
  procedure,
  aggregate,
  operator_symbol,
  cast,
  table,   ///< As an `Object`, a virtual table. Any other is a `Table`.
  column,  ///< Only in an `ObjectId`.
  constraint,
  view,
  materialized_view,
  index,
  statistics,
  trigger,
  rule,
  policy,
  event,
  publication,
  published_table,
  // Properties of something else: see `Object::is_property`.
  sequence_name,  ///< Of an identity column, where it is not the one that the engine would choose.
  setting,
  comment,
  owner,
  grant,
  // Last, so that they do not act on the creation of the others.
  default_privileges,
  event_trigger,
  unsupported,  ///< The catalog has it, and varve cannot write it. Its name says what it is.
};

/// In lower case, as SQL calls it: `materialized view`.
std::string_view name_of(ObjectKind kind);
ObjectKind parse_object_kind(std::string_view name);

/// Names an object, an enum type, a table, or a table's column, index or constraint.
struct ObjectId {
  ObjectKind kind = ObjectKind::table;
  std::string name;  ///< `schema.name` outside the schema that holds the ledger.
  std::string table;
  auto operator<=>(const ObjectId&) const = default;
};

struct Object {
  ObjectKind kind = ObjectKind::view;
  std::string name;        ///< As in `ObjectId`. On PostgreSQL a routine's has the types of its arguments.
  std::string table;       ///< The table or view that it is attached to, if any.
  std::string definition;  ///< The statement that creates it, without a final semicolon.
  std::string identity;    ///< The SQL that follows DROP: `TRIGGER stamp ON users`. Empty for a property.
  /// What must exist before it. PostgreSQL records this; elsewhere it is the tables and views that it names.
  std::vector<ObjectId> uses;
  /// Code or arguments that the engine keeps as mere text, and so neither checks nor follows a rename into.
  std::string body;
  /// The new owner or the grantee. On MySQL the definer, unless that is the account which is connected.
  std::string role;
  /// MySQL: the session variables that it was created under, and runs under. The values are SQL.
  std::map<std::string, std::string> session;
  /// What the engine made of the definition: the columns of a view, a virtual table or a composite type, or
  /// the version of an extension.
  std::vector<std::string> shape;
  /// MySQL: the other accounts that have privileges on a routine, and lose them when it is dropped.
  std::vector<std::string> grantees;

  [[nodiscard]] ObjectId id() const { return {kind, name, table}; }
  /// Whether it only says something about its `subject`, and goes when that is dropped.
  [[nodiscard]] bool is_property() const {
    return kind >= ObjectKind::sequence_name && kind <= ObjectKind::grant;
  }
  /// Whether it is a property that two databases with one history may well have differently.
  [[nodiscard]] bool is_local() const {
    return kind == ObjectKind::owner || kind == ObjectKind::grant || kind == ObjectKind::sequence_name;
  }
  [[nodiscard]] const ObjectId& subject() const { return uses.front(); }
  [[nodiscard]] bool is_view() const {
    return kind == ObjectKind::view || kind == ObjectKind::materialized_view;
  }
  [[nodiscard]] bool is_routine() const {
    return kind >= ObjectKind::function && kind <= ObjectKind::aggregate;
  }
  /// PostgreSQL refuses to change the type of a column that such an object uses. It adapts any other kind.
  [[nodiscard]] bool blocks_retyping() const {
    return is_view() || is_routine() || (kind >= ObjectKind::trigger && kind <= ObjectKind::policy);
  }
  /// Of a property, its name without its subject's: `to PUBLIC on`, `STORAGE of`.
  [[nodiscard]] std::string_view aspect() const;
  /// Without its schema and its arguments, as other SQL mentions it.
  [[nodiscard]] std::string_view bare_name() const;
  /// For messages: `view names`, `comment on column users.name`.
  [[nodiscard]] std::string title() const;
  bool operator==(const Object&) const = default;
};

}  // namespace varve
