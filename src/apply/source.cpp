#include "apply/source.hpp"

#include <utility>

#include "base/text.hpp"
#include "engine/rules/rules.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

/// Whether a line from `from` on is neither blank nor a comment, so that the header has ended.
bool holds_sql(std::string_view text, std::size_t& from) {
  while (true) {
    const std::size_t start = text.find_first_not_of(" \t\n", from);
    if (start == std::string_view::npos || start + 2 > text.size()) return false;
    if (text.substr(start, 2) != "--") return true;
    const std::size_t end = text.find('\n', start);
    if (end == std::string_view::npos) return false;
    from = end;
  }
}

// To most engines a `--` comment would run to the end of such a file, which would then pass for applied.
void refuse_carriage_returns(std::string_view opening, const Migration& file) {
  if (opening.find('\n') != std::string_view::npos || trim(opening).find('\r') == std::string_view::npos)
    return;
  throw Error({.code = "line-endings",
               .message = "the file's lines end in a bare carriage return",
               .hint = "save it with LF or CRLF line endings",
               .location = Location{.file = file.name}});
}

Header header_in(std::string_view opening, const Migration& file) {
  refuse_carriage_returns(opening, file);
  return parse_header(opening, file.name);
}

}  // namespace

Migration with_text_if_short(Migration file) {
  if (file.text) return file;
  TextReader reader(file.path, TextDecoder::LineEnds::as_written);
  std::string text;
  reader.read(text);
  // Only the splitter can tell which carriage returns end lines, and others read `text` too.
  if (!reader.read(text) && text.find('\r') == std::string::npos) file.text = std::move(text);
  return file;
}

Header read_header(const Migration& file) {
  if (file.text) return header_in(*file.text, file);
  TextReader reader(file.path);
  std::string text;
  std::size_t checked = 0;
  while (reader.read(text)) {
    if (author_of(text) != Author::varve || holds_sql(text, checked)) break;
  }
  return header_in(text, file);
}

Outline for_each_statement(Dialect dialect, const Migration& file,
                           const std::function<void(const SourceStatement&)>& visit,
                           Splitter::VisitRows visit_rows) {
  Splitter splitter = make_splitter(dialect, visit);
  splitter.on_copied_rows(std::move(visit_rows));
  if (file.text) {
    splitter.feed(*file.text);
  } else {
    TextReader reader(file.path, TextDecoder::LineEnds::as_written);
    for (std::string piece; reader.read(piece); piece.clear()) splitter.feed(piece);
  }
  return splitter.finish();
}

}  // namespace varve
