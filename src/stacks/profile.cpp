#include "stacks/profile.hpp"

#include <algorithm>

#include "diff/mismatch.hpp"
#include "stacks/features.hpp"
#include "stacks/framework_schema.hpp"
#include "stacks/locks.hpp"
#include "stacks/replay_rules.hpp"

namespace varve::stacks {
namespace {

/// On PostgreSQL, buddy drops a column's default before each change of its type.
bool lacks_only_its_default(Column found, const Column& expected, Impact impact) {
  if (!found.default_sql.empty() || impact == Impact::remake || impact == Impact::retype) return false;
  found.default_sql = expected.default_sql;
  return impact == Impact::set_default ? !expected.default_sql.empty() : found == expected;
}

/// On SQLite, buddy runs a file of unique indexes again after a rebuild has replaced them under other names.
bool repeats_a_known_index(const Index& found, const std::string& table, const Expectations& all) {
  return found.unique && std::ranges::any_of(all, [&](const Expectation& each) {
           const auto* known = std::get_if<Index>(&each.definition);
           return known != nullptr && each.table == table && known->unique && known->parts == found.parts &&
                  known->where == found.where;
         });
}

/// Whether `buddy migrate` leaves this difference between a database and a replay of its history.
bool is_left_by_buddy(const Mismatch& mismatch, const Expectations& all) {
  if (!mismatch.found) return false;
  if (!mismatch.expected) {
    const auto* index = std::get_if<Index>(&*mismatch.found);
    return index != nullptr && repeats_a_known_index(*index, mismatch.table, all);
  }
  const auto* column = std::get_if<Column>(&*mismatch.found);
  return column != nullptr &&
         lacks_only_its_default(*column, std::get<Column>(*mismatch.expected), mismatch.impact);
}

class Profile final : public Conventions {
 public:
  Profile(const Application& application, Observer& observer, ProfileOptions options)
      : application_(application), schema_(application, observer, options.dialect, options.auth) {
    if (options.gates) gates_.emplace(application, options.dialect);
  }

  std::unique_ptr<Lease> exclude_others(Connection& db, Observer& observer, Patience patience) override {
    return take_locks(application_.root, db, observer, patience);
  }
  bool try_exclude_in_transaction(Connection& db) override { return try_locks_in_transaction(db); }

  void before_history(Connection& db, std::span<const Migration> files) override {
    schema_.make_early_tables(db, files);
  }
  void after_history(Connection& db) override { schema_.make_the_rest(db); }
  bool is_settled(Connection& db) override {
    return !has_lock_files(application_.root) && schema_.is_complete(db);
  }
  std::vector<std::string> framework_tables() override { return schema_.own_tables(); }

  [[nodiscard]] std::optional<std::string> gate(const Migration& file) const override {
    return gates_ ? gates_->holds_back(file) : std::nullopt;
  }

  std::optional<Substitution> substitute(Connection& db, const Header& header,
                                         std::string_view statement) override {
    if (header.author == Author::varve) {
      return header.role == Header::Role::framework ? replay_framework(db, statement) : std::nullopt;
    }
    const Effects effects = effects_of(db.dialect(), statement);
    std::optional<Substitution> skipped = gates_ ? gates_->filter(db, effects) : std::nullopt;
    return skipped ? skipped : replay_foreign(db, effects);
  }

  bool accounts_for(const Mismatch& mismatch, const Expectations& all) override {
    const bool goes_with_its_table = !mismatch.expected && mismatch.impact == Impact::lose;
    return is_left_by_buddy(mismatch, all) ||
           (goes_with_its_table && schema_.makes(mismatch.table, name_of(mismatch.definition())));
  }

  std::vector<std::string> framework_statements(Connection& db, const std::string& table) override {
    return schema_.next_statements(db, table);
  }

 private:
  const Application& application_;
  FrameworkSchema schema_;
  std::optional<FeatureGates> gates_;
};

}  // namespace

std::unique_ptr<Conventions> make_conventions(const Application& application, Observer& observer,
                                              ProfileOptions options) {
  return std::make_unique<Profile>(application, observer, options);
}

}  // namespace varve::stacks
