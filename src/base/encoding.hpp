#pragma once

#include <string>
#include <string_view>

namespace varve {

bool is_utf8(std::string_view bytes);
void append_utf8(std::string& text, char32_t code_point);

/// JavaScript measures and sorts text in UTF-16 code units.
std::u16string to_utf16(std::string_view text);

/// Turns a file's bytes, piece by piece, into the text that its author meant: UTF-8 without a byte order
/// mark, with LF for CRLF. UTF-16 is recognised by its mark; all other bytes pass unchanged.
class TextDecoder {
 public:
  /// Whether CRLF becomes LF. Inside an SQL string a carriage return is data, so SQL is read with it kept.
  enum class LineEnds : unsigned char { folded, as_written };
  explicit TextDecoder(LineEnds line_ends = LineEnds::folded) : line_ends_(line_ends) {}

  /// Appends to `text` what can be decoded without seeing the next piece.
  void feed(std::string_view bytes, std::string& text);
  /// Appends the rest, at the end of the file.
  void finish(std::string& text);

 private:
  enum class Encoding : unsigned char { unknown, utf8, utf16_little, utf16_big };

  void decode(std::string_view bytes, std::string& text);
  void decode_utf16(std::string_view bytes, std::string& text);
  void fold_line_ends(std::string_view utf8, std::string& text);
  void detect(std::string& text);

  LineEnds line_ends_;
  Encoding encoding_ = Encoding::unknown;
  std::string undecoded_;
  bool after_carriage_return_ = false;
};

/// Decodes a whole file as `TextDecoder` does.
std::string decode_text(std::string bytes);

/// A text whose lines all end in a bare carriage return gets line feeds instead. Not for SQL, where a
/// carriage return may be data.
std::string with_line_feeds(std::string text);

}  // namespace varve
