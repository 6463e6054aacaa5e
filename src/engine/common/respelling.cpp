#include "engine/common/respelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

/// SQL in a normal form: its operands joined by AND, perhaps negated. OR, IN, BETWEEN and the comparisons
/// are all reduced to that, because engines rewrite each of them into the others.
struct Term {
  std::vector<std::string> operands;
  bool negated = false;
  std::vector<std::string> elements;  ///< Of a list or an array.

  [[nodiscard]] std::string text() const {
    const std::string all = operands.size() == 1 ? operands.front() : "and(" + join(operands, ",") + ")";
    return negated ? "not(" + all + ")" : all;
  }
};

Term atom(std::string text) { return {.operands = {std::move(text)}}; }

Term negation(Term term, bool applies = true) {
  term.negated = term.negated != applies;
  return term;
}

Term conjunction(const Term& a, const Term& b) {
  Term both;
  for (const Term* side : {&a, &b})
    append(both.operands, side->negated ? std::vector{side->text()} : side->operands);
  return both;
}

Term disjunction(const Term& a, const Term& b) { return negation(conjunction(negation(a), negation(b))); }

Term binary(const std::string& name, const Term& a, const Term& b) {
  if (name == "and") return conjunction(a, b);
  if (name == "or") return disjunction(a, b);
  if (name == "<>") return negation(binary("=", a, b));
  if (name == "<=") return negation(binary(">", a, b));
  if (name == ">=") return negation(binary("<", a, b));
  // MySQL prints a number that serves as a condition as `0 <> x`, and MariaDB as `x <> 0`.
  if (name == "=" && b.text() == "0") return negation(a);
  if (name == "=" && a.text() == "0") return negation(b);
  return atom(name + "(" + a.text() + "," + b.text() + ")");
}

Term membership(const Term& value, const Term& list) {
  if (list.elements.size() < 2)
    return binary("=", value, list.elements.empty() ? list : atom(list.elements[0]));
  Term any = binary("=", value, atom(list.elements.front()));
  for (std::size_t i = 1; i < list.elements.size(); ++i)
    any = disjunction(any, binary("=", value, atom(list.elements[i])));
  return any;
}

std::string plain_number(std::string digits) {
  constexpr std::size_t kLongestDouble = 400;
  double value = 0;
  const char* const end = digits.data() + digits.size();
  if (digits.find_first_of("eE") != std::string::npos &&
      std::from_chars(digits.data(), end, value).ptr == end) {
    std::array<char, kLongestDouble> buffer{};
    return {buffer.data(),
            std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::fixed).ptr};
  }
  if (digits.find('.') == std::string::npos) return digits;
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits.empty() || digits.starts_with('.') ? "0" + digits : digits;
}

/// An engine completes a date to a time, and lays out JSON with its own spaces and order of keys.
std::string plain_text(std::string text) {
  constexpr std::size_t kDateLength = 10;
  if (text.size() > kDateLength && is_digit(text[0]) && text[4] == '-' && text[kDateLength - 3] == '-') {
    if (text[kDateLength] == 'T') text[kDateLength] = ' ';
    for (const std::string_view ending : {"Z", "+00", ".000", " 00:00:00"}) {
      if (text.ends_with(ending)) text.resize(text.size() - ending.size());
    }
  } else if (text.starts_with("{\"") || text.starts_with('[')) {
    text = replace_all(replace_all(text, ", ", ","), "\": ", "\":");
    if (text.find("\":") != std::string::npos) std::ranges::sort(text);
  }
  return "'" + replace_all(text, "'", "''") + "'";
}

std::string usual_name(Dialect dialect, std::string name) {
  using Synonym = std::pair<std::string_view, std::string_view>;
  static constexpr auto kSynonyms = std::to_array<Synonym>({
      {"true", "1"},
      {"false", "0"},
      {"!=", "<>"},
      {"mod", "%"},
      {"~~", "like"},
      {"~~*", "ilike"},
      {"rlike", "regexp"},
      {"regexp_like", "regexp"},
      {"lcase", "lower"},
      {"ucase", "upper"},
      {"substring", "substr"},
      {"character_length", "char_length"},
      {"ceil", "ceiling"},
      {"power", "pow"},
      {"dayofmonth", "day"},
      {"ifnull", "coalesce"},
      {"now", "current_timestamp"},
      {"curdate", "current_date"},
      {"curtime", "current_time"},
      {"utf8mb3", "utf8mb4"},
      {"utf8", "utf8mb4"},
  });
  if (dialect == Dialect::mysql && name == "octet_length") return "length";
  const Synonym* found = find_where(kSynonyms, [&](const Synonym& each) { return each.first == name; });
  return found != nullptr ? std::string(found->second) : std::move(name);
}

/// Loosest first.
enum class Binding : std::uint8_t { none, either, both, negation, comparison, other, sum, product, sign };

Binding binding_of(std::string_view name) {
  static constexpr auto kComparisons = std::to_array<std::string_view>(
      {"=", "<>", "<", ">", "<=", ">=", "is", "in", "between", "like", "ilike", "regexp"});
  if (name == "or") return Binding::either;
  if (name == "and") return Binding::both;
  if (contains(kComparisons, name)) return Binding::comparison;
  if (name == "+" || name == "-") return Binding::sum;
  if (name == "*" || name == "/" || name == "%" || name == "div") return Binding::product;
  if (name == "collate") return Binding::sign;
  return !name.empty() && name.find_first_not_of("<>=~!@#&|^?*-") == std::string_view::npos ? Binding::other
                                                                                            : Binding::none;
}

/// Reads any SQL as a series of expressions and keywords. What it does not know, it keeps as it is.
class NormalForm {
 public:
  struct Ignored {
    bool casts = false;
    std::string qualifier;
  };

  NormalForm(Dialect dialect, std::string_view sql, Ignored ignored)
      : sql_(dialect, sql), ignored_(std::move(ignored)) {}

  std::string text() { return list("").text(); }

 private:
  /// Up to the token that closes it, or to the end. Parentheses around one expression leave no trace.
  Term list(std::string_view closing) {
    std::vector<Term> terms;
    while (!sql_.at_end() && (closing.empty() || !sql_.accept(closing))) {
      if (sql_.accept_any({",", "BOTH FROM"})) continue;
      if (closing == "END" && sql_.accept("ELSE NULL")) {
        read_cast_type();
      } else {
        terms.push_back(at_keyword() ? atom(lower(sql_.next().text)) : expression(Binding::none));
      }
    }
    if (terms.size() == 1) return terms.front();
    Term all;
    for (const Term& term : terms) all.elements.push_back(term.text());
    all.operands = {"(" + join(all.elements, ",") + ")"};
    return all;
  }

  /// These take no operand on their left, and a parenthesis after one is no call.
  [[nodiscard]] bool at_keyword() const {
    return sql_.at_any({"SELECT", "DISTINCT", "FROM", "JOIN", "ON", "WHERE", "BY", "HAVING", "AS", "WHEN",
                        "THEN", "ELSE", "UNION", "CHECK", "USING", "ZONE"});
  }

  Term expression(Binding floor) {
    Term left = operand();
    for (;;) {
      Cursor ahead = sql_;
      bool negated = ahead.accept("NOT");
      std::string name = read_operator(ahead);
      if (name.starts_with("!~")) {
        negated = true;
        name = usual_name(sql_.dialect(), name.substr(1));
      }
      if (binding_of(name) <= floor) return left;
      sql_ = ahead;
      left = negation(operation(name, left), negated);
    }
  }

  /// PostgreSQL's operators can be several symbols long.
  static std::string read_operator(Cursor& sql) {
    Token token = sql.next();
    if (token.kind != Token::Kind::word && token.kind != Token::Kind::symbol) return "";
    std::string name = lower(token.text);
    const auto goes_on = [&] {
      const std::string_view next = sql.peek().text;
      return next.data() == token.text.data() + token.text.size() && !next.empty() &&
             next.find_first_not_of("<>=~@#&|?*") == std::string_view::npos;
    };
    while (token.kind == Token::Kind::symbol && binding_of(name) != Binding::none && goes_on()) {
      token = sql.next();
      name += token.text;
    }
    return usual_name(sql.dialect(), std::move(name));
  }

  Term operation(const std::string& name, const Term& left) {
    if (name == "in") return membership(left, operand());
    if (name == "=" && sql_.accept("ANY")) return membership(left, operand());
    if (name == "<>" && sql_.accept("ALL")) return negation(membership(left, operand()));
    if (name == "between") {
      const Term low = expression(Binding::comparison);
      sql_.accept("AND");
      return conjunction(binary(">=", left, low), binary("<=", left, expression(Binding::comparison)));
    }
    const bool negated = name == "is" && sql_.accept("NOT");
    const bool distinct = name == "is" && sql_.accept("DISTINCT FROM");
    return negation(binary(distinct ? "distinct" : name, left, expression(binding_of(name))), negated);
  }

  Term operand() {
    if (sql_.accept("NOT")) return negation(expression(Binding::negation));
    if (sql_.accept("!")) return negation(operand());
    if (sql_.accept("-")) return atom("-" + operand().text());
    const Token first = sql_.peek();
    Term term = primary();
    bool is_literal = first.kind == Token::Kind::string;
    while (sql_.at("::")) {
      const bool is_number =
          sql_.at_any({":: integer", ":: bigint", ":: smallint", ":: numeric", ":: real", ":: double"});
      const std::string type = read_cast_type();
      if (std::exchange(is_literal, false) && is_number)
        term = atom(plain_number(value_of(sql_.dialect(), first)));
      if (!ignored_.casts) term = atom(term.text() + type);
    }
    return term;
  }

  std::string read_cast_type() {
    const Token first = sql_.peek();
    if (!sql_.accept("::")) return "";
    sql_.qualified_name();
    sql_.accept_any({"varying", "precision"});
    sql_.parenthesized();
    sql_.accept_any({"with time zone", "without time zone"});
    sql_.accept("[ ]");
    return std::string(sql_.text_from(first));
  }

  Term primary() {
    if (sql_.at_end() || sql_.at(")")) return atom(std::string(sql_.next().text));
    if (sql_.accept("(")) return list(")");
    if (sql_.accept("ARRAY [")) return list("]");
    if (sql_.accept("CASE")) return atom("case" + list("END").text());
    const Token token = sql_.next();
    if (token.kind == Token::Kind::string) return atom(plain_text(value_of(sql_.dialect(), token)));
    if (token.kind == Token::Kind::number) return atom(plain_number(lower(token.text)));
    if (token.kind == Token::Kind::symbol) return atom(std::string(token.text));
    if (token.is("INTERVAL") && sql_.dialect() == Dialect::mysql) {
      const std::string amount = operand().text();
      return atom("interval " + amount + " " + lower(sql_.next().text));
    }
    const bool types_a_string = (token.kind == Token::Kind::word && token.text.starts_with('_')) ||
                                token.is("DATE") || token.is("TIMESTAMP") || token.is("INTERVAL");
    return types_a_string && sql_.peek().kind == Token::Kind::string ? primary() : name_or_call(token);
  }

  Term name_or_call(const Token& first) {
    const auto spelled = [this](const Token& token) {
      std::string name = value_of(sql_.dialect(), token);
      return capabilities_of(sql_.dialect()).case_sensitive_names ? name : lower(name);
    };
    std::string name = spelled(first);
    while (sql_.accept(".")) name = (name == ignored_.qualifier ? "" : name + ".") + spelled(sql_.next());
    name = usual_name(sql_.dialect(), std::move(name));
    if (sql_.accept("( )") || !sql_.accept("(")) return atom(name);
    const Term arguments = list(")");
    const std::vector<std::string>& each = arguments.elements;
    if (name == "isnull") return binary("is", arguments, atom("null"));
    if (name == "cast" && ignored_.casts && !each.empty()) return atom(each.front());
    if ((name == "%" || name == "regexp") && each.size() == 2)
      return binary(name, atom(each[0]), atom(each[1]));
    return atom(name + "(" + arguments.text() + ")");
  }

  Cursor sql_;
  Ignored ignored_;
};

/// The names that the SQL uses both before a dot and by themselves: its tables and their aliases.
std::set<std::string> table_qualifiers(Dialect dialect, std::string_view sql) {
  std::set<std::string> qualifiers;
  std::set<std::string> alone;
  for (Cursor cursor(dialect, sql); !cursor.at_end();) {
    std::string name = value_of(dialect, cursor.next());
    (cursor.at(".") ? qualifiers : alone).insert(std::move(name));
  }
  std::erase_if(qualifiers, [&](const std::string& name) { return !alone.contains(name); });
  return qualifiers;
}

bool same_normal_form(Dialect dialect, std::string_view a, std::string_view b,
                      const NormalForm::Ignored& ignored) {
  return NormalForm(dialect, a, ignored).text() == NormalForm(dialect, b, ignored).text();
}

}  // namespace

bool same_when_respelled(Dialect dialect, std::string_view a, std::string_view b) {
  if (a == b || a.empty() || b.empty()) return a == b;
  if (capabilities_of(dialect).keeps_sql_text) return same_expression(dialect, a, b);
  return same_normal_form(dialect, a, b, {.casts = true});
}

bool same_statement(Dialect dialect, std::string_view a, std::string_view b) {
  if (same_expression(dialect, a, b)) return true;
  if (capabilities_of(dialect).keeps_sql_text) return false;
  // From version 16, PostgreSQL leaves out the qualifier of columns in a query of one table.
  std::set<std::string> qualifiers = table_qualifiers(dialect, a);
  qualifiers.merge(table_qualifiers(dialect, b));
  qualifiers.insert("");
  return std::ranges::any_of(qualifiers, [&](const std::string& qualifier) {
    return same_normal_form(dialect, a, b, {.qualifier = qualifier});
  });
}

}  // namespace varve
