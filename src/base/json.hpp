#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace varve {

class JsonDocument;

/// Whether the integer with these digits fits in 64 bits, signed or not. A larger one loses its last digits
/// when it is read from JSON.
bool fits_in_64_bits(std::string_view digits);

/// A value inside a `JsonDocument`, which must outlive it. Asking for the wrong type throws an `Error`
/// that names the document's file.
class Json {
 public:
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  [[nodiscard]] Type type() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  /// As JavaScript prints it, but with every digit of a whole number that fits in 64 bits.
  [[nodiscard]] std::string number_text() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::vector<std::string> strings() const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Json>> members() const;

  /// The member of an object, if this is one and has it.
  [[nodiscard]] std::optional<Json> find(std::string_view key) const;
  /// A member that must be there.
  [[nodiscard]] Json operator[](std::string_view key) const;

  // Members that may be left out.
  [[nodiscard]] std::string string_at(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> strings_at(std::string_view key) const;
  [[nodiscard]] std::vector<Json> items_at(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Json>> members_at(std::string_view key) const;

  /// Throws an `Error` that names the document's file.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class JsonDocument;
  struct Access;
  // The parser's own handle, kept opaque because its header takes seconds to compile.
  using Handle = std::array<std::uintptr_t, 2>;

  Json(const JsonDocument& document, Handle handle) : document_(&document), handle_(handle) {}

  const JsonDocument* document_;
  Handle handle_;
};

class JsonDocument {
 public:
  /// Throws an `Error` with the code `bad-json` that names `file`.
  JsonDocument(std::string_view text, std::string file);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument();

  [[nodiscard]] Json root() const;
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct Tree;
  std::string file_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace varve
