#include "schema/hazard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

using Hazards = std::vector<Hazard>;

constexpr auto kNames =
    std::to_array<std::string_view>({"data-loss", "needs-backfill", "may-fail", "locks", "rewrites"});
constexpr int kIntegerDigits = 10;
constexpr int kBigintDigits = 19;
constexpr int kUuidLength = 36;

bool holds_text(const ColumnType& type, std::size_t length) {
  return type.kind == TypeKind::text ||
         (type.kind == TypeKind::string && length <= static_cast<std::size_t>(type.size));
}

bool holds_digits(const ColumnType& type, int whole, int fraction) {
  return type.kind == TypeKind::decimal && type.size - type.scale >= whole && type.scale >= fraction;
}

bool holds_label(const ColumnType& type, const std::string& label) {
  return contains(type.values, label) || holds_text(type, character_count(label));
}

/// For the servers' whole-number types that no model has: the narrowest kind that holds them.
std::optional<TypeKind> wider_integer(std::string_view type) {
  if (type == "int unsigned") return TypeKind::bigint;
  const auto is_it = [type](std::string_view small) { return type.substr(0, type.find(' ')) == small; };
  return is_it("tinyint") || is_it("smallint") || is_it("mediumint") ? std::optional(TypeKind::integer)
                                                                     : std::nullopt;
}

std::string subject(const std::string& table, const std::vector<std::string>& columns) {
  return columns.size() == 1 ? table + "." + columns.front() : table;
}

Hazards of_new_column(const AddColumn& change) {
  const Column& column = change.column;
  const bool filled = column.nullable || column.auto_increment || !column.default_sql.empty() ||
                      !column.generated.empty() || !change.backfill.empty();
  if (filled) return {};
  return {{HazardKind::needs_backfill, change.table + "." + column.name,
           "the column is required, and existing rows have no value for it"}};
}

Hazards of_altered_column(const AlterColumn& change) {
  const std::string column = change.table + "." + change.after.name;
  ColumnType from = change.before.type;
  std::erase_if(from.values, [&](const std::string& value) { return change.renamed_values.contains(value); });

  Hazards hazards;
  if (!holds_every_value(from, change.after.type) && change.after.generated.empty()) {
    std::erase_if(from.values,
                  [&](const std::string& value) { return holds_label(change.after.type, value); });
    hazards.push_back({HazardKind::data_loss, column,
                       from.values.empty()
                           ? "the new type does not hold every value of the old one"
                           : fmt::format("rows can no longer hold {}", join(from.values, ", "))});
  }
  for (const auto& [value, moved] : change.renamed_values) {
    if (value == moved)
      hazards.push_back({HazardKind::data_loss, column,
                         fmt::format("the rows that were merged into {} stay there", value)});
  }
  if (change.before.nullable && !change.after.nullable && change.backfill.empty()) {
    hazards.push_back({HazardKind::may_fail, column, "existing rows may hold NULL"});
  }
  return hazards;
}

Hazards may_fail(std::string subject, std::string reason) {
  return {{HazardKind::may_fail, std::move(subject), std::move(reason)}};
}

}  // namespace

std::string_view name_of(HazardKind kind) { return kNames.at(static_cast<std::size_t>(kind)); }

std::optional<HazardKind> parse_hazard_kind(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<HazardKind>(found - kNames.begin());
}

bool needs_consent(HazardKind kind) {
  return kind == HazardKind::data_loss || kind == HazardKind::needs_backfill;
}

bool holds_every_value(const ColumnType& from, const ColumnType& to) {
  switch (from.kind) {
    case TypeKind::string:
      return holds_text(to, static_cast<std::size_t>(from.size));
    case TypeKind::enumeration:
      return std::ranges::all_of(from.values,
                                 [&](const std::string& label) { return holds_label(to, label); });
    case TypeKind::integer:
      return to.kind == from.kind || to.kind == TypeKind::bigint || to.kind == TypeKind::double_precision ||
             holds_digits(to, kIntegerDigits, 0);
    case TypeKind::bigint:
      return to.kind == from.kind || holds_digits(to, kBigintDigits, 0);
    case TypeKind::decimal:
      return holds_digits(to, from.size - from.scale, from.scale);
    case TypeKind::other:
      if (const std::optional<TypeKind> wider = wider_integer(from.name))
        return holds_every_value({.kind = *wider}, to) || from == to;
      return from == to || (from.name == "uuid" && holds_text(to, kUuidLength));
    case TypeKind::real:
      return to.kind == from.kind || to.kind == TypeKind::double_precision;
    default:
      return to.kind == from.kind;
  }
}

std::vector<Hazard> hazards_of(const Change& change) {
  return std::visit(
      Overloaded{
          [](const DropTable& c) -> Hazards {
            return {{HazardKind::data_loss, c.definition.name, "the table is dropped with its rows"}};
          },
          [](const DropColumn& c) -> Hazards {
            if (!c.column.generated.empty()) return {};
            return {{HazardKind::data_loss, c.table + "." + c.column.name,
                     "the column is dropped with its values"}};
          },
          [](const ChangeObject&) { return Hazards{}; },
          [](const AddColumn& c) { return of_new_column(c); },
          [](const AlterColumn& c) { return of_altered_column(c); },
          [](const AddPrimaryKey& c) {
            return may_fail(subject(c.table, c.key.columns), "existing rows may repeat the key");
          },
          [](const AddIndex& c) {
            if (!c.index.unique) return Hazards{};
            return may_fail(subject(c.table, columns_of(c.index)), "existing rows may not be unique");
          },
          [](const AddForeignKey& c) {
            return may_fail(subject(c.table, c.key.columns),
                            "existing rows may have no parent in " + c.key.target);
          },
          [](const AddCheck& c) {
            return may_fail(c.table, "existing rows may break the check " + c.check.name);
          },
          [](const CreateTable&) { return Hazards{}; },
          [](const RenameTable&) { return Hazards{}; },
          [](const RenameColumn&) { return Hazards{}; },
          [](const RenameMember&) { return Hazards{}; },
          [](const DropPrimaryKey&) { return Hazards{}; },
          [](const DropIndex&) { return Hazards{}; },
          [](const DropForeignKey&) { return Hazards{}; },
          [](const DropCheck&) { return Hazards{}; },
      },
      change);
}

}  // namespace varve
