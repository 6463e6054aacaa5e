#include "diff/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

using Kind = Difference::Kind;
using Part = Difference::Part;

std::string title_of(const Index& index) {
  return index.name.empty() ? join(columns_of(index), "+") : index.name;
}
std::string title_of(const ForeignKey& key) { return join(key.columns, "+"); }
std::string title_of(const Check& check) { return check.name.empty() ? check.expression : check.name; }

bool starts_with(const std::vector<std::string>& columns, const std::vector<std::string>& first) {
  return columns.size() >= first.size() && std::equal(first.begin(), first.end(), columns.begin());
}

class TableComparison {
 public:
  TableComparison(const Table& actual, const Table& expected, Likeness like)
      : actual_(actual), expected_(expected), like_(like) {}

  std::vector<Difference> run() {
    for (const Column& column : expected_.columns) {
      if (const Column* found = find_named(actual_.columns, column.name)) {
        compare(*found, column);
      } else {
        note(Kind::missing, Part::column, column.name);
      }
    }
    for (const Column& column : actual_.columns) {
      if (find_named(expected_.columns, column.name) == nullptr) note(Kind::extra, Part::column, column.name);
    }
    if (actual_.primary_key.columns != expected_.primary_key.columns)
      note(Kind::differs, Part::primary_key, "", "columns");
    else if (is_exact() && actual_.primary_key.extra != expected_.primary_key.extra)
      note(Kind::differs, Part::primary_key, "", "definition");
    compare(&Table::indexes, Part::index);
    compare(&Table::foreign_keys, Part::foreign_key);
    compare(&Table::checks, Part::check);
    if (is_exact() && (actual_.lineage.parents != expected_.lineage.parents ||
                       actual_.lineage.bound != expected_.lineage.bound))
      note(Kind::differs, Part::table, "", "parents or bounds");
    if (is_exact() && !like_.same_sql(actual_.options, expected_.options))
      note(Kind::differs, Part::table, "", "options");
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_exact() const { return like_.strictness == Strictness::exact; }

  void note(Kind kind, Part part, std::string name, std::string aspect = {}) {
    found_.push_back({kind, part, expected_.name, std::move(name), std::move(aspect)});
  }

  void compare(const Column& actual, const Column& expected) {
    const auto check = [&](bool same, const char* aspect) {
      if (!same) note(Kind::differs, Part::column, expected.name, aspect);
    };
    // SQLite reports a key as nullable unless it is spelled out otherwise, which Stacks does not do.
    const bool is_key = contains(actual_.primary_key.columns, actual.name) && !is_exact();
    check(like_.same_type(actual.type, expected.type), "type");
    check(is_key || actual.nullable == expected.nullable, "nullability");
    check(like_.same_sql(actual.default_sql, expected.default_sql), "default");
    check(actual.auto_increment == expected.auto_increment, "auto-increment");
    check(like_.same_sql(actual.generated, expected.generated), "expression");
    check(same_collation(actual, expected), "collation");
    check(!is_exact() || like_.same_sql(actual.extra, expected.extra), "clauses");
  }

  /// A column that has its table's collation reports none.
  [[nodiscard]] bool same_collation(const Column& actual, const Column& expected) const {
    return equal_ignoring_case(actual.collation, expected.collation) ||
           (actual.collation.empty() && actual_.options.find(expected.collation) != std::string::npos);
  }

  template <class Member>
  void compare(std::vector<Member> Table::* members, Part part) {
    std::vector<Member> unmatched = actual_.*members;
    std::vector<const Member*> wanting;
    const auto take = [&](auto matches) {
      const auto found = std::ranges::find_if(unmatched, matches);
      if (found == unmatched.end()) return false;
      unmatched.erase(found);
      return true;
    };
    for (const Member& member : expected_.*members) {
      if (!take([&](const Member& each) {
            return same_identity(each, member) && like_.same_shape(each, member);
          })) {
        wanting.push_back(&member);
      }
    }
    for (const Member* member : wanting) {
      if (take([&](const Member& each) { return same_identity(each, *member); })) {
        note(Kind::differs, part, title_of(*member), "definition");
      } else if (!take([&](const Member& each) { return like_.same_shape(each, *member); }) &&
                 !is_superseded(*member)) {
        note(Kind::missing, part, title_of(*member));
      }
    }
    for (const Member& member : unmatched) note(Kind::extra, part, title_of(member));
  }

  /// MySQL drops the index that it made for a foreign key as soon as another can serve.
  template <class Member>
  [[nodiscard]] bool is_superseded(const Member& member) const {
    if constexpr (std::is_same_v<Member, Index>) {
      const std::vector<std::string> columns = columns_of(member);
      const auto needs_it = [&](const ForeignKey& key) { return key.columns == columns; };
      const auto serves = [&](const Index& index) { return starts_with(columns_of(index), columns); };
      return capabilities_of(like_.dialect).keys_create_indexes && !member.unique &&
             std::ranges::any_of(expected_.foreign_keys, needs_it) &&
             std::ranges::any_of(actual_.indexes, serves);
    }
    return false;
  }

  const Table& actual_;
  const Table& expected_;
  Likeness like_;
  std::vector<Difference> found_;
};

std::vector<Difference> in_expected_tables(const Schema& actual, const Schema& expected, Likeness like) {
  std::vector<Difference> found;
  for (const auto& [name, table] : expected.tables) {
    const Table* other = find_in(actual.tables, name);
    if (other == nullptr) {
      if (!contains(actual.other_histories, table.schema))
        found.push_back({Kind::missing, Part::table, name});
    } else if (*other != table) {
      append(found, differences(*other, table, like));
    }
  }
  return found;
}

using ObjectKey = std::tuple<ObjectKind, ObjectId, std::string>;

/// The names of properties and routines hold those of tables and types, so a prediction goes without them.
ObjectKey key_of(const Object& object, bool is_prediction) {
  ObjectId id = is_prediction && object.is_property() ? object.subject() : object.id();
  if (is_prediction) id.name = id.name.substr(0, id.name.find('('));
  return {object.kind, id, is_prediction ? object.role : ""};
}

/// Whether the catalog was read in a way that would not show the object.
bool is_out_of_sight(const Schema& schema, const Object& object) {
  const ObjectId id = object.is_property() ? object.subject() : object.id();
  const auto holds_it = [&](const std::string& name) {
    return id == ObjectId{ObjectKind::schema, name} ||
           (id.table.empty() ? id.name : id.table).starts_with(name + ".");
  };
  return std::ranges::any_of(schema.other_histories, holds_it) ||
         (object.is_property() && contains(schema.own_roles, object.role));
}

std::string sql_mode_of(const Object& object) {
  const std::string* mode = find_in(object.session, "sql_mode");
  return mode != nullptr ? *mode : "";
}

/// Each database puts an extension where it likes.
bool says_the_same(const Object& a, const Object& b, Likeness like) {
  return a.kind == ObjectKind::extension || like.same_sql(a.definition, b.definition);
}

/// The part of `differences` that is about views, triggers, grants and the like.
///
/// Under `Strictness::structure`, `expected` may be a prediction, whose text has not followed renames. Then
/// only what is missing or extra counts, and a property only if it is missing from something that is there.
std::vector<Difference> object_differences(const Schema& actual, const Schema& expected, Likeness like) {
  const bool is_prediction = like.strictness == Strictness::structure;
  const bool is_exact = like.strictness == Strictness::exact;
  std::map<std::string, const Object*> last_trigger;  // By table, among `actual`.
  const SchemaIndex present(actual);
  std::multimap<ObjectKey, const Object*> unmatched;
  for (const Object& object : actual.objects) unmatched.emplace(key_of(object, is_prediction), &object);

  std::vector<Difference> found;
  const auto note = [&](Kind kind, const Object& object, const char* aspect = "") {
    found.push_back({kind, Part::object, "", object.title(), aspect});
  };
  for (const Object& object : expected.objects) {
    if (const auto twin = unmatched.extract(key_of(object, is_prediction))) {
      if (!says_the_same(*twin.mapped(), object, like)) note(Kind::differs, object, "definition");
      if (is_exact && sql_mode_of(*twin.mapped()) != sql_mode_of(object))
        note(Difference::Kind::differs, object, "sql_mode");
      if (is_exact && object.kind == ObjectKind::trigger &&
          std::exchange(last_trigger[object.table], twin.mapped()) > twin.mapped())
        note(Difference::Kind::differs, object, "the order of firing");
      continue;
    }
    const bool went_with_subject =
        is_prediction && object.is_property() &&
        (object.kind == ObjectKind::sequence_name || !present.has(object.subject()));
    if (!went_with_subject && !is_out_of_sight(actual, object)) note(Kind::missing, object);
  }
  for (const auto& [key, object] : unmatched) {
    if (!is_prediction || !object->is_property()) note(Kind::extra, *object);
  }
  return found;
}

}  // namespace

std::vector<Difference> differences(const Table& actual, const Table& expected, Likeness like) {
  return TableComparison(actual, expected, like).run();
}

std::vector<Difference> differences(const Schema& actual, const Schema& expected, Likeness like) {
  std::vector<Difference> found = in_expected_tables(actual, expected, like);
  for (const auto& [name, table] : actual.tables) {
    if (!expected.tables.contains(name)) found.push_back({Kind::extra, Part::table, name});
  }
  append(found, object_differences(actual, expected, like));
  return found;
}

std::vector<Difference> shortfalls(const Schema& actual, const Schema& expected, Likeness like) {
  std::vector<Difference> found = in_expected_tables(actual, expected, like);
  std::erase_if(found, [](const Difference& each) { return each.kind == Kind::extra; });
  return found;
}

}  // namespace varve
