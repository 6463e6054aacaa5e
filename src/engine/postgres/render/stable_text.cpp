#include "engine/postgres/render/stable_text.hpp"

#include <optional>

#include "sql/cursor.hpp"

namespace varve::postgres {
namespace {

/// Takes an array of varchar literals that is cast to text, as a whole or item by item, and gives it
/// with each item cast.
std::optional<std::string> read_text_array(Cursor& sql) {
  const bool enclosed = sql.accept("(");
  if (!sql.accept("ARRAY [")) return std::nullopt;
  std::string items;
  bool each_is_cast = true;
  do {
    const bool item_enclosed = sql.accept("(");
    const Token literal = sql.next();
    if (literal.kind != Token::Kind::string || !sql.accept(":: character varying")) return std::nullopt;
    each_is_cast = sql.accept(item_enclosed ? ") :: text" : ":: text") && each_is_cast;
    items += (items.empty() ? "" : ", ") + ("(" + std::string(literal.text) + "::character varying)::text");
  } while (sql.accept(","));
  const bool is_text = each_is_cast ? !enclosed && sql.accept("]")
                                    : sql.accept(enclosed ? "] ) :: text [ ]" : "] :: text [ ]");
  if (!is_text) return std::nullopt;
  return "ARRAY[" + items + "]";
}

}  // namespace

std::string stable_text(std::string_view sql) {
  if (sql.find("ARRAY[") == std::string_view::npos) return std::string(sql);
  std::string text;
  std::size_t copied = 0;
  for (Cursor cursor(Dialect::postgres, sql); !cursor.at_end();) {
    Cursor ahead = cursor;
    const Token first = cursor.next();
    const std::optional<std::string> array = read_text_array(ahead);
    if (!array) continue;
    const auto start = static_cast<std::size_t>(first.text.data() - sql.data());
    text.append(sql.substr(copied, start - copied)).append(*array);
    copied = start + ahead.text_from(first).size();
    cursor = ahead;
  }
  return text.append(sql.substr(copied));
}

}  // namespace varve::postgres
