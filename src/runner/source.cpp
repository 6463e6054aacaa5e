#include "runner/source.hpp"

#include "dialect/statements.hpp"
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

}  // namespace

Header read_header(const Migration& file) {
  if (file.text) return parse_header(*file.text, file.name);
  TextReader reader(file.path);
  std::string text;
  std::size_t checked = 0;
  while (reader.read(text)) {
    if (author_of(text) != Author::varve || holds_sql(text, checked)) break;
  }
  return parse_header(text, file.name);
}

void for_each_statement(Dialect dialect, const Migration& file,
                        const std::function<void(const SourceStatement&)>& visit,
                        Splitter::VisitRows visit_rows) {
  Splitter splitter = make_splitter(dialect, visit);
  splitter.on_copied_rows(std::move(visit_rows));
  if (file.text) {
    splitter.feed(*file.text);
  } else {
    TextReader reader(file.path);
    for (std::string piece; reader.read(piece); piece.clear()) splitter.feed(piece);
  }
  splitter.finish();
}

}  // namespace varve
