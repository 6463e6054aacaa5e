#include "base/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/diagnostic.hpp"
#include "base/json_writer.hpp"

namespace varve {

namespace dom = simdjson::dom;

namespace {

template <class Integer>
bool fits(std::string_view digits) {
  Integer value = 0;
  return std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), value).ec ==
         std::errc{};
}

/// JavaScript writes numbers below 1e21 in full, and simdjson refuses a huge one unless it has a fraction.
std::string with_fractions(std::string_view json) {
  std::string mended;
  for (std::size_t at = 0, end = 0; at < json.size(); at = end) {
    if (json[at] == '"') {
      for (end = at + 1; end < json.size() && json[end] != '"';) end += json[end] == '\\' ? 2U : 1U;
      ++end;
    } else {
      end = std::max(at + 1, std::min(json.find_first_not_of("0123456789+-.eE", at), json.size()));
    }
    const std::string_view token = json.substr(at, end - at);
    mended += token;
    if (token.find_first_not_of("-0123456789") == std::string_view::npos && !fits_in_64_bits(token))
      mended += ".0";
  }
  return mended;
}

}  // namespace

bool fits_in_64_bits(std::string_view digits) {
  return fits<std::int64_t>(digits) || fits<std::uint64_t>(digits);
}

struct JsonDocument::Tree {
  dom::document document;
};

struct Json::Access {
  static dom::element element(const Json& json) { return std::bit_cast<dom::element>(json.handle_); }
  static Json wrap(const JsonDocument& document, dom::element element) {
    return {document, std::bit_cast<Handle>(element)};
  }

  template <class T>
  static T get(const Json& json, std::string_view expected) {
    T value{};
    if (element(json).get(value) != simdjson::SUCCESS) {
      constexpr std::size_t kShown = 40;
      json.fail(
          fmt::format("expected {}, found {}", expected, simdjson::minify(element(json)).substr(0, kShown)));
    }
    return value;
  }
};

JsonDocument::JsonDocument(std::string_view text, std::string file)
    : file_(std::move(file)), tree_(std::make_unique<Tree>()) {
  dom::parser parser;
  const auto parse = [&](std::string_view json) {
    return parser.parse_into_document(tree_->document, json.empty() ? "" : json.data(), json.size()).error();
  };
  simdjson::error_code error = parse(text);
  if (error == simdjson::NUMBER_ERROR) error = parse(with_fractions(text));
  if (error != simdjson::SUCCESS) fail(fmt::format("not valid JSON: {}", simdjson::error_message(error)));
}

JsonDocument::~JsonDocument() = default;

Json JsonDocument::root() const { return Json::Access::wrap(*this, tree_->document.root()); }

void JsonDocument::fail(std::string_view problem) const {
  throw Error({.code = "bad-json",
               .message = std::string(problem),
               .hint = "repair the file, or restore it from version control",
               .location = Location{.file = file_}});
}

Json::Type Json::type() const {
  const dom::element element = Access::element(*this);
  if (element.is_string()) return Type::string;
  if (element.is_bool()) return Type::boolean;
  if (element.is_number()) return Type::number;
  if (element.is_array()) return Type::array;
  return element.is_object() ? Type::object : Type::null;
}

bool Json::boolean() const { return Access::get<bool>(*this, "true or false"); }
std::int64_t Json::integer() const { return Access::get<std::int64_t>(*this, "a whole number"); }
std::string Json::string() const { return std::string(Access::get<std::string_view>(*this, "a string")); }

std::string Json::number_text() const {
  const dom::element element = Access::element(*this);
  if (element.is_int64() || element.is_uint64()) return simdjson::minify(element);
  return javascript_number(Access::get<double>(*this, "a number"));
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> result;
  for (const Json& item : items()) result.push_back(item.string());
  return result;
}

std::vector<Json> Json::items() const {
  const auto array = Access::get<dom::array>(*this, "an array");
  std::vector<Json> result;
  result.reserve(array.size());
  for (const dom::element item : array) result.push_back(Access::wrap(*document_, item));
  return result;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> result;
  for (const dom::key_value_pair member : Access::get<dom::object>(*this, "an object")) {
    result.emplace_back(member.key, Access::wrap(*document_, member.value));
  }
  return result;
}

std::optional<Json> Json::find(std::string_view key) const {
  dom::element member;
  if (Access::element(*this).at_key(key).get(member) != simdjson::SUCCESS) return std::nullopt;
  return Access::wrap(*document_, member);
}

Json Json::operator[](std::string_view key) const {
  const std::optional<Json> member = find(key);
  if (!member) fail(fmt::format("the key `{}` is missing", key));
  return *member;
}

std::string Json::string_at(std::string_view key) const {
  const std::optional<Json> member = find(key);
  return member ? member->string() : std::string();
}

std::vector<std::string> Json::strings_at(std::string_view key) const {
  const std::optional<Json> member = find(key);
  return member ? member->strings() : std::vector<std::string>();
}

std::vector<Json> Json::items_at(std::string_view key) const {
  const std::optional<Json> member = find(key);
  return member ? member->items() : std::vector<Json>();
}

std::vector<std::pair<std::string, Json>> Json::members_at(std::string_view key) const {
  const std::optional<Json> member = find(key);
  return member ? member->members() : std::vector<std::pair<std::string, Json>>();
}

void Json::fail(std::string_view problem) const { document_->fail(problem); }

}  // namespace varve
