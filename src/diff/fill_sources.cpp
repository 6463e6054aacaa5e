#include "diff/fill_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/backfill_order.hpp"
#include "diff/obstacles.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "schema/dependencies.hpp"
#include "schema/hazard.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// Null for any other change.
const Column* added_or_altered(const Change& change) {
  if (const auto* add = std::get_if<AddColumn>(&change)) return &add->column;
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr ? &alter->after : nullptr;
}

bool converts_rows(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && converts_values(*alter);
}

bool changes_values(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return !backfill_of(change).empty() ||
         (alter != nullptr &&
          (!alter->renamed_values.empty() || !holds_every_value(alter->before.type, alter->after.type)));
}

/// What the view has gained at the top of its query, as a `SELECT *` does. Nothing if it has changed
/// otherwise.
std::string gained_columns(Dialect dialect, const Object& before, const Object& after) {
  const auto take_apart = [dialect](const Object& view) {
    Cursor sql(dialect, view.definition);
    sql.skip_to({"SELECT"});
    const bool is_plain = sql.accept("SELECT") && !sql.at("DISTINCT");
    auto columns = split_list(dialect, sql.skip_to({"FROM"}));
    return std::pair(is_plain ? columns : decltype(columns)(), sql.rest());
  };
  const auto [old_columns, old_rest] = take_apart(before);
  auto [columns, rest] = take_apart(after);
  for (const std::string_view column : old_columns) {
    if (std::erase(columns, column) == 0) return "";
  }
  return rest == old_rest && !old_columns.empty() ? join(columns, ", ") : "";
}

class FillSearch {
 public:
  FillSearch(Dialect dialect, const Changes& changes, const Schema& real, const Schema& target)
      : dialect_(dialect), changes_(changes), present_(real), wanted_(target) {
    for (const Object& object : target.objects) {
      if (object.is_routine() || object.is_view()) by_name_[lower(object.bare_name())].push_back(&object);
    }
  }

  [[nodiscard]] std::set<ObjectId> sources_of(const Change& fill) const {
    std::set<ObjectId> sources;
    for (const Object* object : objects_read_by(fill)) {
      const Object* old = present_.object(object->id());
      const bool old_serves = old != nullptr && serves_as_it_is(*old, *object, table_of(fill));
      if (!old_serves) sources.insert(object->id());
      for (const Change& other : changes_) {
        if (!may_read(old_serves ? *old : *object, other)) continue;
        if (table_of(other) != table_of(fill)) {
          sources.insert({ObjectKind::table, table_of(other)});
        } else if (comes_too_late(other, fill) || (!old_serves && is_bound_to(*object, other))) {
          refuse(fill, *object, other);
        }
      }
    }
    return sources;
  }

 private:
  [[nodiscard]] std::vector<const Object*> objects_read_by(const Change& fill) const {
    std::vector<const Object*> found;
    add_named(backfill_of(fill), found);
    if (const auto* add = std::get_if<AddColumn>(&fill)) {
      add_named(add->column.default_sql, found);
      // A domain can have a default.
      if (add->column.default_sql.empty()) add_once(domain_of(add->column), found);
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      add_named(text_of(*found[i]), found);
      for (const ObjectId& id : found[i]->uses) add_once(wanted_.object(id), found);
    }
    return found;
  }

  [[nodiscard]] const Object* domain_of(const Column& column) const {
    if (column.type.kind != TypeKind::other) return nullptr;
    const QualifiedName type = Cursor(dialect_, column.type.name).qualified_name();
    const Object* own = wanted_.object({ObjectKind::domain, type.qualifier + "." + type.name});
    return own != nullptr ? own : wanted_.object({ObjectKind::domain, type.name});
  }

  static void add_once(const Object* object, std::vector<const Object*>& found) {
    if (object != nullptr && !contains(found, object)) found.push_back(object);
  }

  /// No engine records what a backfill uses, or a body that it keeps as text.
  void add_named(std::string_view text, std::vector<const Object*>& found) const {
    bool may_be_view = false;
    bool follows_dot = false;  // PostgreSQL takes `row.name` for `name(row)`.
    for (Cursor sql(dialect_, text); !sql.at_end();) {
      may_be_view = may_be_view || sql.at_any({"FROM", "IN", "TABLE"});
      const Token token = sql.next();
      const auto* objects = token.is_name() ? find_in(by_name_, lower(value_of(dialect_, token))) : nullptr;
      for (const Object* object : objects != nullptr ? *objects : std::vector<const Object*>()) {
        const bool is_called = object->is_routine() && (follows_dot || sql.at("("));
        if (is_called || (object->is_view() && may_be_view)) add_once(object, found);
      }
      follows_dot = token.is(".");
    }
  }

  /// A view that only gains the table's new columns cannot have them before the fill, and needs no more.
  [[nodiscard]] bool serves_as_it_is(const Object& old, const Object& wanted,
                                     const std::string& table) const {
    if (!wanted.is_view()) return false;
    const std::string gained = gained_columns(dialect_, old, wanted);
    return std::ranges::any_of(changes_, [&](const Change& change) {
      const auto* add = std::get_if<AddColumn>(&change);
      return add != nullptr && add->table == table && mentions(dialect_, gained, add->column.name);
    });
  }

  [[nodiscard]] bool may_read(const Object& object, const Change& change) const {
    const Column* column = added_or_altered(change);
    if (column == nullptr) return is_one_of<CreateTable>(change) && names_table(object, table_of(change));
    return names_table(object, table_of(change)) && mentions(dialect_, text_of(object), column->name);
  }

  [[nodiscard]] bool names_table(const Object& object, const std::string& table) const {
    return mentions_table(dialect_, text_of(object), table.substr(table.rfind('.') + 1));
  }

  /// In a definition, PostgreSQL's body is one string.
  static std::string text_of(const Object& object) { return object.definition + "\n" + object.body; }

  /// Within a table, a fill waits only for the columns that it names itself.
  [[nodiscard]] bool comes_too_late(const Change& other, const Change& fill) const {
    return &other != &fill && changes_values(other) && !reads_result_of(dialect_, fill, other);
  }

  /// Whether the object is yet to be made, and the engine wants the change's column ready for that.
  [[nodiscard]] bool is_bound_to(const Object& object, const Change& change) const {
    const Object* old = present_.object(object.id());
    const Column* column = added_or_altered(change);
    if ((old != nullptr && !is_changed(*old, object)) ||
        (!is_one_of<AddColumn>(change) && !converts_rows(change)))
      return false;
    const Capabilities& engine = capabilities_of(dialect_);
    return engine.records_dependencies
               ? contains(object.uses, ObjectId{ObjectKind::column, column->name, table_of(change)})
               : engine.checks_references && object.is_view();
  }

  [[noreturn]] static void refuse(const Change& fill, const Object& object, const Change& other) {
    const auto title_of = [](const Change& change) {
      return table_of(change) + "." + added_or_altered(change)->name;
    };
    throw Error({.code = "cannot-migrate",
                 .message = fmt::format("filling {} needs the {}, which uses {} before that column is ready",
                                        title_of(fill), object.title(), title_of(other)),
                 .hint = fmt::format("take two runs of `generate`, and leave {} and its uses to the second",
                                     title_of(fill))});
  }

  Dialect dialect_;
  const Changes& changes_;
  SchemaIndex present_;
  SchemaIndex wanted_;
  std::map<std::string, std::vector<const Object*>> by_name_;  ///< By bare name, in lower case.
};

}  // namespace

bool fills_rows(const Change& change) {
  return is_one_of<AddColumn>(change) || (is_one_of<AlterColumn>(change) && !backfill_of(change).empty());
}

std::map<std::string, std::set<ObjectId>> fill_sources(Dialect dialect, const Changes& changes,
                                                       const Schema& real, const Schema& target) {
  std::map<std::string, std::set<ObjectId>> sources;
  const FillSearch search(dialect, changes, real, target);
  for (const Change& change : changes) {
    if (!fills_rows(change)) continue;
    if (std::set<ObjectId> own = search.sources_of(change); !own.empty())
      sources[table_of(change)].merge(own);
  }
  return sources;
}

}  // namespace varve
