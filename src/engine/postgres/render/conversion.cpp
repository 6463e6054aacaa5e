#include "engine/postgres/render/conversion.hpp"

#include <fmt/core.h>

#include <cstdint>

#include "engine/postgres/render/postgres.hpp"
#include "sql/expression.hpp"

namespace varve::postgres {
namespace {

/// Types that convert alike, hand-made ones included.
enum class Family : std::uint8_t {
  text,
  boolean,
  whole,
  decimal,
  floating,
  date,
  timestamp,
  timestamptz,
  json,
  bytes,
  other,
};

constexpr std::string_view kTime = "[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?";
constexpr std::string_view kOffset = "[-+][0-9]{2}(:?[0-9]{2})?";

Family family_of_other(std::string_view name) {
  if (name.ends_with(']')) return Family::other;
  if (name == "character varying") return Family::text;
  if (name == "smallint") return Family::whole;
  if (name == "numeric") return Family::decimal;
  if (name == "json") return Family::json;
  if (name == "bytea") return Family::bytes;
  if (!name.starts_with("timestamp(")) return Family::other;
  return name.ends_with("without time zone") ? Family::timestamp : Family::timestamptz;
}

Family family_of(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::string:
    case TypeKind::text:
    case TypeKind::enumeration:
      return Family::text;
    case TypeKind::boolean:
      return Family::boolean;
    case TypeKind::integer:
    case TypeKind::bigint:
      return Family::whole;
    case TypeKind::real:
    case TypeKind::double_precision:
      return Family::floating;
    case TypeKind::decimal:
      return Family::decimal;
    case TypeKind::date:
      return Family::date;
    case TypeKind::datetime:
      return Family::timestamp;
    case TypeKind::timestamptz:
      return Family::timestamptz;
    case TypeKind::json:
      return Family::json;
    case TypeKind::other:
      break;
  }
  return family_of_other(type.name);
}

bool is_number(Family family) { return family >= Family::whole && family <= Family::floating; }
bool is_time(Family family) { return family >= Family::date && family <= Family::timestamptz; }

/// Calls that fix, until the transaction ends, each setting on which the type's text may depend.
std::string pinned_settings(const ColumnType& type) {
  constexpr std::string_view kDigits = "set_config('extra_float_digits', '3', true)";
  constexpr std::string_view kIntervals = "set_config('IntervalStyle', 'postgres', true)";
  const std::string_view name = type.name;
  if (family_of(type) == Family::floating) return std::string(kDigits);
  if (family_of(type) != Family::other || name == "uuid" || name.starts_with("character")) return "";
  if (name.starts_with("interval")) return std::string(kIntervals);
  return fmt::format(
      "{} || {}\n  || set_config('TimeZone', 'UTC', true) || set_config('DateStyle', 'ISO', true)", kDigits,
      kIntervals);
}

std::string with_settings(const ColumnType& type, const std::string& sql) {
  const std::string calls = pinned_settings(type);
  return calls.empty() ? sql : fmt::format("(CASE WHEN {} <> '' THEN {} END)", calls, sql);
}

std::string in_utc(const ColumnType& type, const std::string& value) {
  return family_of(type) == Family::timestamptz ? fmt::format("({} AT TIME ZONE 'UTC')", value) : value;
}

/// Text that holds all of the value. JSON spells a time in ISO 8601, whatever DateStyle says.
std::string text_of(const ColumnType& type, const std::string& value) {
  const Family family = family_of(type);
  if (family == Family::bytes) return fmt::format("convert_from({}, 'UTF8')", value);
  if (!is_time(family)) return with_settings(type, value + "::text");
  std::string iso = fmt::format("replace(to_json({}) #>> '{{}}', 'T', ' ')", in_utc(type, value));
  if (family != Family::timestamptz) return iso;
  return fmt::format("({} || CASE WHEN isfinite({}) THEN '+00' ELSE '' END)", iso, value);
}

}  // namespace

std::string converted(const AlterColumn& change, const std::string& value) {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const Family from = family_of(before);
  const Family to = family_of(after);
  if (from == Family::boolean && is_number(to)) return value + "::integer";
  if (is_number(from) && to == Family::boolean) return value + " <> 0";
  if (is_number(from) && is_number(to) && from != Family::floating) return value;
  if (is_time(from) && to == Family::timestamptz)
    return from == to ? value : enclosed(value + "::timestamp AT TIME ZONE 'UTC'");
  if (is_time(from) && is_time(to)) return in_utc(before, value);

  // Through text a float keeps the digits that it shows, and gains none.
  std::string text = text_of(before, value);
  if (!change.renamed_values.empty()) text = enclosed(kDdl.renamed(change, text));
  // An explicit cast would cut text that is too long, where an assignment fails.
  if (to == Family::text && after.kind != TypeKind::enumeration) return text;
  if (to == Family::bytes) return fmt::format("convert_to({}, 'UTF8')", text);
  if (to == Family::whole && from == Family::floating) return text + "::numeric";
  if (to == Family::timestamptz) {
    return fmt::format(
        "(CASE WHEN {0} ~ ':.*[-+]' THEN {0}::timestamptz ELSE {0}::timestamp AT TIME ZONE 'UTC' END)", text);
  }
  return with_settings(to == Family::other ? after : ColumnType(), text + "::" + kRules.type_sql(after));
}

namespace {

std::string misfit_as_number(const AlterColumn& change, const std::string& text) {
  const ColumnType& after = change.after.type;
  const Family to = family_of(after);
  const std::string exact = text + "::numeric";
  const std::string shown = text_of(after, text + "::" + kRules.type_sql(after));
  const bool is_modelled = to != Family::floating && after.kind != TypeKind::other;
  std::string misfit = is_modelled
                           ? misfit_number(after, exact)
                           : fmt::format("{}::numeric <> {}",
                                         to == Family::floating ? shown : exact + "::" + after.name, exact);
  if (is_number(family_of(change.before.type))) return misfit;
  const std::string as_printed =
      to != Family::floating
          ? ""
          : fmt::format("WHEN {0} ~ '^(-?[0-9.]+e[-+][0-9]+|-?Infinity|NaN|-0)$' THEN {1} <> {0} ", text,
                        shown);
  return fmt::format("CASE WHEN {} ~ '^{}$' THEN {} {}ELSE true END", text,
                     to == Family::whole ? kWholeNumberPattern : kNumberPattern, misfit, as_printed);
}

std::string misfit_as_time(const AlterColumn& change, const std::string& value) {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const Family to = family_of(after);
  const bool may_round = after.kind == TypeKind::other || to == Family::date;
  std::string rounds =
      may_round ? fmt::format("{0}::{1} <> {0}", converted(change, value), kRules.type_sql(after)) : "";
  if (is_time(family_of(before))) return rounds;
  // A cast to `timestamp` would ignore an offset, so only UTC is let through.
  const std::string zone = to == Family::timestamp ? "[+]00(:?00)?" : std::string(kOffset);
  const std::string time = to == Family::date ? "" : fmt::format("({}(Z|{})?)?", kTime, zone);
  std::string loose =
      fmt::format("{} !~ '^([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}{}|-?infinity)$'", text_of(before, value), time);
  if (after.kind != TypeKind::other) return loose;
  return fmt::format("CASE WHEN {} THEN true ELSE {} END", loose, rounds);
}

/// Of a repeated key jsonb keeps only the last. Outside strings, each member has one colon.
std::string repeats_a_key(const std::string& text) {
  const auto colons = [](const std::string& json) {
    return fmt::format(R"(regexp_replace({}, E'"(?:[^"\\\\]|\\\\.)*"|[^:"]+', '', 'g'))", json);
  };
  return colons(text) + " <> " + colons(text + "::jsonb::text");
}

}  // namespace

std::string PostgresRules::misfit_condition(const AlterColumn& change, const std::string& value) const {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const Family from = family_of(before);
  const Family to = family_of(after);
  if (!may_misfit(change)) return "";
  const std::string operand = enclosed(value);
  const std::string text = text_of(before, operand);
  switch (to) {
    case Family::text:
      if (after.kind == TypeKind::enumeration) return phrase({text, "NOT IN", kDdl.accepted_values(change)});
      return after.kind == TypeKind::string ? fmt::format("char_length({}) > {}", text, after.size) : "";
    case Family::boolean:
      return is_number(from) ? value + " NOT IN (0, 1)"
                             : text + " NOT IN ('0', '1', 'f', 't', 'false', 'true')";
    case Family::whole:
    case Family::decimal:
    case Family::floating:
      return from == Family::boolean ? "" : misfit_as_number(change, text);
    case Family::date:
    case Family::timestamp:
    case Family::timestamptz:
      return misfit_as_time(change, operand);
    case Family::json:
      if (after.kind == TypeKind::json) return repeats_a_key(text);
      break;
    case Family::bytes:
    case Family::other:
      break;
  }
  std::string kept = text_of(after, converted(change, operand));
  // In its text a time gains a zone and a number zeros, and each is still the same when it is read back.
  const auto both_are = [&](std::string_view base) {
    return before.name.starts_with(base) && after.name.starts_with(base);
  };
  if (both_are("time") || both_are("numeric")) kept = enclosed(kept + "::" + before.name) + "::text";
  return fmt::format("{} IS DISTINCT FROM {}", kept, text);
}

std::string backfill_value(const Table& table, const AlterColumn& change) {
  const Column* source = column_named_by(Dialect::postgres, change.backfill, table);
  if (source == nullptr || !is_time(family_of(source->type))) return change.backfill;
  return converted({change.table, *source, change.after}, change.backfill);
}

bool needs_no_rewrite(const AlterColumn& change) {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const bool gains_digits =
      before.kind == TypeKind::decimal && after.kind == before.kind && after.scale == before.scale;
  return (before.kind == TypeKind::string || gains_digits) && holds_every_value(before, after) &&
         change.before.collation == change.after.collation;
}

std::string conversion(const AlterColumn& change) {
  const std::string column = kDdl.name(change.before.name);
  if (change.before.type == change.after.type && change.renamed_values.empty()) return "";
  const std::string sql = converted(change, column);
  return sql == column || sql == column + "::text" ? "" : sql;
}

}  // namespace varve::postgres
