#include "diff/soundness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

class FlawFinder {
 public:
  FlawFinder(Dialect dialect, const Schema& schema, const Origins& origins)
      : dialect_(dialect), engine_(capabilities_of(dialect)), schema_(schema), origins_(origins) {}

  std::vector<Diagnostic> run() {
    for (const auto& [name, table] : schema_.tables) {
      if (!table.schema.empty()) continue;
      table_ = &table;
      inspect_names();
      for (const Column& column : table.columns) inspect_labels(column);
      for (const Index& index : table.indexes) require_columns(columns_of(index), "the index " + index.name);
      for (const ForeignKey& key : table.foreign_keys) inspect(key);
      for (TableFlaw& flaw : rules_of(dialect_).flaws_of(table)) report(std::move(flaw.problem), flaw.member);
    }
    return std::move(flaws_);
  }

 private:
  void report(Diagnostic flaw, const std::string& member = {}) {
    flaw.location = declared_at(origins_, table_->name, member);
    flaws_.push_back(std::move(flaw));
  }

  [[nodiscard]] std::string path(const std::string& column) const { return table_->name + "." + column; }

  /// `space` keeps apart the names that no engine confuses.
  void claim(std::string_view space, const std::string& name, const std::string& what) {
    if (name.empty()) return;
    const auto [owner, fresh] = names_.emplace(fmt::format("{} {}", space, lower(name)), what);
    if (!fresh) {
      report({.code = "name-collision",
              .message = fmt::format("{} and {} would both be called {}", owner->second, what, name),
              .hint = "rename one of them; letter case does not tell names apart"});
    }
    if (engine_.longest_name != 0 && name.size() > engine_.longest_name) {
      report({.code = "name-too-long",
              .message = fmt::format("the name of {} is longer than {} allows", what, name_of(dialect_)),
              .hint = fmt::format("keep it to {} bytes", kLongestName)},
             name);
    }
  }

  void inspect_names() {
    const std::string& table = table_->name;
    const std::string folded = lower(table);
    if (folded == "migrations" || folded.starts_with("varve_") ||
        (!engine_.reserved_prefix.empty() && folded.starts_with(engine_.reserved_prefix))) {
      report(
          {.code = "reserved-table",
           .message = fmt::format("the table name {} is reserved", table),
           .hint = "`migrations` is the ledger, and names that start with `varve_` or `sqlite_` are taken"});
    }
    claim("schema", table, "the table " + table);
    claim("schema", table_->primary_key.name, "the primary key of " + table);
    for (const Index& index : table_->indexes)
      claim(engine_.index_names_per_table ? "in " + table : "schema", index.name, "an index on " + table);
    const std::string constraints =
        engine_.constraint_names_per_table ? "constraints of " + table : "constraints";
    for (const ForeignKey& key : table_->foreign_keys)
      claim(constraints, key.name, "a foreign key of " + table);
    for (const Check& check : table_->checks) claim(constraints, check.name, "a check on " + table);
    for (const Column& column : table_->columns) {
      claim("columns of " + table, column.name, "the column " + path(column.name));
      if (column.type.kind == TypeKind::enumeration)
        claim("schema", column.type.name, "the enum type of " + path(column.name));
    }
  }

  void inspect_labels(const Column& column) {
    if (engine_.enums == EnumForm::check_constraint) return;
    std::map<std::string, std::string> seen;
    for (const std::string& label : column.type.values) {
      const auto [twin, fresh] = seen.emplace(lower(label), label);
      std::string flaw;
      if (!fresh) flaw = fmt::format("`{}` and `{}` differ only in case", twin->second, label);
      if (label.size() > kLongestName)
        flaw = fmt::format("`{}` is longer than {} bytes", label, kLongestName);
      if (flaw.empty()) continue;
      report({.code = "bad-enum-value",
              .message = fmt::format("among the values of {}, {}", path(column.name), flaw),
              .hint = "change the value, or make the column a string"},
             column.name);
    }
  }

  /// `user` is an index or a key.
  void require_columns(const std::vector<std::string>& columns, const std::string& user) {
    for (const std::string& name : columns) {
      const auto is_it = [&](const Column& column) { return equal_ignoring_case(column.name, name); };
      if (std::ranges::any_of(table_->columns, is_it)) continue;
      report({.code = "column-in-use",
              .message = fmt::format("{} needs the column {}, which would be gone", user, path(name)),
              .hint = "no model declares it, so drop it first in a hand-written migration (`varve new`)"});
    }
  }

  void inspect(const ForeignKey& key) {
    const std::string column = join(key.columns, "+");
    const std::string target = key.target + "." + join(key.target_columns, "+");
    require_columns(key.columns, "the foreign key to " + target);
    const Table* parent = find_in(schema_.tables, key.target);
    if (parent == nullptr) {
      report({.code = "missing-parent",
              .message =
                  fmt::format("{} refers to the table {}, which would not exist", path(column), key.target),
              .hint = fmt::format("add its model, keep it with `--keep {}`, or remove the reference",
                                  key.target)},
             column);
    } else if (!is_key_of(*parent, key.target_columns)) {
      report({.code = "bad-foreign-key",
              .message = fmt::format("{} refers to {}, which would be neither a primary key nor unique",
                                     path(column), target),
              .hint = "make that column unique, without a `where`"},
             column);
    }
    if (key.on_delete != "SET NULL" && key.on_update != "SET NULL") return;
    for (const Column& each : table_->columns) {
      if (each.nullable || !contains(key.columns, each.name)) continue;
      report({.code = "bad-foreign-key",
              .message = fmt::format("{} is required, so its key cannot set it to NULL", path(each.name)),
              .hint = "make it nullable, or choose another action"},
             each.name);
    }
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Schema& schema_;
  const Origins& origins_;
  const Table* table_ = nullptr;
  std::map<std::string, std::string> names_;
  std::vector<Diagnostic> flaws_;
};

}  // namespace

bool is_key_of(const Table& table, const std::vector<std::string>& columns) {
  const auto covers = [&](const Index& index) {
    return index.unique && index.where.empty() && index.parts.size() == columns.size() &&
           std::ranges::is_permutation(columns_of(index), columns);
  };
  if (columns.empty()) return !table.primary_key.columns.empty();
  return std::ranges::is_permutation(table.primary_key.columns, columns) ||
         std::ranges::any_of(table.indexes, covers);
}

std::vector<Diagnostic> new_flaws(Dialect dialect, const Schema& before, const Schema& after,
                                  const Origins& origins) {
  std::vector<Diagnostic> flaws = FlawFinder(dialect, after, origins).run();
  if (flaws.empty()) return flaws;
  const std::vector<Diagnostic> old = FlawFinder(dialect, before, origins).run();
  std::erase_if(flaws, [&](const Diagnostic& flaw) { return contains(old, flaw); });
  return flaws;
}

}  // namespace varve
