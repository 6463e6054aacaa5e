#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/mysql/render/conversion.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

/// The server takes no longer MESSAGE_TEXT.
constexpr std::size_t kLongestMessage = 128;

std::string new_value(const Column& column) { return "NEW." + kDdl.name(column.name); }

std::string refusal_if(const std::string& condition, const std::string& message) {
  return fmt::format("    IF {} THEN\n      SIGNAL SQLSTATE '23000'{};\n    END IF;\n", condition,
                     message.size() <= kLongestMessage ? " SET MESSAGE_TEXT = " + kDdl.text(message) : "");
}

/// It reads the row by its table's name, as it does in an UPDATE.
std::string backfill_of_row(const Table& table, const FillColumn& fill) {
  std::vector<std::string> values;
  for (const Column& column : table.columns) {
    if (mentions(Dialect::mysql, fill.backfill, column.name))
      values.push_back(phrase({new_value(column), "AS", kDdl.name(column.name)}));
  }
  const std::string value = backfill_value(table, {table.name, fill.column, fill.column, fill.backfill});
  return values.empty() ? value
                        : fmt::format("(SELECT {} FROM (SELECT {}) AS {})", value, join(values, ", "),
                                      kDdl.name(table.name));
}

class MysqlRolling final : public RollingRules {
 public:
  [[nodiscard]] bool retypes_in_place(const Table& table, const AlterColumn& change) const override {
    return needs_no_rewrite(table, change);
  }

  [[nodiscard]] std::string obstacle_to(const Twin& twin) const override {
    if ((twin.original.extra + twin.column.extra).find("ON UPDATE") != std::string::npos)
      return "the engine sets it ON UPDATE, which no trigger can follow";
    if (twin.is_spare() &&
        Cursor(Dialect::mysql, twin.original.extra + " " + twin.column.extra).reaches({"CHECK"}))
      return "MariaDB ties a CHECK in a column's own definition to its name; declare that as a named "
             "constraint first";
    if (is_timestamp(twin.original.type) != is_timestamp(twin.column.type))
      return "a trigger would convert it in each client's own time zone";
    return "";
  }

  [[nodiscard]] std::string converted(const AlterColumn& change, const std::string& value) const override {
    return mysql::converted(change, value);
  }

  [[nodiscard]] std::string converted_default(const AlterColumn& change) const override {
    const std::string& sql = change.before.default_sql;
    return change.before.type == change.after.type || sql.starts_with('(') ||
                   (change.after.type.kind != TypeKind::text && change.after.type.kind != TypeKind::json)
               ? sql
               : enclosed(sql);
  }

  [[nodiscard]] std::string differs(const ColumnType& type, const std::string& a,
                                    const std::string& b) const override {
    return compares_as_text(type) ? fmt::format("NOT ({} <=> {})", exact_text(a), exact_text(b))
                                  : fmt::format("NOT ({} <=> {})", a, b);
  }

  // The other way round, a row could be inserted and then changed before the second trigger is there.
  [[nodiscard]] std::vector<std::string> create_trigger(const Table& table,
                                                        const Upkeep& upkeep) const override {
    const auto trigger = [&](Event event, std::string_view word) {
      return fmt::format(
          "CREATE TRIGGER {} BEFORE {} ON {} FOR EACH ROW\nBEGIN\n{}{}END",
          kDdl.name(capped_name(upkeep.name + "_" + lower(word))), word, kDdl.name(table.name),
          join(upkeep.twins, "", [&](const Twin& twin) { return keep_in_step(twin, event); }),
          join(upkeep.fills, "", [&](const Refill& fill) { return refill(table, fill, event); }));
    };
    return {trigger(Event::update, "UPDATE"), trigger(Event::insert, "INSERT")};
  }

  [[nodiscard]] std::vector<std::string> create_alias(const Table& table,
                                                      const RenameTable& rename) const override {
    return {phrase({"CREATE SQL SECURITY INVOKER VIEW", kDdl.name(rename.to), "AS SELECT * FROM",
                    kDdl.name(table.name)})};
  }

 private:
  [[nodiscard]] std::string copy(const AlterColumn& change) const {
    const std::string value = new_value(change.before);
    std::string assignment =
        fmt::format("    SET {} = {};\n", new_value(change.after), converted(change, value));
    const std::string misfit = kRules.misfit_condition(change, value);
    if (misfit.empty()) return assignment;
    return refusal_if(fmt::format("{} IS NOT NULL AND ({})", value, misfit), misfit_message(change)) +
           assignment;
  }

  [[nodiscard]] std::string refill(const Table& table, const Refill& fill, Event event) const {
    return fmt::format("  IF {} THEN\n    SET {} = {};\n{}  END IF;\n", is_due(Dialect::mysql, fill, event),
                       new_value(fill.column), backfill_of_row(table, fill),
                       fill.twin ? copy(fill.twin->back()) : "");
  }

  /// The trigger stands in for NOT NULL, which for a while neither column has.
  [[nodiscard]] std::string keep_in_step(const Twin& twin, Event event) const {
    std::string sql = copy(twin.forth());
    if (!twin.is_spare()) sql = event == Event::insert ? on_insert(twin) : on_update(twin);
    if (!needs_a_value(twin.original)) return sql;
    return sql + refusal_if(new_value(twin.original) + " IS NULL",
                            fmt::format("Column '{}' cannot be null", twin.original.name));
  }

  /// A default need not equal what the column makes of it, so a variable of the same type holds it.
  [[nodiscard]] std::string on_insert(const Twin& twin) const {
    const auto choice = [&](const Column& column) {
      return fmt::format("  IF {} THEN\n{}  ELSE\n{}  END IF;\n", is_set(column, new_value(column)),
                         copy(twin.back()), copy(twin.forth()));
    };
    Column column = twin.column;
    if (column.default_sql.empty() || compares_as_text(column.type)) return choice(column);
    const std::string value = std::exchange(column.default_sql, "varve_default");
    return fmt::format("  BEGIN\n  DECLARE varve_default {} DEFAULT {};\n{}  END;\n",
                       kRules.type_sql(column.type), value, choice(column));
  }

  /// A TIMESTAMP is copied by way of local time, in which an hour comes twice each year. So it is copied only
  /// if it must be.
  [[nodiscard]] std::string on_update(const Twin& twin) const {
    const Column& column = twin.column;
    const std::string otherwise =
        is_timestamp(column.type)
            ? phrase({"ELSEIF", differs(column.type, new_value(column), new_value(twin.original)), "THEN"})
            : "ELSE";
    return fmt::format("  IF {} THEN\n{}  {}\n{}  END IF;\n",
                       differs(column.type, new_value(column), "OLD." + kDdl.name(column.name)),
                       copy(twin.back()), otherwise, copy(twin.forth()));
  }
};

}  // namespace

const RollingRules* MysqlRules::rolling() const {
  static const MysqlRolling kRolling;
  return &kRolling;
}

}  // namespace varve::mysql
