#include "engine/mysql/render/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

/// Types that convert alike, hand-made ones included.
enum class Family : std::uint8_t {
  text,
  labels,  ///< An enum or a set.
  bytes,
  json,
  whole,
  decimal,
  single,
  floating,
  bits,
  date,
  datetime,
  time,
  unknown,
};

/// No rule shows that a value survives, so only a column without values converts.
constexpr const char* kEveryValue = "1 = 1";
constexpr std::string_view kDate = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
constexpr int kLongestScalar = 80;  // Characters of a number or a time.

/// The numbers in the parentheses of a hand-made type, as in `float(7,2)`.
std::vector<int> arguments_of(const ColumnType& type) {
  const std::string_view name = type.name;
  const std::size_t open = name.find('(');
  std::vector<int> numbers;
  if (open == std::string_view::npos) return numbers;
  for (const std::string_view each : split(name.substr(open + 1, name.find(')') - open - 1), ','))
    numbers.push_back(static_cast<int>(parse_integer(each).value_or(0)));
  return numbers;
}

int first_argument(const ColumnType& type) {
  const std::vector<int> numbers = arguments_of(type);
  return numbers.empty() ? 0 : numbers.front();
}

Family family_of_other(std::string_view name) {
  if (name == "char" || name.ends_with("text") || name == "uuid" || name.starts_with("inet"))
    return Family::text;
  if (name.ends_with("binary") || name.ends_with("blob")) return Family::bytes;
  if ((name.ends_with("int") && !name.ends_with("point")) || name == "year") return Family::whole;
  if (name == "set") return Family::labels;
  if (name == "decimal") return Family::decimal;
  if (name == "float") return Family::single;
  if (name == "double") return Family::floating;
  if (name == "bit") return Family::bits;
  if (name == "datetime" || name == "timestamp") return Family::datetime;
  return name == "time" ? Family::time : Family::unknown;
}

Family family_of(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::string:
    case TypeKind::text:
      return Family::text;
    case TypeKind::enumeration:
      return Family::labels;
    case TypeKind::boolean:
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
    case TypeKind::timestamptz:
      return Family::datetime;
    case TypeKind::json:
      return Family::json;
    case TypeKind::other:
      break;
  }
  return family_of_other(base_name(type));
}

bool is_number(Family family) { return family >= Family::whole && family <= Family::bits; }

std::string text_of(const std::string& value) { return fmt::format("CONVERT({} USING utf8mb4)", value); }

/// For a cast to a number. MariaDB would look through a bare CONVERT, to a float's bits or an enum's
/// position.
std::string digits_of(const std::string& value) { return fmt::format("concat({})", value); }

/// `$` would also match before a final line break. No pattern has a backslash, since a stored CHECK is read
/// back by the rules of whichever session opens the table.
std::string matches(const std::string& text, std::string_view pattern) {
  return fmt::format("{} REGEXP '(?s)^{}(?!.)'", text, pattern);
}

std::string either(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : fmt::format("({}) OR ({})", a, b);
}

/// The bounds of a hand-made integer type, as they follow BETWEEN.
std::string range_of(const ColumnType& type, bool is_unsigned) {
  constexpr auto kWidths = std::to_array<std::pair<std::string_view, int>>(
      {{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}});
  const std::string_view name = base_name(type);
  if (name == "year") return "1901 AND 2155";
  const auto* const known = std::ranges::find(kWidths, name, &std::pair<std::string_view, int>::first);
  const int bits = known != kWidths.end() ? known->second : std::clamp(first_argument(type), 1, 64);
  const std::uint64_t highest = std::numeric_limits<std::uint64_t>::max() >> static_cast<unsigned>(64 - bits);
  return is_unsigned ? fmt::format("0 AND {}", highest)
                     : fmt::format("-{} AND {}", (highest / 2) + 1, highest / 2);
}

/// `exact` is a whole or decimal number.
std::string misfit_of_exact(const ColumnType& type, const std::string& exact) {
  const Family to = family_of(type);
  if (type.kind == TypeKind::boolean) return exact + " NOT IN (0, 1)";
  if (to == Family::single || to == Family::floating) {
    const std::string cast = fmt::format("CAST({} AS {})", exact, to == Family::single ? "FLOAT" : "DOUBLE");
    const std::vector<int> digits = arguments_of(type);
    return either(
        fmt::format("CAST({} AS DECIMAL(65,30)) <> {}", to == Family::single ? digits_of(cast) : cast, exact),
        digits.size() == 2 ? fmt::format("{0} <> round({0}, {1})", exact, digits.back()) : "");
  }
  if (type.kind != TypeKind::other) return misfit_number(type, exact);
  const std::vector<int> digits = arguments_of(type);
  const bool is_unsigned = to == Family::bits || type.name.find("unsigned") != std::string::npos;
  if (to == Family::decimal) {
    return either(
        misfit_number({.kind = TypeKind::decimal, .size = digits.front(), .scale = digits.back()}, exact),
        is_unsigned ? exact + " < 0" : "");
  }
  return fmt::format("{0} <> round({0}) OR {0} NOT BETWEEN {1}", exact, range_of(type, is_unsigned));
}

std::string misfit_as_number(const ColumnType& before, const ColumnType& after, const std::string& value) {
  const Family from = family_of(before);
  const Family to = family_of(after);
  if (from == Family::bits) return misfit_of_exact(after, fmt::format("CAST({} AS UNSIGNED)", value));
  if (from == Family::whole || from == Family::decimal) return misfit_of_exact(after, value);
  if (from == Family::floating) {
    if (after.kind == TypeKind::double_precision) return "";
    const std::string exact = fmt::format("CAST({} AS DECIMAL(65,30))", value);
    return fmt::format("CASE WHEN abs({0}) < 1e35 THEN CAST({1} AS DOUBLE) <> {0} OR {2} ELSE 1 END = 1",
                       value, exact, misfit_of_exact(after, exact));
  }
  if (to == Family::bits) return kEveryValue;
  const std::string text = text_of(value);
  const std::string as_printed =
      after.kind != TypeKind::double_precision
          ? ""
          : fmt::format("WHEN {} THEN {} <> {} ", matches(text, "-?[0-9][.]?[0-9]*e-?[0-9]+"),
                        exact_text(fmt::format("CAST({} AS DOUBLE)", digits_of(value))), exact_text(value));
  const std::string exact = fmt::format("CAST({} AS DECIMAL(65,30))", digits_of(value));
  // MariaDB reads text as a signed number, even for an unsigned column.
  const std::string too_high = base_name(after) == "bigint" ? exact + " > 9223372036854775807" : "";
  return fmt::format("CASE WHEN {} THEN {} {}ELSE 1 END = 1",
                     matches(text, to == Family::whole ? kWholeNumberPattern : kNumberPattern),
                     either(misfit_of_exact(after, exact), too_high), as_printed);
}

/// MySQL would round a fraction of a second that does not fit, and MariaDB cut it.
std::string misfit_as_time(const ColumnType& before, const ColumnType& after, const std::string& value) {
  const Family from = family_of(before);
  const Family to = family_of(after);
  if (from == Family::date && to == Family::datetime) return "";
  if (from == Family::datetime && to == Family::date) return fmt::format("{0} <> CAST({0} AS DATE)", value);
  if (is_number(from)) return kEveryValue;
  const std::string seconds = fmt::format(":[0-5][0-9]([.][0-9]{{0,{}}}0*)?", first_argument(after));
  const std::string text = text_of(value);
  if (to == Family::time) return fmt::format("NOT ({})", matches(text, "-?[0-9]{2,3}:[0-5][0-9]" + seconds));
  const std::string time =
      to == Family::date ? "" : fmt::format("([ T]([01][0-9]|2[0-3]):[0-5][0-9]({})?)?", seconds);
  return fmt::format("CASE WHEN {} THEN CAST(left({}, 10) AS DATE) IS NULL ELSE 1 END = 1",
                     matches(text, std::string(kDate) + time), text);
}

std::string misfit_as_string(const ColumnType& after, const std::string& value) {
  const std::string text = text_of(value);
  const std::string_view name = after.kind == TypeKind::text ? "text" : base_name(after);
  if (after.kind == TypeKind::string) return fmt::format("char_length({}) > {}", text, after.size);
  if (name == "char")
    return fmt::format("char_length({0}) > {1} OR {0} LIKE '% '", text, first_argument(after));
  if (name == "binary") return fmt::format("length({}) <> {}", value, first_argument(after));
  if (name == "varbinary") return fmt::format("length({}) > {}", value, first_argument(after));
  if (name == "uuid")
    return fmt::format("NOT ({})", matches(text, "(?-i)[0-9a-f]{8}(-[0-9a-f]{4}){4}[0-9a-f]{8}"));
  if (name.starts_with("inet")) return kEveryValue;
  if (name.starts_with("long")) return "";
  if (name.starts_with("medium")) return fmt::format("length({}) > 16777215", value);
  return fmt::format("length({}) > {}", value, name.starts_with("tiny") ? 255 : 65535);
}

/// MySQL keeps only the last of a repeated key, and makes a double of each number that is no 64-bit integer.
/// Outside strings each member has one colon. The numbers are tried as an array, which keeps their order,
/// and compared by their significant digits.
std::string misfit_as_json(const std::string& value) {
  const auto stored = [](const std::string& json) {
    return text_of(fmt::format("json_extract({}, '$')", json));
  };
  const auto without = [](const std::string& json, std::string_view pattern, std::string_view filler) {
    return fmt::format(R"(regexp_replace(replace(replace({}, {}, ''), {}, ''), '(?:"[^"]*+"|{})++', '{}'))",
                       json, text_of("0x5c5c"), text_of("0x5c22"), pattern, filler);
  };
  const auto digits = [](const std::string& array) {
    return fmt::format(
        "regexp_replace(regexp_replace({}, '[eE][-+]?[0-9]+|[. ]', ''), '(?<![0-9])0+|0+(?![0-9])', '')",
        array);
  };
  const std::string text = text_of(value);
  const std::string numbers = fmt::format("concat('[', replace(trim({}), ' ', ','), ']')",
                                          without(text, "true|false|[^-+.0-9eE\"]", " "));
  return fmt::format(
      "CASE WHEN json_valid({}) THEN\n  coalesce({}\n  <> {}\n  OR {}\n  <> {}, 1) ELSE 1 END = 1", text,
      without(text, "[^:\"]", ""), without(stored(text), "[^:\"]", ""), digits(numbers),
      digits(stored(numbers)));
}

/// A set gives back the members that it has, in its own order.
std::string misfit_as_set(const ColumnType& after, const std::string& value) {
  Cursor type(Dialect::mysql, after.name);
  type.next();
  const std::string members =
      join(names_in(Dialect::mysql, type.parenthesized().value_or("")), ", ", [&](const std::string& member) {
        return fmt::format("if(find_in_set({0}, {1}) > 0, {0}, NULL)", kDdl.text(member), text_of(value));
      });
  return fmt::format("{} <> {}", exact_text("concat_ws(',', " + members + ")"), exact_text(value));
}

std::string misfit_as(const AlterColumn& change, const ColumnType& before, const std::string& value) {
  const ColumnType& after = change.after.type;
  switch (family_of(after)) {
    case Family::text:
    case Family::bytes:
      return misfit_as_string(after, value);
    case Family::labels:  // An enum would take a number for a position, and ignore case.
      if (after.kind != TypeKind::enumeration) return misfit_as_set(after, value);
      return phrase({exact_text(value), "NOT IN", kDdl.accepted_values(change)});
    case Family::json:
      return misfit_as_json(value);
    case Family::whole:
    case Family::decimal:
    case Family::single:
    case Family::floating:
    case Family::bits:
      return misfit_as_number(before, after, value);
    case Family::date:
    case Family::datetime:
    case Family::time:
      return misfit_as_time(before, after, value);
    case Family::unknown:
      break;
  }
  return kEveryValue;
}

/// Holds where the value's text does not stand for all of it.
std::string lost_in_text(const ColumnType& before, const ColumnType& after, const std::string& value) {
  const Family from = family_of(before);
  if (from == Family::single) return fmt::format("CAST({} AS FLOAT) <> {}", digits_of(value), value);
  if (from == Family::bytes && family_of(after) != Family::bytes)
    return fmt::format("NOT ({} <=> {})", exact_text(value), value);
  return "";
}

}  // namespace

std::string exact_text(const std::string& value) { return fmt::format("CAST({} AS BINARY)", text_of(value)); }

std::string backfill_value(const Table& table, const AlterColumn& change) {
  const ColumnType& type = change.after.type;
  const Column* source = column_named_by(Dialect::mysql, change.backfill, table);
  if (type.kind != TypeKind::enumeration) {
    const bool reads_labels = source != nullptr && family_of(source->type) == Family::labels;
    return reads_labels ? digits_of(change.backfill) : enclosed(change.backfill);
  }
  const auto is_the_backfill = [&](const std::string& label) { return kDdl.text(label) == change.backfill; };
  if (std::ranges::any_of(type.values, is_the_backfill)) return enclosed(change.backfill);
  // Even as text, a number that is no label would be taken for a position.
  std::string other_numbers = "^";
  for (const std::string& label : type.values) {
    if (parse_integer(label)) other_numbers += fmt::format("(?!{}$)", label);
  }
  return fmt::format("regexp_replace({}, '{}[ +]*[0-9]+ *$', '(not a label)')",
                     text_of(digits_of(change.backfill)), other_numbers);
}

std::string converted(const AlterColumn& change, const std::string& value) {
  return passing_text(change) || family_of(change.before.type) == Family::labels ? digits_of(value) : value;
}

bool compares_as_text(const ColumnType& type) { return family_of(type) <= Family::labels; }

// A VARCHAR of over 255 bytes takes a second byte for its length, and so does an enum of as many values.
bool needs_no_rewrite(const Table& table, const AlterColumn& change) {
  constexpr int kOneByte = 255;
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const std::string& collation = change.before.collation;
  if (before.kind != after.kind || collation != change.after.collation || !change.renamed_values.empty())
    return false;
  if (before.kind == TypeKind::enumeration) {
    return after.values.size() <= kOneByte &&
           std::ranges::mismatch(before.values, after.values).in1 == before.values.end();
  }
  const bool is_utf8mb4 =
      (collation.empty() ? table.options : collation).find("utf8mb4") != std::string::npos;
  return before.kind == TypeKind::string && before.size <= after.size &&
         (after.size * 4 <= kOneByte || before.size * (is_utf8mb4 ? 4 : 1) > kOneByte);
}

bool is_timestamp(const ColumnType& type) { return base_name(type) == "timestamp"; }

std::optional<ColumnType> passing_text(const AlterColumn& change) {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const Family from = family_of(before);
  const Family to = family_of(after);
  const auto crosses = [](Family a, Family b) { return a == Family::labels && b > Family::labels; };
  const bool is_scalar = from > Family::json;
  const bool needed = crosses(from, to) || crosses(to, from) ||
                      (from == Family::single && to != Family::text) || (to == Family::json && is_scalar) ||
                      (from == Family::json && to > Family::json) ||
                      (!change.renamed_values.empty() && before.kind != TypeKind::enumeration);
  if (before == after || !needed) return std::nullopt;

  std::size_t longest = 0;  // And no longer, since the column may be part of a key.
  const auto hold = [&](const std::string& label) { longest = std::max(longest, character_count(label)); };
  std::ranges::for_each(before.values.empty() ? after.values : before.values, hold);
  for (const auto& [old, label] : change.renamed_values) {
    hold(old);
    hold(label);
  }
  if (longest > 0) return ColumnType{.kind = TypeKind::string, .size = static_cast<int>(longest)};
  if (from == Family::labels) return ColumnType{.kind = TypeKind::text};
  return ColumnType{.kind = TypeKind::string, .size = kLongestScalar};
}

// The condition can stand in a CHECK.
std::string MysqlRules::misfit_condition(const AlterColumn& change, const std::string& value) const {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  const Family from = family_of(before);
  // A new counter numbers the row that holds 0.
  std::string renumbered = change.after.auto_increment && !change.before.auto_increment
                               ? matches(text_of(value), "0+([.]0*)?")
                               : "";
  if (!may_misfit(change)) return renumbered;
  if (from == Family::unknown || (from == Family::bits && !is_number(family_of(after)))) return kEveryValue;
  const std::string misfit = misfit_as(change, passing_text(change).value_or(before), value);
  return either(either(lost_in_text(before, after, value), misfit), renumbered);
}

}  // namespace varve::mysql
