// Each property's statement is turned into the one that takes it away.

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/render/counters.hpp"
#include "engine/postgres/render/objects.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "sql/cursor.hpp"

namespace varve::postgres {
namespace {

constexpr std::string_view kRestart = " RESTART";

/// The words at which a setting's statement says what it sets, and what takes their place to unset it.
constexpr auto kOpposites = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"SET UNLOGGED", "SET LOGGED"},
    {"ENABLE ROW LEVEL SECURITY", "DISABLE ROW LEVEL SECURITY"},
    {"FORCE ROW LEVEL SECURITY", "NO FORCE ROW LEVEL SECURITY"},
    {"REPLICA IDENTITY", "REPLICA IDENTITY DEFAULT"},
    {"CLUSTER ON", "SET WITHOUT CLUSTER"},
    {"SET STATISTICS", "SET STATISTICS -1"},
    {"SET COMPRESSION", "SET COMPRESSION DEFAULT"},
    {"SET DEFAULT", "DROP DEFAULT"},
    {"OWNED BY", "OWNED BY NONE"},
    {"OF", "NOT OF"},
});

ColumnType type_of_subject(const Schema& schema, const Object& property) {
  const Table* table = find_in(schema.tables, property.subject().table);
  const Column* column = table != nullptr ? find_named(table->columns, property.subject().name) : nullptr;
  return column != nullptr ? column->type : ColumnType();
}

std::string sequence_named_in(const Object& property) {
  Cursor sql(Dialect::postgres, property.definition);
  sql.accept("ALTER SEQUENCE");
  const Token first = sql.peek();
  sql.qualified_name();
  return std::string(sql.text_from(first));
}

std::string opposite_of_grant(const Object& grant) {
  Cursor sql(Dialect::postgres, grant.definition);
  const std::string_view scope = sql.skip_to({"GRANT", "REVOKE"});
  const bool gives = sql.next().is("GRANT");
  const std::string_view what = sql.skip_to({gives ? "TO" : "FROM"});
  sql.next();
  return phrase(
      {scope, gives ? "REVOKE" : "GRANT", what, gives ? "FROM" : "TO", sql.skip_to({"WITH GRANT OPTION"})});
}

std::string opposite_of_setting(const Schema& schema, const Object& setting) {
  const ColumnType type = type_of_subject(schema, setting);
  if (setting.aspect() == "sequence of") {
    const std::string sequence = sequence_named_in(setting);
    return restarting_if_unused(
        kDdl.text(sequence),
        phrase({"ALTER SEQUENCE", sequence, "AS", kRules.type_sql(type),
                "INCREMENT BY 1 NO MINVALUE NO MAXVALUE START WITH 1 CACHE 1 NO CYCLE"}));
  }
  Cursor sql(Dialect::postgres, setting.definition);
  const Token first = sql.peek();
  for (; !sql.at_end(); sql.skip()) {
    if (!is_capital(sql.peek().text.front())) continue;  // The catalog prints only keywords so.
    const std::string start(sql.text_from(first));
    for (const auto& [words, opposite] : kOpposites) {
      if (sql.at(words)) return phrase({start, opposite});
    }
    if (sql.accept_any({"DISABLE", "ENABLE REPLICA", "ENABLE ALWAYS"}))
      return phrase({start, "ENABLE", sql.rest()});
    if (sql.accept("ADD CONSTRAINT")) return phrase({start, "DROP CONSTRAINT", sql.next().text});
    if (sql.accept("ADD MAPPING")) return phrase({start, "DROP MAPPING", sql.skip_to({"WITH"})});
    // SET STORAGE DEFAULT came with PostgreSQL 16.
    if (sql.at("SET STORAGE")) {
      const bool is_main =
          type.kind == TypeKind::decimal || contains(std::array{"numeric", "inet", "cidr"}, type.name);
      return phrase({start, "SET STORAGE", is_main ? "MAIN" : "EXTENDED"});
    }
    if (sql.at("SET (") && sql.accept("SET"))
      return phrase({start, "RESET", option_names(sql.parenthesized().value_or(""))});
  }
  return setting.definition;
}

std::string opposite_of(const Schema& schema, const Object& property) {
  Cursor sql(Dialect::postgres, property.definition);
  switch (property.kind) {
    case ObjectKind::comment:
      return phrase({sql.skip_to({"IS"}), "IS NULL"});
    case ObjectKind::owner: {
      const bool is_public = property.subject() == ObjectId{ObjectKind::schema, "public"};
      return phrase(
          {sql.skip_to({"OWNER TO"}), "OWNER TO", is_public ? "pg_database_owner" : "CURRENT_USER"});
    }
    case ObjectKind::sequence_name: {
      sql.accept("ALTER SEQUENCE");
      const QualifiedName usual = sql.qualified_name();
      sql.accept("RENAME TO");
      return phrase({"ALTER SEQUENCE", Ddl{Dialect::postgres, usual.qualifier}.in_schema(sql.name()),
                     "RENAME TO", kDdl.name(usual.name)});
    }
    case ObjectKind::setting:
      return opposite_of_setting(schema, property);
    default:
      return opposite_of_grant(property);
  }
}

}  // namespace

std::string option_names(std::string_view options) {
  return enclosed(join(split_list(Dialect::postgres, options), ", ",
                       [](std::string_view option) { return option.substr(0, option.find('=')); }));
}

void unset_property(Script& script, const Schema& schema, const Object& property) {
  script.add(opposite_of(schema, property));
}

void set_property(Script& script, const Object& property) {
  const std::string& sql = property.definition;
  script.add(property.aspect() == "sequence of" && sql.ends_with(kRestart)
                 ? restarting_if_unused(kDdl.text(sequence_named_in(property)),
                                        sql.substr(0, sql.size() - kRestart.size()))
                 : sql);
}

}  // namespace varve::postgres
