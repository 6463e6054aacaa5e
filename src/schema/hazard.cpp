#include "schema/hazard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

using Hazards = std::vector<Hazard>;

constexpr auto kNames = std::to_array<std::string_view>(
    {"data-loss", "needs-backfill", "may-fail", "locks", "rewrites", "breaks-clients"});
constexpr int kIntegerDigits = 10;
constexpr int kBigintDigits = 19;
constexpr int kUuidLength = 36;

bool holds_text(const ColumnType& type, std::size_t length) {
  return type.kind == TypeKind::text ||
         contains(std::array{"character varying", "mediumtext", "longtext"}, type.name) ||
         (type.kind == TypeKind::string && length <= static_cast<std::size_t>(type.size));
}

bool holds_digits(const ColumnType& type, int whole, int fraction) {
  return (type.kind == TypeKind::other && type.name == "numeric") ||
         (type.kind == TypeKind::decimal && type.size - type.scale >= whole && type.scale >= fraction);
}

bool holds_label(const ColumnType& type, const std::string& label) {
  return contains(type.values, label) || holds_text(type, character_count(label));
}

/// The bits of a whole-number type's highest value, and whether it has negative ones.
struct WholeRange {
  int bits = 0;
  bool is_signed = true;
};

std::optional<WholeRange> whole_range(const ColumnType& type) {
  constexpr auto kWidths = std::to_array<std::pair<std::string_view, int>>(
      {{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"integer", 32}, {"bigint", 64}});
  const std::string_view name = type.kind == TypeKind::other ? type.name : name_of(type.kind);
  const bool is_signed = !name.ends_with(" unsigned");
  for (const auto& [known, bits] : kWidths) {
    if (name.substr(0, name.find(" unsigned")) == known)
      return WholeRange{bits - (is_signed ? 1 : 0), is_signed};
  }
  return std::nullopt;
}

bool holds_whole_numbers(const ColumnType& type, WholeRange range) {
  constexpr int kBitsOfDouble = 53;
  constexpr int kBitsOfInteger = 31;
  constexpr int kBitsOfBigint = 63;
  if (const std::optional<WholeRange> own = whole_range(type))
    return own->bits >= range.bits && (own->is_signed || !range.is_signed);
  if (type.kind == TypeKind::double_precision) return range.bits <= kBitsOfDouble;
  const int digits = range.bits <= kBitsOfInteger ? kIntegerDigits : kBigintDigits;
  return holds_digits(type, digits + (range.bits > kBitsOfBigint ? 1 : 0), 0);
}

/// Whether `to` is `from` with a greater length or precision or more members, or comes later among the sizes
/// of text or bytes.
bool is_roomier(const ColumnType& from, const ColumnType& to) {
  if (from.name.starts_with("set("))
    return to.name.starts_with(from.name.substr(0, from.name.size() - 1) + ",");
  const auto spelling = [](const ColumnType& type) -> std::string_view {
    return type.kind == TypeKind::other ? type.name : name_of(type.kind);
  };
  for (const std::string_view stuff : {"text", "blob"}) {
    const std::string base(stuff);
    const std::array sizes{"tiny" + base, base, "medium" + base, "long" + base};
    const auto* const larger = std::ranges::find(sizes, spelling(to));
    if (larger != sizes.end() && std::ranges::find(sizes, spelling(from)) < larger) return true;
  }
  const auto parts = [&](const ColumnType& type) {
    const std::string_view name = spelling(type);
    const std::size_t open = std::min(name.find('('), name.size());
    const std::size_t close = std::min(name.find(')'), name.size());
    return std::tuple(name.substr(0, open), name.substr(std::min(close + 1, name.size())),
                      open < close ? parse_integer(name.substr(open + 1, close - open - 1)) : 0);
  };
  const auto [base, rest, size] = parts(from);
  const auto [new_base, new_rest, new_size] = parts(to);
  return contains(
             std::array{"char", "character", "varbinary", "bit varying", "datetime", "timestamp", "time"},
             base) &&
         base == new_base && rest == new_rest && size && size < new_size;
}

std::string subject(const std::string& table, const std::vector<std::string>& columns) {
  return columns.size() == 1 ? table + "." + columns.front() : table;
}

Hazards of_new_column(const AddColumn& change) {
  if (!needs_a_value(change.column) || !change.backfill.empty()) return {};
  return {{HazardKind::needs_backfill, change.table + "." + change.column.name,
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

Hazards of_altered_table(const AlterTable& change) {
  const auto keeps_rows = [](std::string_view options) {
    return !options.starts_with("ENGINE=") || options.starts_with("ENGINE=InnoDB") ||
           options.starts_with("ENGINE=MyISAM") || options.starts_with("ENGINE=Aria");
  };
  if (keeps_rows(change.before.options) && !keeps_rows(change.after.options))
    return {{HazardKind::data_loss, change.table, "the new storage engine may not keep the rows"}};
  if (change.after.lineage.bound.empty() || change.after.lineage.bound == change.before.lineage.bound)
    return {};
  return may_fail(change.table, "existing rows may lie outside the partition's bounds");
}

Hazards of_object(const ChangeObject& change) {
  using enum ObjectKind;
  if (change.after && (change.after->kind == constraint || (change.after->kind == domain && change.before)))
    return may_fail(change.after->kind == domain ? change.after->name : change.after->table,
                    "existing rows may break the " + change.after->title());
  if (!change.before) return {};
  const Object& old = *change.before;
  if (!change.after && old.kind == table)
    return {{HazardKind::data_loss, old.name, "the table is dropped with its rows"}};
  if (!change.after && old.kind == sequence)
    return {{HazardKind::data_loss, old.name, "the sequence is dropped with its position"}};
  Hazards hazards;
  for (const std::string& column : old.shape) {
    if (change.after && (old.kind == table || old.kind == type) && !contains(change.after->shape, column))
      hazards.push_back({HazardKind::data_loss, old.name + "." + column, "it is dropped with its values"});
  }
  return hazards;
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

bool needs_a_value(const Column& column) {
  return !column.nullable && !has_counter(column) && column.default_sql.empty() && column.generated.empty();
}

bool holds_every_value(const ColumnType& from, const ColumnType& to) {
  if (from == to || is_roomier(from, to)) return true;
  if (const std::optional<WholeRange> range = whole_range(from)) return holds_whole_numbers(to, *range);
  switch (from.kind) {
    case TypeKind::string:
      return holds_text(to, static_cast<std::size_t>(from.size));
    case TypeKind::enumeration:
      return std::ranges::all_of(from.values,
                                 [&](const std::string& label) { return holds_label(to, label); });
    case TypeKind::decimal:
      return holds_digits(to, from.size - from.scale, from.scale);
    case TypeKind::text:
      return holds_text(to, std::string::npos);
    case TypeKind::other:
      return (from.name == "uuid" && holds_text(to, kUuidLength)) ||
             (from.name == "character varying" && to.kind == TypeKind::text);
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
            if (!c.column.generated.empty() || c.twin) return {};
            return {{HazardKind::data_loss, c.table + "." + c.column.name,
                     "the column is dropped with its values"}};
          },
          [](const ChangeObject& c) { return of_object(c); },
          [](const AlterTable& c) { return of_altered_table(c); },
          [](const FillColumn&) { return Hazards{}; },
          [](const CarryRows&) { return Hazards{}; },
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
