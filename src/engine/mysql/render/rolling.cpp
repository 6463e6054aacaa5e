#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/mysql/render/conversion.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

/// The server takes no longer MESSAGE_TEXT.
constexpr std::size_t kLongestMessage = 128;

std::string new_value(const Column& column) { return "NEW." + kDdl.name(column.name); }

/// The backfill reads the row by its table's name, as it does in an UPDATE.
std::string fill_in(const Table& table, const FillColumn& fill) {
  std::vector<std::string> values;
  for (const Column& column : table.columns) {
    if (mentions(Dialect::mysql, fill.backfill, column.name))
      values.push_back(phrase({new_value(column), "AS", kDdl.name(column.name)}));
  }
  std::string value = backfill_value(table, {table.name, fill.column, fill.column, fill.backfill});
  if (!values.empty())
    value =
        fmt::format("(SELECT {} FROM (SELECT {}) AS {})", value, join(values, ", "), kDdl.name(table.name));
  return fmt::format("  IF {0} IS NULL THEN\n    SET {0} = {1};\n  END IF;\n", new_value(fill.column), value);
}

class MysqlRolling final : public RollingRules {
 public:
  [[nodiscard]] bool retypes_in_place(const Table& table, const AlterColumn& change) const override {
    return needs_no_rewrite(table, change);
  }

  [[nodiscard]] std::string obstacle_to(const Twin& twin) const override {
    if ((twin.original.extra + twin.column.extra).find("ON UPDATE") != std::string::npos)
      return "the engine sets it ON UPDATE, which no trigger can follow";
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
    const std::string fills =
        join(upkeep.fills, "", [&](const FillColumn& fill) { return fill_in(table, fill); });
    const auto trigger = [&](std::string_view event, const auto& keep_in_step) {
      return fmt::format(
          "CREATE TRIGGER {} BEFORE {} ON {} FOR EACH ROW\nBEGIN\n{}{}END",
          kDdl.name(capped_name(upkeep.name + "_" + lower(event))), event, kDdl.name(table.name),
          join(upkeep.twins, "",
               [&](const Twin& twin) { return twin.is_spare() ? copy(twin.forth()) : keep_in_step(twin); }),
          fills);
    };
    return {trigger("UPDATE", [this](const Twin& twin) { return on_update(twin); }),
            trigger("INSERT", [this](const Twin& twin) { return on_insert(twin); })};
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
    const std::string message = misfit_message(change);
    return fmt::format(
        "    IF {} IS NOT NULL AND ({}) THEN\n      SIGNAL SQLSTATE '23000'{};\n    END IF;\n{}", value,
        misfit, message.size() <= kLongestMessage ? " SET MESSAGE_TEXT = " + kDdl.text(message) : "",
        assignment);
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
