#include "author/declaration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "author/loading.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/part_keys.hpp"
#include "diff/partition_indexes.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "schema/dependencies.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

Diagnostic two_sources(const std::string& what, const std::string& table, const Desired& models,
                       std::optional<Location> place) {
  return {
      .code = "two-sources",
      .message = fmt::format("{} is declared by the model in {} too", what, models.origins.at(table).file),
      .hint = "keep one of the two; SQL may add indexes, triggers and the like to a model's table",
      .location = std::move(place)};
}

class DeclarationReader {
 public:
  DeclarationReader(const Project& project, const SqlSource& source, const Desired& models)
      : project_(project), dialect_(project.dialect()), source_(source), models_(models) {}

  Declaration read(Rehearsal& rehearsal) {
    for (const std::string& table : source_.order) {
      if (models_.schema.tables.contains(table))
        problems_.push_back(
            two_sources("the table " + table, table, models_, declared_at(source_.origins, table)));
    }
    throw_if_any(std::move(problems_));
    for (const Diagnostic& warning : source_.warnings) project_.observer().warn(warning);
    rehearsal.build(models_.schema, models_.order);
    Connection& db = rehearsal.db();
    const Schema base = db.introspect();
    const std::string home = db.home_schema();
    load(db, source_, project_.observer());
    if (db.home_schema() != home || !has_home(db))
      refuse("the schema " + home + ", which holds the ledger, cannot be dropped or renamed", {});
    Schema whole = db.introspect();
    for (const auto& [object, fault] : broken_definitions(db, whole)) {
      problems_.push_back(
          {.code = "broken-definition",
           .message = fmt::format("the {} cannot work: {}", object->title(), fault),
           .hint = "correct it; it can use only what the schema's files or the models declare",
           .location = place_of(*object)});
    }
    take_own_part(std::move(whole), base);
    declared_.text = source_.text;
    for (Object& object : declared_.schema.objects) restate(object);
    for (const auto& [name, table] : declared_.schema.tables) {
      if (const std::optional<std::string> index = index_not_handed_down(table, declared_.schema)) {
        problems_.push_back(
            {.code = "cannot-migrate",
             .message = fmt::format("the index {} is invalid, since the partition {} has no part of it",
                                    *index, name),
             .hint = "leave out ONLY, or attach an index of each partition",
             .location = declared_at(source_.origins, table.lineage.parents.front(), *index)});
      }
    }
    take_names();
    throw_if_any(std::move(problems_));
    return std::move(declared_);
  }

 private:
  [[nodiscard]] bool has_home(Connection& db) const {
    return !capabilities_of(dialect_).has_schemas || !db.value("SELECT current_schema()").empty();
  }

  void refuse(std::string message, std::optional<Location> place) {
    problems_.push_back(
        {.code = "cannot-migrate",
         .message = std::move(message),
         .hint = "take it out of the schema, and make it in a hand-written migration (`varve new`)",
         .location = std::move(place)});
  }

  [[nodiscard]] const SchemaStatement* creator_of(const Object& object) const {
    for (const std::string& name :
         {object.name.substr(0, object.name.find('(')), std::string(object.bare_name())}) {
      if (const std::size_t* position = find_in(source_.creators, name))
        return &source_.definitions[*position];
    }
    const std::string title = lower(object.name);
    return find_where(source_.definitions, [&](const SchemaStatement& statement) {
      return object.kind == ObjectKind::unsupported && !statement.subject.empty() &&
             mentions_table(dialect_, title, statement.subject);
    });
  }

  [[nodiscard]] std::optional<Location> place_of(const Object& object) const {
    const SchemaStatement* statement = creator_of(object);
    return statement != nullptr ? std::optional(source_.place_of(*statement)) : std::nullopt;
  }

  /// Leaves out what the models gave.
  void take_own_part(Schema whole, const Schema& base) {
    std::vector<std::string> enums;
    for (const auto& [name, values] : whole.enums) {
      if (!base.enums.contains(name)) enums.push_back(name);
    }
    declared_.schema = with_enums_as_objects(std::move(whole), enums);
    Schema& schema = declared_.schema;
    schema.enums.clear();
    std::erase_if(schema.objects, [&](const Object& object) { return contains(base.objects, object); });
    for (const auto& [name, model] : base.tables) {
      Table* table = find_in(schema.tables, name);
      if (table == nullptr || !take_out(model, *table)) {
        const SchemaStatement* culprit =
            find_where(source_.definitions, [&](const SchemaStatement& statement) {
              return Cursor(dialect_, statement.sql).at_any({"ALTER", "DROP"}) &&
                     mentions_table(dialect_, statement.sql, model.name);
            });
        problems_.push_back(
            two_sources("what the SQL changes in " + name, name, models_,
                        culprit != nullptr ? std::optional(source_.place_of(*culprit)) : std::nullopt));
      } else if (Keying{dialect_}.of_members(*table).empty()) {
        schema.tables.erase(name);
      } else {
        declared_.extended.insert(name);
      }
    }
  }

  /// False if the table does not have all of its model as that says.
  static bool take_out(const Table& model, Table& table) {
    bool intact = table.options == model.options && table.lineage == model.lineage &&
                  std::exchange(table.primary_key, {}) == model.primary_key;
    for_each_list([&](auto list) {
      for (const auto& member : model.*list) intact = std::erase(table.*list, member) > 0 && intact;
    });
    return intact;
  }

  /// The catalog also shows what the scratch database happened to have, and leaves out a little.
  void restate(Object& object) {
    if (object.kind == ObjectKind::unsupported)
      refuse("varve cannot migrate the " + object.name, place_of(object));
    std::erase_if(object.session, [this](const auto& setting) {
      return setting.first != "collation_connection" &&
             declared_.text.find(setting.first) == std::string::npos;
    });
    const SchemaStatement* statement =
        object.kind == ObjectKind::extension || object.kind == ObjectKind::event ? creator_of(object)
                                                                                 : nullptr;
    if (statement == nullptr) return;
    Cursor sql(dialect_, statement->sql);
    if (object.kind == ObjectKind::extension && sql.reaches({"VERSION"}))
      object.definition += " VERSION " + Ddl{dialect_}.text(join(object.shape, ""));
    Cursor printed(dialect_, object.definition);
    const bool has_moment = printed.skip_to({"DO"}).find(" '") != std::string_view::npos &&
                            Cursor(dialect_, object.definition).reaches({"AT", "STARTS", "ENDS"});
    if (object.kind == ObjectKind::event && has_moment && is_volatile(dialect_, sql.skip_to({"DO"})))
      refuse("the schedule of the " + object.title() + " depends on when it is created", place_of(object));
  }

  /// A file may rely on its own search path, or on an engine that folds names.
  [[nodiscard]] std::string table_written_as(const std::string& name) const {
    if (declared_.schema.tables.contains(name)) return name;
    const auto* found = find_where(declared_.schema.tables, [&](const auto& entry) {
      const std::string& own = entry.first;
      return equal_ignoring_case(own, name) || own.ends_with("." + name) || name.ends_with("." + own);
    });
    return found != nullptr ? found->first : name;
  }

  void take_names() {
    declared_.origins = source_.origins;
    for (const std::string& name : source_.order) declared_.order.push_back(table_written_as(name));
    for (const auto& [to, from] : source_.hints.tables_renamed_from) {
      const std::string table = table_written_as(to);
      declared_.hints.tables_renamed_from[table] =
          table.ends_with("." + to) ? table.substr(0, table.size() - to.size()) + from : from;
    }
    for (const auto& [column, hint] : source_.hints.columns)
      declared_.hints.columns[{table_written_as(column.first), column.second}] = hint;
  }

  const Project& project_;
  Dialect dialect_;
  const SqlSource& source_;
  const Desired& models_;
  Declaration declared_;
  std::vector<Diagnostic> problems_;
};

}  // namespace

Declaration load_declaration(const Project& project, Rehearsal& rehearsal, const SqlSource& source,
                             const Desired& models) {
  return DeclarationReader(project, source, models).read(rehearsal);
}

std::string options_as_stated(Dialect dialect, const Table& table, const SqlSource& source) {
  const std::size_t* position = find_in(source.creators, table.name);
  if (!capabilities_of(dialect).table_collations || position == nullptr) return table.options;
  const auto states = [&](std::string_view word) {
    return mentions_table(dialect, source.definitions[*position].sql, word);
  };
  std::string options = table.options;
  const auto leave_out = [&options](std::string_view option) {
    const std::size_t start = options.find(option);
    if (start != std::string::npos)
      options.erase(start, options.find_first_of(" \n", start + option.size()) - start);
  };
  if (states("COLLATE") || states("LIKE")) return options;
  leave_out(" COLLATE=");
  if (!states("CHARSET") && !states("CHARACTER")) leave_out(" DEFAULT CHARSET=");
  return options;
}

}  // namespace varve
