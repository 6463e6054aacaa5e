#include "source/sql/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

std::set<std::string> variables_in(Dialect dialect, std::string_view code) {
  std::set<std::string> names{"found", "new", "old"};
  bool in_declarations = false;
  for (Cursor sql(dialect, code); !sql.at_end();) {
    const Token token = sql.next();
    // One DECLARE opens a whole section of PL/pgSQL.
    in_declarations =
        syntax_of(dialect).dollar_quotes && (token.is("DECLARE") || (in_declarations && !token.is("BEGIN")));
    const bool declares =
        token.is("DECLARE") || token.is("FOR") || token.is("FOREACH") || (in_declarations && token.is(";"));
    if (lower(token.text).starts_with("tg_")) names.insert(lower(token.text));
    if (!declares || sql.at_any({"BEGIN", "EACH", "UPDATE", "SELECT", "SHARE"})) continue;
    do {
      names.insert(lower(sql.name()));
    } while (sql.accept(","));
  }
  return names;
}

class TriggerProbes {
 public:
  TriggerProbes(Dialect dialect, const Object& trigger, const Schema& schema)
      : dialect_(dialect),
        code_(capabilities_of(dialect).records_dependencies ? trigger.body : trigger.definition),
        variables_(variables_in(dialect, code_)) {
    const Table* table = find_in(schema.tables, trigger.table);
    const std::size_t dot = table == nullptr && capabilities_of(dialect).has_schemas ? trigger.table.find('.')
                                                                                     : std::string::npos;
    const std::string of_view = dot == std::string::npos ? "" : trigger.table.substr(0, dot);
    table_ = Ddl{dialect, table != nullptr ? table->schema : of_view}.table_name(trigger.table);
  }

  std::vector<std::string> run() {
    // A function that serves several tables asks which it has, and one that makes tables has more.
    const std::string words = lower(code_);
    const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
    if (!has("tg_table_") && !has("tg_rel") && !has("tg_argv")) probe_row_columns();
    if (!has("create table") && !has("create temp") && !has("alter table")) probe_statements(code_);
    return std::move(probes_);
  }

 private:
  void probe_column(std::string_view name) {
    std::string probe = fmt::format("SELECT new.{} FROM {} AS new WHERE 1 = 0", name, table_);
    if (!contains(probes_, probe)) probes_.push_back(std::move(probe));
  }

  void probe_row_columns() {
    for (Cursor sql(dialect_, code_); !sql.at_end();) {
      if (sql.accept("UPDATE OF")) {
        for (const std::string_view column :
             split_list(dialect_, sql.skip_to({"ON", ";", "NOWAIT", "SKIP"}))) {
          if (capabilities_of(dialect_).explains_triggers) probe_column(column);
        }
      } else if (sql.accept_any({"NEW .", "OLD ."}) && sql.peek().is_name()) {
        probe_column(sql.next().text);
      } else {
        sql.next();
      }
    }
  }

  void probe_statements(std::string_view code) {
    bool starts = true;
    for (Cursor sql(dialect_, code); !sql.at_end();) {
      if (starts && sql.at_any({"INSERT INTO", "INSERT OR", "INSERT IGNORE", "REPLACE", "UPDATE",
                                "DELETE FROM", "SELECT", "WITH", "PERFORM"})) {
        probes_.push_back("EXPLAIN " + by_itself(sql.skip_to({";"})));
      } else if (sql.at_any({"( SELECT", "( WITH"})) {
        probes_.push_back("EXPLAIN " + by_itself(sql.parenthesized().value_or("")));
      } else {
        starts = sql.at_any({";", "BEGIN", "THEN", "ELSE", "LOOP", "DO", "ROW"});
        sql.next();
      }
    }
  }

  /// With NULL for whatever only the running trigger has.
  [[nodiscard]] std::string by_itself(std::string_view statement) const {
    std::string text;
    const char* copied = statement.data();
    bool is_qualified = false;
    for (Cursor sql(dialect_, statement); !sql.at_end();) {
      const bool stores =
          sql.at("INTO") && !Cursor(dialect_, statement).at_any({"INSERT", "REPLACE", "WITH"});
      const Token token = sql.next();
      std::optional<std::string_view> instead;
      if (stores) {
        sql.skip_to({"FROM"});
        instead = "";
      } else if (token.is("PERFORM")) {
        instead = "SELECT";
      } else if (token.is("RAISE") && sql.parenthesized()) {
        instead = "NULL";
      } else if (token.is_name() && !is_qualified && variables_.contains(lower(value_of(dialect_, token)))) {
        if (sql.accept(".")) sql.next();
        instead = "NULL";
      }
      is_qualified = token.is(".") || token.is("@");
      if (!instead) continue;
      text.append(copied, token.text.begin()).append(*instead);
      copied = sql.text_from(token).end();
    }
    return text.append(copied, statement.end());
  }

  Dialect dialect_;
  std::string_view code_;
  std::set<std::string> variables_;
  std::string table_;
  std::vector<std::string> probes_;
};

}  // namespace

std::vector<std::string> probes_for(Dialect dialect, const Object& object, const Schema& schema) {
  if (object.kind == ObjectKind::trigger) return TriggerProbes(dialect, object, schema).run();
  if (object.kind != ObjectKind::view || capabilities_of(dialect).records_dependencies) return {};
  return {fmt::format("EXPLAIN SELECT * FROM {}", Ddl{dialect}.name(object.name))};
}

bool may_be_meant_as_string(Dialect dialect, std::string_view sql, std::string_view word) {
  if (word.empty() || !std::ranges::all_of(word, is_word_character)) return true;
  bool after_operator = false;
  bool in_list = false;
  for (Cursor cursor(dialect, sql); !cursor.at_end(); cursor.next()) {
    if (cursor.peek().text == fmt::format("\"{}\"", word)) return after_operator || in_list;
    after_operator = cursor.at_any({"=", ">", "|", "LIKE", "GLOB", "THEN", "ELSE", "IS", "NOT"});
    in_list = cursor.at_any({"IN (", "VALUES ("}) || (in_list && !cursor.at_any({")", "SELECT"}));
  }
  return true;
}

}  // namespace varve
