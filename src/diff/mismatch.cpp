#include "diff/mismatch.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/same_definition.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/respelling.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/impact.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

bool may_be_absent(Impact impact) { return impact == Impact::lose || impact == Impact::affect; }

/// The owner and grants of what is dropped are recorded only so that a rollback can restore them.
bool is_lost_local_property(const Expectation& part) {
  const auto* object = std::get_if<Object>(&part.definition);
  return object != nullptr && object->is_local() && part.impact == Impact::lose;
}

class ExpectationCheck {
 public:
  enum class Moment : std::uint8_t { before_the_file, ahead_of_other_files, partway };

  ExpectationCheck(Dialect dialect, const Header& header, const Schema& live, Moment moment)
      : dialect_(dialect),
        header_(header),
        live_(live),
        moment_(moment),
        affected_(parts_affected(dialect, header.changes, live, header.rebuilds)),
        is_expected_(affected_.size()) {}

  std::vector<Mismatch> run(const Expectations& expectations) {
    // The engine says so if a table is missing, and nothing can be harmed.
    const auto has_its_table = [this](const Change& change) {
      const auto* rename = std::get_if<RenameTable>(&change);
      return is_one_of<ChangeObject>(change) ||
             live_.tables.contains(rename != nullptr ? rename->from : table_of(change));
    };
    if (std::ranges::none_of(header_.changes, has_its_table)) return {};
    expectations_ = &expectations;
    for (const Expectation& expectation : expectations) check(expectation);
    check_forms();
    for (std::size_t i = 0; i < affected_.size(); ++i) {
      const AffectedPart& extra = affected_[i];
      if (is_expected_[i] || is_harmless(extra)) continue;
      add({.impact = extra.part.impact,
           .table = extra.part.table,
           .found = extra.part.definition,
           .harm = extra.harm});
    }
    return std::move(found_);
  }

 private:
  void add(Mismatch mismatch) {
    const auto is_twin = [&](const Mismatch& each) {
      return each.table == mismatch.table && each.definition() == mismatch.definition();
    };
    if (std::ranges::none_of(found_, is_twin)) found_.push_back(std::move(mismatch));
  }

  [[nodiscard]] bool is_rebuilt(const std::string& table) const {
    return std::ranges::count(header_.rebuilds, table, &Rebuild::table) > 0;
  }

  /// Outside a rebuild, a file makes again only what it knows, and the engine looks after the rest or
  /// refuses.
  [[nodiscard]] bool is_harmless(const AffectedPart& extra) const {
    if (is_lost_local_property(extra.part)) return true;
    if (extra.stated || (extra.harm.empty() && !is_rebuilt(extra.part.table))) return true;
    // A file that does not record a dropped table's partitioning has not recorded its partitions either.
    if (is_partition(extra.part.definition)) {
      return contains(*expectations_, extra.part) ||
             std::ranges::none_of(*expectations_, [](const Expectation& each) {
               return each.impact == Impact::lose && std::holds_alternative<TableOptions>(each.definition);
             });
    }
    const auto* check = std::get_if<Check>(&extra.part.definition);
    return check != nullptr && std::ranges::any_of(*expectations_, [&](const Expectation& each) {
             const auto* column = std::get_if<Column>(&each.definition);
             return column != nullptr && is_check_of(dialect_, *column, *check);
           });
  }

  [[nodiscard]] std::vector<Definition> candidates_for(const Expectation& expected) const {
    std::vector<Definition> candidates;
    if (const auto* object = std::get_if<Object>(&expected.definition)) {
      for (const Object& each : live_.objects) {
        if (each.id() == object->id()) candidates.emplace_back(each);
      }
    } else if (const Table* table = find_in(live_.tables, expected.table)) {
      candidates = parts_of(*table);
    }
    std::erase_if(candidates,
                  [&](const Definition& each) { return each.index() != expected.definition.index(); });
    return candidates;
  }

  /// Engines choose different names for what was declared without one, and MySQL changes them with a table's.
  [[nodiscard]] std::optional<Definition> counterpart_of(const Expectation& expected) const {
    const std::vector<Definition> candidates = candidates_for(expected);
    const std::string_view name = name_of(expected.definition);
    const auto has_name = [&](const Definition& each) {
      return capabilities_of(dialect_).case_sensitive_names ? name_of(each) == name
                                                            : equal_ignoring_case(name_of(each), name);
    };
    const bool is_one_of_a_kind = std::holds_alternative<PrimaryKey>(expected.definition) ||
                                  std::holds_alternative<TableOptions>(expected.definition);
    const Definition* found = !name.empty() || is_one_of_a_kind ? find_where(candidates, has_name) : nullptr;
    const bool goes_by_shape =
        name.empty() || may_be_absent(expected.impact) || moment_ == Moment::ahead_of_other_files;
    if (found == nullptr && goes_by_shape && !std::holds_alternative<Column>(expected.definition)) {
      found = find_where(candidates, [&](const Definition& each) {
        return same_definition(dialect_, expected.definition, each);
      });
    }
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  void check(const Expectation& expected) {
    if (is_lost_local_property(expected)) return;
    const std::optional<Definition> found = counterpart_of(expected);
    Mismatch mismatch{
        .impact = expected.impact, .table = expected.table, .expected = expected.definition, .found = found};
    if (!found) {
      if (!may_be_absent(expected.impact) && moment_ != Moment::partway) add(std::move(mismatch));
      return;
    }
    const AffectedPart* affected = nullptr;
    for (std::size_t i = 0; i < affected_.size(); ++i) {
      if (affected_[i].part.table != expected.table || affected_[i].part.definition != *found) continue;
      is_expected_[i] = true;
      affected = &affected_[i];
    }
    if (affected == nullptr && may_be_absent(expected.impact)) return;
    if (affected != nullptr) mismatch.harm = affected->harm;
    if (std::holds_alternative<Column>(*found)) {
      check_column(std::get<Column>(expected.definition), std::move(mismatch),
                   affected != nullptr ? affected->alteration : std::nullopt);
    } else if (!same_definition(dialect_, expected.definition, *found)) {
      add(std::move(mismatch));
    }
  }

  /// What a file expects of a table's options and bounds is in its changes.
  void check_forms() {
    std::map<std::string, AlterTable> net;
    for (const Change& change : header_.changes) {
      if (const auto* alter = std::get_if<AlterTable>(&change))
        net.try_emplace(alter->table, *alter).first->second.after = alter->after;
    }
    for (const auto& [name, change] : net) {
      const Table* table = find_in(live_.tables, name);
      if (table == nullptr) continue;
      const auto differs = [&](const std::string& expected, const std::string& found) {
        add({.table = table->name, .expected = TableOptions{expected}, .found = TableOptions{found}});
      };
      if (rules_of(dialect_).overwrites_options(change, table->options))
        differs(change.before.options, table->options);
      const std::string& before = change.before.lineage.bound;
      const std::string& after = change.after.lineage.bound;
      const std::string& bound = table->lineage.bound;
      const bool moves_bounds = !before.empty() && !after.empty() && before != after;
      if (moves_bounds && !same_when_respelled(dialect_, before, bound) &&
          !same_when_respelled(dialect_, after, bound))
        differs(before, bound);
    }
  }

  void check_column(const Column& expected, Mismatch mismatch, const std::optional<AlterColumn>& alteration) {
    const auto& found = std::get<Column>(mismatch.definition());
    ColumnComparison comparison{.dialect = dialect_,
                                .table = live_.tables.at(mismatch.table),
                                .expected = expected,
                                .alteration = alteration ? &*alteration : nullptr,
                                .partway = moment_ == Moment::partway};
    if (comparison.accepts(found, mismatch.impact)) return;
    if (!comparison.accepts_type(found) &&
        (mismatch.impact == Impact::retype || mismatch.impact == Impact::remake)) {
      AlterColumn conversion{mismatch.table, found, alteration ? alteration->after : expected};
      if (alteration) conversion.renamed_values = alteration->renamed_values;
      conversion.after.name = found.name;
      conversion.after.nullable = true;
      mismatch.conversion = std::move(conversion);
    }
    add(std::move(mismatch));
  }

  Dialect dialect_;
  const Header& header_;
  const Schema& live_;
  Moment moment_;
  std::vector<AffectedPart> affected_;
  std::vector<bool> is_expected_;  ///< For each of those.
  const Expectations* expectations_ = nullptr;
  std::vector<Mismatch> found_;
};

/// A change has SQL as a model wrote it, and only the engine can tell how it will print that.
void forget_spelling(Change& change) {
  const auto forget = [](std::string& sql) {
    if (!sql.empty()) sql = kAnySql;
  };
  if (auto* add = std::get_if<AddCheck>(&change)) forget(add->check.expression);
  if (auto* add = std::get_if<AddIndex>(&change)) {
    forget(add->index.where);
    for (IndexPart& part : add->index.parts) forget(part.expression);
  }
  if (auto* add = std::get_if<AddColumn>(&change)) {
    forget(add->column.default_sql);
    forget(add->column.generated);
  }
}

Column foreseen(const Column& live, const AlterColumn& change) {
  Column column = altered(live, change);
  const bool restates =
      change.before.default_sql != change.after.default_sql || change.before.type != change.after.type;
  if (restates && !change.after.default_sql.empty()) column.default_sql = kAnySql;
  if (column.generated != live.generated && !column.generated.empty()) column.generated = kAnySql;
  return column;
}

/// A table that a pending file creates is left out, since nobody can have changed it.
void foresee(Dialect dialect, Change change, Schema& live) {
  if (is_one_of<CreateTable>(change)) return;
  const Table* table = find_in(live.tables, table_of(change));
  auto* alter = std::get_if<AlterColumn>(&change);
  const Column* column =
      alter != nullptr && table != nullptr ? find_named(table->columns, alter->before.name) : nullptr;
  if (column != nullptr) alter->after = foreseen(*column, *alter);
  if (!capabilities_of(dialect).keeps_sql_text) forget_spelling(change);
  follow(dialect, change, live);
}

/// Engines rewrite objects after a rename or a change of type, and drop comments and the like with a column.
/// They carry changes over to partitions, and a table's options reach into its columns.
bool depends_on_running(const Mismatch& mismatch, const Schema& live, const Changes& not_yet_run) {
  const Table* table = find_in(live.tables, mismatch.table);
  const auto reaches_it = [&](const Change& change) {
    return is_one_of<AlterTable, CarryRows>(change) || (table != nullptr && !table->lineage.parents.empty());
  };
  if (std::ranges::any_of(not_yet_run, reaches_it)) return true;
  // MariaDB turns a unique hash into a B-tree, if it can, whenever it alters the table.
  if (const auto* index = std::get_if<Index>(&mismatch.definition()))
    return index->extra.starts_with("USING HASH") &&
           std::ranges::count(not_yet_run, mismatch.table, table_of) > 0;
  const auto* object = std::get_if<Object>(&mismatch.definition());
  if (object == nullptr) return false;
  if (std::ranges::any_of(not_yet_run, is_one_of<ChangeObject>)) return true;
  const bool outlasts_changes =
      object->is_view() || object->is_routine() || object->kind == ObjectKind::trigger;
  if (!mismatch.expected && outlasts_changes) return false;
  return !std::ranges::all_of(
      not_yet_run, is_one_of<CreateTable, AddColumn, AddIndex, AddCheck, AddForeignKey, AddPrimaryKey>);
}

/// Gives back the old names, where a rename has run. False if that cannot be told.
bool undo_renames(Dialect dialect, const Changes& changes, Schema& live) {
  for (const Change& back : inverse(changes)) {
    bool has_new = false;
    bool has_old = false;
    if (const auto* rename = std::get_if<RenameTable>(&back)) {
      has_new = live.tables.contains(rename->from);
      has_old = live.tables.contains(rename->to);
    }
    const Table* table = find_in(live.tables, table_of(back));
    if (const auto* rename = std::get_if<RenameColumn>(&back); rename != nullptr && table != nullptr) {
      has_new = find_named(table->columns, rename->from) != nullptr;
      has_old = find_named(table->columns, rename->to) != nullptr;
    }
    if (has_new && has_old) return false;
    if (has_new) follow(dialect, back, live);
  }
  return true;
}

/// Whether the file may have made the live part itself: as an addition, or as a check that guards a step.
bool may_be_own_work(const Mismatch& mismatch, const Changes& changes) {
  Schema made{.tables = {{mismatch.table, {.name = mismatch.table}}}};
  for (const Change& change : changes) {
    if (is_one_of<RenameTable, AddColumn, AddIndex, AddCheck, AddForeignKey, AddPrimaryKey>(change))
      apply(change, made);
  }
  const Definition& found = mismatch.definition();
  return (std::holds_alternative<Check>(found) && mismatch.impact == Impact::affect) ||
         std::ranges::any_of(parts_of(made.tables.begin()->second), [&](const Definition& each) {
           return each.index() == found.index() && name_of(each) == name_of(found);
         });
}

/// The header of a file that creates a table has only the names of its columns and indexes.
bool was_created_with(const Table& created, const Definition& part) {
  if (const auto* column = std::get_if<Column>(&part))
    return find_named(created.columns, column->name) != nullptr;
  if (const auto* index = std::get_if<Index>(&part))
    return find_named(created.indexes, index->name) != nullptr;
  return !std::holds_alternative<Object>(part);
}

bool is_expected_by_reversal(const AffectedPart& each, const Changes& reversal,
                             const std::vector<Rebuild>& rebuilds) {
  if (each.stated || each.harm.empty()) return true;
  // A rebuild cannot make again what uses a column that goes.
  if (each.part.impact == Impact::remake) return rebuilds.empty();
  if (each.part.impact == Impact::set_default) return true;
  // The statements were rendered around such a column.
  const auto* column = std::get_if<Column>(&each.part.definition);
  if (column != nullptr && each.part.impact == Impact::affect) return column->generated.empty();
  return std::ranges::any_of(reversal, [&](const Change& change) {
    const auto* drop = std::get_if<DropTable>(&change);
    return drop != nullptr && drop->definition.name == each.part.table &&
           was_created_with(drop->definition, each.part.definition);
  });
}

}  // namespace

std::string Mismatch::subject() const {
  std::string name(name_of(definition()));
  const auto* object = std::get_if<Object>(&definition());
  if (object != nullptr && object->is_property()) return name;
  return table.empty() || name.empty() ? table + name : table + "." + name;
}

std::vector<Mismatch> mismatches(Dialect dialect, const Header& header, Schema live,
                                 const Changes& not_yet_run) {
  using enum ExpectationCheck::Moment;
  if (!header.expectations) return {};
  for (const Change& change : not_yet_run) foresee(dialect, change, live);
  std::vector<Mismatch> found =
      ExpectationCheck(dialect, header, live, not_yet_run.empty() ? before_the_file : ahead_of_other_files)
          .run(*header.expectations);
  std::erase_if(found, [&](const Mismatch& each) { return depends_on_running(each, live, not_yet_run); });
  return found;
}

std::vector<Mismatch> mismatches_on_resuming(Dialect dialect, const Header& header, Schema live) {
  if (!header.expectations || !undo_renames(dialect, header.changes, live)) return {};
  std::vector<Mismatch> found =
      ExpectationCheck(dialect, header, live, ExpectationCheck::Moment::partway).run(*header.expectations);
  std::erase_if(found, [&](const Mismatch& each) { return may_be_own_work(each, header.changes); });
  return found;
}

Changes restoration_of(const Header& header, const Schema& live) {
  std::vector<Object> lost;
  for (const Expectation& each : header.expectations.value_or(Expectations())) {
    const auto* object = std::get_if<Object>(&each.definition);
    if (object != nullptr && each.impact == Impact::lose &&
        std::ranges::count(live.objects, object->id(), &Object::id) == 0)
      lost.push_back(*object);
  }
  Changes changes;
  for (Object& object : in_dependency_order(std::move(lost)))
    changes.emplace_back(ChangeObject{.after = std::move(object)});
  return changes;
}

Expectations expectations_of_reversal(Dialect dialect, const Changes& reversal, const Schema& live,
                                      const std::vector<Rebuild>& rebuilds,
                                      const std::vector<Object>& remade) {
  Expectations expectations;
  for (AffectedPart& each : parts_affected(dialect, reversal, live, rebuilds, remade)) {
    if (!is_expected_by_reversal(each, reversal, rebuilds)) continue;
    if (each.stated) each.part.definition = std::move(*each.stated);
    expectations.push_back(std::move(each.part));
  }
  return expectations;
}

}  // namespace varve
