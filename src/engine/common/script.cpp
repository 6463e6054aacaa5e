#include "engine/common/script.hpp"

#include <utility>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/cursor.hpp"
#include "sql/markers.hpp"

namespace varve {

void Script::add(std::string sql, std::vector<Hazard> hazards, std::string comment) {
  statements.push_back({std::move(sql), std::move(hazards), std::move(comment)});
}

void Script::add(const ChangeObject& change) {
  if (change.before && !change.before->is_property())
    add("DROP " + change.before->identity, hazards_of(change));
  if (change.after) add(change.after->definition, hazards_of(change));
}

std::vector<Hazard> Script::hazards() const {
  std::vector<Hazard> all;
  for (const Statement& statement : statements) {
    for (const Hazard& hazard : statement.hazards) {
      if (!contains(all, hazard)) all.push_back(hazard);
    }
  }
  return all;
}

Statement in_batches(std::string sql) {
  return {.sql = std::move(sql), .comment = std::string(kBatch) + " 1000"};
}

std::string to_sql(Dialect dialect, const std::vector<Statement>& statements) {
  std::string text;
  for (const Statement& statement : statements) {
    if (!statement.comment.empty()) text += (text.empty() ? "-- " : "\n-- ") + statement.comment + "\n";
    if (syntax_of(dialect).delimiter_command && Cursor(dialect, statement.sql).reaches({";"})) {
      text += "DELIMITER //\n" + statement.sql + "//\nDELIMITER ;\n";
    } else {
      text += statement.sql + ";\n";
    }
  }
  return text;
}

}  // namespace varve
