#pragma once

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"

namespace varve::postgres {

class PostgresRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& logical) const override;
  [[nodiscard]] bool changes_in_place(const Object& before, const Object& after) const override;
  [[nodiscard]] bool overwrites_options(const AlterTable& change, std::string_view live) const override;
  [[nodiscard]] Script render(const Changes& changes, Schema schema, RenderOptions options) const override;
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override;
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override;
  [[nodiscard]] const RollingRules* rolling() const override;
  [[nodiscard]] const LedgerSql& ledger_sql() const override;
  [[nodiscard]] std::string columns_query(const Object& view) const override;
  [[nodiscard]] std::string if_missing(const std::string& statement) const override;
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override;
  [[nodiscard]] bool depends_on_a_commit(const StatementHead& statement) const override;
  [[nodiscard]] bool releases_locks(const StatementHead& statement) const override;
  [[nodiscard]] std::optional<std::string> reach_outside(
      std::string_view sql, const std::set<std::string>& elsewhere) const override;

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement, bool no_transaction) const override;
};

inline const PostgresRules kRules{};
inline constexpr Ddl kDdl{Dialect::postgres};

std::string create_enum(const std::string& name, const std::vector<std::string>& values);
/// `identity` is as in `Object`.
void add_enum_values(Script& script, const std::string& identity, const std::vector<std::string>& before,
                     const std::vector<std::string>& after);

}  // namespace varve::postgres
