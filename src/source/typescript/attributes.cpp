#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/columns.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

// The widest string that Stacks keeps as a varchar.
constexpr double kWidestVarchar = 767;

std::optional<TypeKind> parse_type(std::string_view written) {
  static const std::map<std::string_view, std::string_view> aliases{
      {"varchar", "string"},
      {"bool", "boolean"},
      {"int", "integer"},
      {"number", "decimal"},
      {"numeric", "decimal"},
      {"timestamp", "datetime"},
      {"timestamp_tz", "timestamptz"},
      {"timestamp_with_time_zone", "timestamptz"},
      {"jsonb", "json"},
  };
  std::string name;
  bool in_gap = false;
  for (const char c : lower(trim(written))) {
    const bool is_gap = c == ' ' || c == '-';
    if (!is_gap || !in_gap) name += is_gap ? '_' : c;
    in_gap = is_gap;
  }
  const std::string_view* alias = find_in(aliases, name);
  return parse_type_kind(alias != nullptr ? *alias : name);
}

std::optional<TypeKind> type_of_default(const Value& initial) {
  if (const auto* text = initial.as<std::string>()) {
    return to_utf16(*text).size() > 255 ? TypeKind::text : TypeKind::string;
  }
  if (const auto* number = initial.as<double>()) {
    return std::trunc(*number) == *number ? TypeKind::integer : TypeKind::real;
  }
  if (initial.as<bool>() != nullptr) return TypeKind::boolean;
  if (initial.as<BigInt>() != nullptr) return TypeKind::bigint;
  if (initial.as<Date>() != nullptr) return TypeKind::datetime;
  return std::nullopt;
}

class AttributeReader {
 public:
  AttributeReader(Reader& reader, const Property& attribute, bool is_primary_key)
      : reader_(reader),
        attribute_(reader.force(attribute.value)),
        column_{.name = snake(attribute.key), .is_primary_key = is_primary_key} {}

  PlanColumn read() {
    if (attribute_.properties() == nullptr) {
      fail(attribute_.site,
           {.code = "wrong-value",
            .message = fmt::format("an attribute must be an object, not {}", attribute_.description()),
            .hint = "write `{ validation: { rule: schema.string() } }`"});
    }
    warn_of_ignored_keys();
    read_validator();
    const Value initial = get("default");
    read_type(initial);
    read_default(initial);
    read_nullability();
    column_.is_unique = get("unique").truthy();
    read_decimal_size();
    read_migration_keys();
    return std::move(column_);
  }

 private:
  Value get(std::string_view key) { return reader_.get(attribute_, key); }

  void warn_of_ignored_keys() {
    reader_.warn_of_slips(attribute_,
                          {"validation", "type", "nullable", "required", "unique", "default", "foreignKey",
                           "renamedFrom", "renamedValues", "backfill", "precision", "scale"},
                          {"fillable", "guarded", "hidden", "encrypted", "order", "factory"});
    reader_.warn_if_present(attribute_, "maxLength", "use `schema.string().max(n)` as its `validation.rule`");
    reader_.warn_if_present(attribute_, "rule", "write `validation: { rule: ... }`");
    reader_.warn_if_present(attribute_, "index", "declare it in the model's `indexes`");
  }

  void read_validator() {
    const Value validation = get("validation");
    if (validation.as<Validator>() != nullptr) {
      reader_.warn_if_present(attribute_, "validation", "write `validation: { rule: ... }`");
      return;
    }
    reader_.warn_of_slips(validation, {"rule"}, {"message"});
    rule_ = reader_.get(validation, "rule");
    if (const auto* validator = rule_.as<Validator>()) {
      validator_ = *validator;
    } else if (rule_.truthy()) {
      reader_.warn_if_present(validation, "rule", "a rule is a validator, such as `schema.string()`");
    }
  }

  std::optional<TypeKind> stated_type() {
    const Value written = get("type");
    const auto* name = written.as<std::string>();
    if (const auto type = name != nullptr ? parse_type(*name) : std::nullopt) return type;
    if (written.truthy()) {
      reader_.warn(
          written.site,
          {.code = "unknown-type",
           .message = fmt::format("this `type` is ignored, so it says nothing of `{}`", column_.name),
           .hint = "the types are string, text, boolean, integer, bigint, float, double, "
                   "decimal, date, datetime, timestamptz, json and enum"});
    }
    return validator_.type;
  }

  void read_type(const Value& initial) {
    const std::optional<TypeKind> stated = stated_type();
    const TypeKind fallback = column_.is_primary_key ? TypeKind::bigint : TypeKind::string;
    column_.type =
        stated.value_or(type_by_name(column_.name).value_or(type_of_default(initial).value_or(fallback)));
    if (column_.type == TypeKind::enumeration && validator_.values != nullptr) {
      reader_.spend_on(*validator_.values);
      column_.enum_values = *validator_.values;
    }
    if (column_.type != TypeKind::string) return;

    const Value limit = validator_.max != nullptr ? reader_.force(validator_.max) : Value{};
    const double max = limit.as<double>() != nullptr ? limit.to_number() : 0;
    if (max > kWidestVarchar && stated) column_.type = TypeKind::text;
    if (max >= 1 && max <= kWidestVarchar) column_.max_length = static_cast<int>(max);
    if (!stated &&
        contains(std::initializer_list<std::string_view>{"smallint", "blob", "binary"}, validator_.factory)) {
      reader_.warn(rule_.site,
                   {.code = "untyped-validator",
                    .message = fmt::format("`schema.{}()` has no column type, so `{}` is a string",
                                           validator_.factory, column_.name),
                    .hint = "give the attribute a `type`"});
    }
  }

  void read_default(const Value& initial) {
    column_.has_default = !initial.is_undefined();
    column_.default_value = literal_of(initial);
    if (initial.is_nullish()) return;
    if (!column_.default_value) {
      reader_.warn(initial.site,
                   {.code = "ignored-default",
                    .message = fmt::format("{} gives `{}` no default in the database", initial.description(),
                                           column_.name),
                    .hint = "use a string, number or boolean; write JSON as a string, such as '[]'"});
    } else if (!column_.enum_values.empty() && !contains(column_.enum_values, column_.default_value->value)) {
      reader_.warn(initial.site, {.code = "default-not-in-enum",
                                  .message = fmt::format(
                                      "the default of `{}` is not one of its values, so a row that relies on "
                                      "it is rejected",
                                      column_.name),
                                  .hint = "its values are " + join(column_.enum_values, ", ")});
    }
  }

  void read_nullability() {
    if (column_.is_primary_key) {
      column_.is_nullable = false;
    } else if (const Value nullable = get("nullable"); !nullable.is_nullish()) {
      column_.is_nullable = nullable.truthy();
    } else {
      const Value required = get("required");
      column_.is_nullable = !(required.is_nullish() ? validator_.required : required.truthy());
    }
  }

  std::optional<int> whole_number_at(std::string_view key, int least, int most) {
    const Value value = get(key);
    if (value.is_nullish()) return std::nullopt;
    const auto* number = value.as<double>();
    if (number != nullptr && *number >= least && *number <= most && std::trunc(*number) == *number) {
      return static_cast<int>(*number);
    }
    fail(value.site,
         {.code = "wrong-value",
          .message = fmt::format("`{}` must be a whole number from {} to {}", key, least, most),
          .hint = "`precision` counts all digits (10 unless given), and `scale` those after the point"});
  }

  void read_decimal_size() {
    if (column_.type != TypeKind::decimal) {
      reader_.warn_if_present(attribute_, "precision", "only a decimal has one: use `schema.decimal()`");
      reader_.warn_if_present(attribute_, "scale", "only a decimal has one: use `schema.decimal()`");
      return;
    }
    column_.precision = whole_number_at("precision", 1, 1000);
    column_.scale = whole_number_at("scale", 0, column_.precision.value_or(10));
  }

  void read_migration_keys() {
    column_.renamed_from = snake(reader_.text_at(attribute_, "renamedFrom"));
    column_.backfill = reader_.sql_at(attribute_, "backfill");
    for (const Property& rename : Reader::members(get("renamedValues"), "renamedValues")) {
      const Value target = reader_.force(rename.value);
      column_.renamed_values[rename.key] = target.to_text();
      reader_.spend_on(column_.enum_values);
      if (contains(column_.enum_values, target.to_text())) continue;
      fail(target.site,
           {.code = "unknown-enum-value",
            .message = fmt::format("`{}` is not one of the values of `{}`", target.to_text(), column_.name),
            .hint = "`renamedValues` maps an enum's removed value to one that it has now"});
    }
  }

  Reader& reader_;
  Value attribute_;
  PlanColumn column_;
  Value rule_;
  Validator validator_;  ///< Blank when the attribute has no validation rule.
};

}  // namespace

PlanColumn read_attribute(Reader& reader, const Property& attribute, bool is_primary_key) {
  return AttributeReader(reader, attribute, is_primary_key).read();
}

std::optional<Literal> literal_of(const Value& value) {
  using Type = Literal::Kind;
  if (const auto* text = value.as<std::string>()) return Literal{Type::text, *text};
  if (const auto* date = value.as<Date>()) return Literal{Type::text, date->iso};
  if (value.as<bool>() != nullptr) return Literal{Type::boolean, value.to_text()};
  if (const auto* number = value.as<double>(); number != nullptr && !std::isfinite(*number)) {
    fail(value.site, {.code = "wrong-value",
                      .message = fmt::format("a default cannot be {}", value.to_text()),
                      .hint = "use a finite number"});
  }
  if (value.as<double>() != nullptr || value.as<BigInt>() != nullptr)
    return Literal{Type::number, value.to_text()};
  return std::nullopt;
}

}  // namespace varve::models
