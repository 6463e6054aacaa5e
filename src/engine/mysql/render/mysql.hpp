#pragma once

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"

namespace varve::mysql {

class MysqlRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& logical) const override;
  [[nodiscard]] std::vector<TableFlaw> flaws_of(const Table& table) const override;
  void settle_collations(Schema& merged, const Schema& old, const Schema& wanted) const override;
  [[nodiscard]] bool changes_in_place(const Object& before, const Object& after) const override;
  [[nodiscard]] std::string placed_before(const Object& trigger, const Object& next) const override;
  [[nodiscard]] std::string options_meanwhile(const std::string& before,
                                              const std::string& after) const override;
  [[nodiscard]] bool overwrites_options(const AlterTable& change, std::string_view live) const override;
  [[nodiscard]] Script render(const Changes& changes, Schema schema, RenderOptions options) const override;
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override;
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override;
  [[nodiscard]] std::string typed(const std::string& value, const ColumnType& type) const override;
  [[nodiscard]] std::string collated(const std::string& value, const std::string& collation) const override;
  [[nodiscard]] const RollingRules* rolling() const override;
  [[nodiscard]] const LedgerSql& ledger_sql() const override;
  [[nodiscard]] std::string columns_query(const Object& view) const override;
  [[nodiscard]] std::vector<std::string> with_guard(const std::string& statement) const override;
  [[nodiscard]] std::optional<std::string> without_guard(std::string_view statement) const override;
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override;
  [[nodiscard]] bool releases_locks(const StatementHead& statement) const override;
  [[nodiscard]] std::optional<std::string> reach_outside(
      std::string_view sql, const std::set<std::string>& elsewhere) const override;

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement, bool no_transaction) const override;
};

inline const MysqlRules kRules{};
inline constexpr Ddl kDdl{Dialect::mysql};

/// The name of a type of the kind `other`, without its sizes and attributes.
std::string_view base_name(const ColumnType& type);

}  // namespace varve::mysql
