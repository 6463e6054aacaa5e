#include "sql/quote.hpp"

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"

namespace varve {

std::string quote_name(Dialect dialect, std::string_view name) {
  const std::string mark(1, syntax_of(dialect).name_quote);
  return mark + replace_all(name, mark, mark + mark) + mark;
}

std::string quote_names(Dialect dialect, const std::vector<std::string>& names) {
  return join(names, ", ", [dialect](const std::string& name) { return quote_name(dialect, name); });
}

std::string quote_text(Dialect dialect, std::string_view text) {
  std::string body = replace_all(text, "'", "''");
  if (syntax_of(dialect).backslash_escapes)
    return "'" + replace_all(replace_all(body, "\\", "\\\\"), "\r", "\\r") + "'";
  if (body.find('\r') == std::string::npos) return "'" + body + "'";
  // Line ends are folded when a file is read, so a carriage return must not stand in it as itself.
  if (!syntax_of(dialect).escape_strings) return "('" + replace_all(body, "\r", "' || char(13) || '") + "')";
  return "E'" + replace_all(replace_all(body, "\\", "\\\\"), "\r", "\\r") + "'";
}

std::string quote_texts(Dialect dialect, const std::vector<std::string>& texts) {
  return join(texts, ", ", [dialect](const std::string& text) { return quote_text(dialect, text); });
}

}  // namespace varve
