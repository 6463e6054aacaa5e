#include <fmt/core.h>

#include "base/text.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/conversion.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/postgres.hpp"

namespace varve::postgres {
namespace {

/// A conversion may pin these for the rest of the transaction, which here is a client's.
constexpr std::string_view kOwnSettings =
    "SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres' SET extra_float_digits = 3";

std::string new_value(const Column& column) { return "NEW." + kDdl.name(column.name); }

class PostgresRolling final : public RollingRules {
 public:
  [[nodiscard]] bool retypes_in_place(const Table& /*table*/, const AlterColumn& change) const override {
    return edits_enum_in_place(change) || needs_no_rewrite(change);
  }

  [[nodiscard]] std::string converted(const AlterColumn& change, const std::string& value) const override {
    return change.before.type == change.after.type ? value : postgres::converted(change, value);
  }

  [[nodiscard]] std::string converted_default(const AlterColumn& change) const override {
    if (change.before.type == change.after.type) return change.before.default_sql;
    return enclosed(converted(change, default_value(change.before)));
  }

  // Some types have no equality, and others take different values for equal.
  [[nodiscard]] std::string differs(const ColumnType& type, const std::string& a,
                                    const std::string& b) const override {
    if (is_numeric(type)) return phrase({a, "IS DISTINCT FROM", b});
    return fmt::format(R"({}::text COLLATE "C" IS DISTINCT FROM {}::text)", a, b);
  }

  [[nodiscard]] std::vector<std::string> create_trigger(const Table& table,
                                                        const Upkeep& upkeep) const override {
    const Ddl ddl{Dialect::postgres, table.schema};
    std::string body = join(upkeep.twins, "", [this](const Twin& twin) { return keep_in_step(twin); });
    const bool pins_settings = body.find("set_config(") != std::string::npos;
    for (const Refill& fill : upkeep.fills) {
      body += fmt::format(
          "  IF (CASE TG_OP WHEN 'INSERT' THEN {}\n      ELSE {} END) THEN\n    {} := (SELECT {} FROM "
          "(SELECT NEW.*) AS {});\n{}  END IF;\n",
          is_due(Dialect::postgres, fill, Event::insert), is_due(Dialect::postgres, fill, Event::update),
          new_value(fill.column),
          backfill_value(table, {table.name, fill.column, fill.column, fill.backfill}),
          ddl.name(without_schema(table.name, table.schema)), fill.twin ? copy(fill.twin->back()) : "");
    }
    const std::string function = ddl.in_schema(upkeep.name) + "()";
    return {phrase({"CREATE FUNCTION", function, "RETURNS trigger LANGUAGE plpgsql",
                    when(pins_settings, kOwnSettings), "AS", quoted_block("", body + "  RETURN NEW;\n")}),
            phrase({"CREATE TRIGGER", ddl.name(upkeep.name), "BEFORE INSERT OR UPDATE ON",
                    ddl.table_name(table.name), "FOR EACH ROW EXECUTE FUNCTION", function})};
  }

  // The view checks the table's privileges and policies for whoever uses it, so the grant opens nothing.
  [[nodiscard]] std::vector<std::string> create_alias(const Table& table,
                                                      const RenameTable& rename) const override {
    const std::string alias =
        Ddl{Dialect::postgres, rename.from_schema == rename.to_schema ? table.schema : rename.to_schema}
            .table_name(rename.to);
    return {phrase({"CREATE VIEW", alias, "WITH (security_invoker) AS SELECT * FROM",
                    Ddl{Dialect::postgres, table.schema}.table_name(table.name)}),
            phrase({"GRANT SELECT, INSERT, UPDATE, DELETE ON", alias, "TO PUBLIC"})};
  }

 private:
  // IS NOT NULL would ask that of each field of a composite value.
  [[nodiscard]] std::string is_not_null(const std::string& value) const override {
    return value + " IS DISTINCT FROM NULL";
  }

  [[nodiscard]] std::string default_value(const Column& column) const override {
    return fmt::format("CAST({} AS {})", column.default_sql, kRules.type_sql(column.type));
  }

  [[nodiscard]] std::string copy(const AlterColumn& change) const {
    const std::string value = new_value(change.before);
    std::string assignment =
        fmt::format("    {} := {};\n", new_value(change.after), converted(change, value));
    const std::string misfit = kRules.misfit_condition(change, value);
    if (misfit.empty()) return assignment;
    return fmt::format(
        "    IF {} IS DISTINCT FROM NULL AND ({}) THEN\n      RAISE check_violation USING MESSAGE = {};\n"
        "    END IF;\n{}",
        value, misfit, kDdl.text(misfit_message(change)), assignment);
  }

  [[nodiscard]] std::string keep_in_step(const Twin& twin) const {
    if (twin.is_spare()) return copy(twin.forth());
    const Column& column = twin.column;
    return fmt::format(
        "  IF (CASE TG_OP WHEN 'INSERT' THEN {}\n      ELSE {} END) THEN\n{}  ELSE\n{}  END IF;\n",
        is_set(column, new_value(column)),
        differs(column.type, new_value(column), "OLD." + kDdl.name(column.name)), copy(twin.back()),
        copy(twin.forth()));
  }
};

}  // namespace

const RollingRules* PostgresRules::rolling() const {
  static const PostgresRolling kRolling;
  return &kRolling;
}

}  // namespace varve::postgres
