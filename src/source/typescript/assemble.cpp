#include "source/typescript/assemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/columns.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

void add_pivot_key(PlanTable& table, const Pivot& pivot, const std::string& name, const std::string& target) {
  table.columns.push_back(pointer_column(name, target));
  const bool polymorphic =
      name.ends_with("_id") && find_named(pivot.columns, name.substr(0, name.size() - 2) + "type") != nullptr;
  if (polymorphic) table.columns.back().references.reset();
}

PlanTable pivot_table(const Pivot& pivot, const std::string& own_table, const std::string& related_table) {
  const std::string own = singular(own_table);
  const std::string related = singular(related_table);
  const std::string own_key = pivot.foreign_key.empty() ? own + "_id" : pivot.foreign_key;
  const std::string related_key = pivot.related_key.empty() ? related + "_id" : pivot.related_key;
  PlanTable table{
      .name = pivot.table.empty() ? std::min(own, related) + "_" + std::max(own, related) : pivot.table,
      .columns = {key_column("id")}};
  add_pivot_key(table, pivot, own_key, own_table);
  add_pivot_key(table, pivot, related_key, related_table);
  append(table.columns, pivot.columns);
  if (pivot.timestamps) append(table.columns, timestamp_columns());

  std::vector<std::vector<std::string>> uniques = pivot.uniques;
  if (uniques.empty()) uniques.push_back({own_key, related_key});
  for (const std::vector<std::string>& columns : uniques) {
    const std::string suffix = table.indexes.empty() ? "" : fmt::format("_{}", table.indexes.size());
    table.indexes.push_back(
        plain_index(fmt::format("{}_{}_unique{}", table.name, join(columns, "_"), suffix), columns, true));
  }
  return table;
}

class Assembler {
 public:
  Assembler(std::vector<Model> models, Dialect dialect, const ReadSource& read)
      : models_(std::move(models)), read_(read), result_{.plan = {.dialect = dialect}} {}

  PlanReading run() {
    for (Model& model : models_) {
      for (Diagnostic& each : model.diagnostics) report(std::move(each));
    }
    all_readable_ = errors_.empty();
    std::erase_if(models_, [](const Model& model) { return model.name.empty(); });
    refuse_rivals();
    result_.plan.tables.reserve(models_.size());
    for (Model& model : models_) resolve_links(model);
    for (Model& model : models_) add_own_table(model);
    for (const Model& model : models_) add_trait_tables(model);
    for (const Model& model : models_) add_pivots(model);
    throw_if_any(std::move(errors_));
    align_foreign_keys();
    append(result_.warnings, circular_renames(result_.plan, result_.origins));
    return std::move(result_);
  }

 private:
  // A mistake in an imported file is found by every model that imports it, but is reported once.
  void report(Diagnostic diagnostic) {
    if (!reported_.insert(to_string(diagnostic)).second) return;
    (diagnostic.severity == Severity::error ? errors_ : result_.warnings).push_back(std::move(diagnostic));
  }

  void report(const Place& place, Diagnostic diagnostic) {
    diagnostic.location = locate(place.file, read_(place.file).value_or(""), place.begin, place.end);
    report(std::move(diagnostic));
  }

  void refuse_rivals() {
    std::map<std::string_view, const Model*> by_table;
    std::map<std::string_view, const Model*> by_file_name;
    for (const Model& model : models_) {
      const Model* same_name = by_name_.emplace(model.name, &model).first->second;
      const Model* same_table = by_table.emplace(model.table.name, &model).first->second;
      const Model* same_file_name = by_file_name.emplace(file_name_of(model.file), &model).first->second;
      if (same_name != &model) {
        report(model.name_place,
               {.code = "duplicate-model",
                .message = fmt::format("{} also defines a model `{}`", same_name->file, model.name),
                .hint = "rename one; to replace a framework model, use its file name"});
      } else if (same_table != &model) {
        report(model.table_place,
               {.code = "duplicate-table",
                .message = fmt::format("{} also has the table `{}`", same_table->file, model.table.name),
                .hint = "give each model a table of its own"});
      } else if (same_file_name != &model) {
        report(model.name_place,
               {.code = "duplicate-file-name",
                .message = fmt::format("{} has the same file name, and Stacks loads only one of the two",
                                       same_file_name->file),
                .hint = "rename one of the files"});
      }
    }
  }

  void resolve_links(Model& model) {
    for (const Link& link : model.links) {
      const Model* const* target = find_in(by_name_, link.model);
      if (target == nullptr) {
        if (link.declared && all_readable_) warn_of_unknown_model(link);
      } else if (!(*target)->primary_key.empty()) {
        find_named(model.table.columns, link.column)->references = Reference{
            .table = (*target)->table.name, .column = (*target)->primary_key, .on_delete = link.on_delete};
      } else if (link.declared && !(*target)->table.composite_key.empty()) {
        report(
            link.place,
            {.code = "composite-target",
             .message = fmt::format("`{}` has a composite key, which one column cannot refer to", link.model),
             .hint = "declare the columns as attributes, and add the key in a hand-written migration"});
      }
    }
  }

  void warn_of_unknown_model(const Link& link) {
    std::vector<std::string> names;
    for (const auto& [name, model] : by_name_) {
      if (equal_ignoring_case(name.substr(0, 1), link.model.substr(0, 1))) names.emplace_back(name);
    }
    const std::optional<std::string> meant = closest(link.model, names);
    report(
        link.place,
        as_warning(
            {.code = "unknown-model",
             .message =
                 fmt::format("no model `{}` is loaded, so `{}` has no foreign key", link.model, link.column),
             .hint =
                 meant ? fmt::format("did you mean `{}`?", *meant)
                       : "to refer to a table without a model, give an attribute `foreignKey: { table }`"}));
  }

  /// False, and nothing is added, when the plan already has a table of that name.
  bool add(PlanTable table, Origin origin) {
    if (!positions_.emplace(table.name, result_.plan.tables.size()).second) return false;
    result_.origins[table.name] = std::move(origin);
    result_.plan.tables.push_back(std::move(table));
    return true;
  }

  /// Moves the table and its origin into the plan. The model keeps the name, file and line for later steps.
  void add_own_table(Model& model) {
    const Origin origin{.file = model.origin.file, .line = model.origin.line};
    PlanTable table{.name = model.table.name};
    add(std::exchange(model.table, table), std::exchange(model.origin, origin));
  }

  void add_trait_tables(const Model& model) {
    if (model.likes && add(likes_table(*model.likes, model.table.name), model.origin)) {
      check_columns(result_.plan.tables.back(), model.table_place, "give `likeable` a `foreignKey`");
    }
    std::vector<PlanTable> shared;
    if (model.taggable) append(shared, taggable_tables());
    if (model.categorizable) append(shared, categorizable_tables());
    for (PlanTable& table : shared) add(std::move(table), model.origin);
  }

  void add_pivots(const Model& model) {
    for (const Pivot& pivot : model.pivots) {
      const Model* const* related = find_in(by_name_, pivot.related_model);
      const bool named = related != nullptr && (*related)->names_table;
      const std::string related_table = named ? (*related)->table.name : lower(pivot.related_model) + "s";
      if (!add(pivot_table(pivot, model.table.name, related_table), model.origin)) continue;
      check_columns(result_.plan.tables.back(), pivot.place,
                    "name its keys with `foreignKey` and `relatedKey`");
      if (related == nullptr || (*related)->table.name == related_table) continue;
      report(pivot.place,
             {.code = "pivot-target",
              .message = fmt::format("this pivot would refer to `{}`, but the table of `{}` is `{}`",
                                     related_table, pivot.related_model, (*related)->table.name),
              .hint = fmt::format("add `table: '{}'` to {}", (*related)->table.name, (*related)->file)});
    }
  }

  void check_columns(const PlanTable& table, const Place& place, std::string_view hint) {
    std::set<std::string_view> names;
    for (const PlanColumn& column : table.columns) {
      if (names.insert(column.name).second) continue;
      report(place, {.code = "duplicate-column",
                     .message = fmt::format("`{}` would have the column `{}` twice", table.name, column.name),
                     .hint = std::string(hint)});
    }
    for (const Index& index : table.indexes) {
      const auto* unknown =
          find_where(index.parts, [&](const IndexPart& part) { return !names.contains(part.column); });
      if (unknown == nullptr) continue;
      report(place, unknown_column(table, unknown->column));
      return;
    }
  }

  void align_foreign_keys() {
    std::vector<PlanTable>& tables = result_.plan.tables;
    for (PlanTable& table : tables) {
      for (PlanColumn& column : table.columns) {
        if (!column.references) continue;
        const std::size_t* position = find_in(positions_, column.references->table);
        if (position == nullptr) continue;
        const PlanColumn* target = find_named(tables[*position].columns, column.references->column);
        if (target == nullptr || target->type == column.type) continue;
        column.type = target->type;
        column.max_length = target->max_length;
        column.enum_values = target->enum_values;
        column.precision = target->precision;
        column.scale = target->scale;
      }
    }
  }

  std::vector<Model> models_;
  const ReadSource& read_;
  PlanReading result_;
  std::vector<Diagnostic> errors_;
  std::set<std::string> reported_;
  bool all_readable_ = true;
  std::map<std::string_view, const Model*> by_name_;
  std::map<std::string, std::size_t> positions_;  ///< The position of each table in the plan, by name.
};

}  // namespace

PlanReading assemble(std::vector<Model> models, Dialect dialect, const ReadSource& read) {
  return Assembler(std::move(models), dialect, read).run();
}

}  // namespace varve::models
