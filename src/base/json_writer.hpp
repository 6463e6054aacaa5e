#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// `text` as a JSON string, with its quotes.
std::string json_quote(std::string_view text);

/// A number as JavaScript prints it.
std::string javascript_number(double value);

/// Writes the same bytes as JavaScript's `JSON.stringify`, compact or with a two-space indent.
class JsonWriter {
 public:
  /// `canonical` is compact, with each object's keys sorted. Its keys must be words.
  enum class Layout : std::uint8_t { indented, compact, canonical };
  explicit JsonWriter(Layout layout = Layout::indented) : layout_(layout) {}

  JsonWriter& begin_object() { return open('{', '}'); }
  JsonWriter& begin_array() { return open('[', ']'); }
  /// Closes the innermost object or array.
  JsonWriter& end();

  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view value);
  JsonWriter& strings(const std::vector<std::string>& values);
  JsonWriter& integer(std::int64_t value) { return raw(std::to_string(value)); }
  JsonWriter& count(std::size_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  /// Makes room for a text of this size.
  void reserve(std::size_t bytes) { text_.reserve(bytes); }
  /// Returns the text so far, and empties the writer.
  std::string take();

 private:
  JsonWriter& open(char opening, char closing);
  void begin_value();
  void break_line();
  void sort_members();

  Layout layout_;
  std::string text_;
  std::string closers_;
  std::vector<std::size_t> keys_;  ///< When canonical: where each open object and each of its keys starts.
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace varve
