#include "project/env_file.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace varve {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestValue = std::size_t{1} << 20U;
constexpr int kDeepestNesting = 16;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view skip_blanks(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";  // Left inside by joining two files.
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.starts_with(kByteOrderMark)) {
      text.remove_prefix(kByteOrderMark.size());
    } else {
      break;
    }
  }
  return text;
}

/// Letters, digits, `_` and any of `others`.
std::string_view leading_name(std::string_view text, std::string_view others) {
  const auto* end = std::ranges::find_if_not(text, [others](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           others.find(c) != kNowhere;
  });
  return {text.begin(), end};
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

bool ends_line(std::string_view rest) {
  rest = skip_blanks(rest);
  return rest.empty() || rest.front() == '\n' || rest.front() == '\r' || rest.front() == '#';
}

// A quote closes the value only where the line ends, so a password may hold one. A value that goes on over
// several lines ends at the very next quote: otherwise one that was never closed would swallow its
// neighbours.
std::size_t closing_quote(std::string_view text) {
  const std::size_t line_end = first_line(text).size();
  for (std::size_t at = text.find(text.front(), 1); at != kNowhere; at = text.find(text.front(), at + 1)) {
    if (ends_line(text.substr(at + 1))) return at;
    if (at > line_end && text[at - 1] != '\\') break;
  }
  return kNowhere;
}

// For Bun the first quote without a backslash closes the value. Its versions disagree about text after that.
std::size_t closing_quote_for_bun(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == text.front()) return ends_line(text.substr(at + 1)) ? at : kNowhere;
  }
  return kNowhere;
}

std::string unescaped_for_bun(std::string_view text) {
  std::string value;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view next = text.substr(at, text[at] == '\\' ? 2 : 1);
    if (next == "\\n" || next == "\\r") {
      value += next == "\\n" ? '\n' : '\r';
    } else {
      value += next;
    }
    at += next.size() - 1;
  }
  return value;
}

std::string_view without_comment(std::string_view line, EnvRules rules) {
  const auto* comment =
      rules == EnvRules::bun
          ? std::ranges::find(line, '#')
          : std::ranges::adjacent_find(line, [](char a, char b) { return is_blank(a) && b == '#'; });
  return trim(skip_blanks({line.begin(), comment}));
}

/// Reads what follows `=`, and returns the text after it.
std::string_view read_value(std::string_view text, Assignment& assignment, EnvRules rules) {
  const std::string_view quoted = skip_blanks(text);
  if (!quoted.starts_with('"') && !quoted.starts_with('\'') && !quoted.starts_with('`')) {
    assignment.value = without_comment(first_line(text), rules);
    return text;
  }
  const std::size_t close = rules == EnvRules::bun ? closing_quote_for_bun(quoted) : closing_quote(quoted);
  if (close == kNowhere) {
    assignment.problem = "its quote is not closed at the end of a line";
    return text;
  }
  const std::string_view inside = quoted.substr(1, close - 1);
  if (rules == EnvRules::varve) {
    assignment.value = replace_all(inside, "\\n", "\n");
  } else {
    assignment.value = quoted.starts_with('"') ? unescaped_for_bun(inside) : std::string(inside);
  }
  return quoted.substr(close);
}

/// Reads the assignment that starts `text`, if one does, and returns a place on its last line.
std::string_view read_assignment(std::string_view text, Assignment& assignment, EnvRules rules) {
  text = skip_blanks(text);
  constexpr std::string_view kExport = "export";
  const bool exported = text.starts_with("export ") || text.starts_with("export\t");
  if (exported) text = skip_blanks(text.substr(kExport.size()));
  const std::string_view name = leading_name(text, rules == EnvRules::bun ? ".-" : ".");
  text = skip_blanks(text.substr(name.size()));
  if (name.empty() || (exported && ends_line(text))) return text;
  assignment.name = name;
  const bool has_colon = rules == EnvRules::bun && (text.starts_with(": ") || text.starts_with(":\t"));
  if (text.starts_with('=') || has_colon) return read_value(text.substr(1), assignment, rules);
  assignment.problem = "no `=` follows its name";
  return text;
}

/// The `}` that matches the `${` at the start of `text`.
std::size_t closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '{' && text[at - 1] == '$') ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return kNowhere;
}

class Expander {
 public:
  Expander(const VariableLookup& lookup, EnvRules rules) : lookup_(lookup), rules_(rules) {}

  Expansion run(std::string_view value) && {
    expand(value, 0);
    if (!result_.problem.empty()) result_.text.clear();
    return std::move(result_);
  }

 private:
  void expand(std::string_view text, int depth) {
    if (depth > kDeepestNesting) result_.problem = "it nests `${` more than 16 deep";
    while (!text.empty() && result_.problem.empty()) {
      text.remove_prefix(expand_next(text, depth));
      if (result_.text.size() > kLongestValue) result_.problem = "it expands to more than 1 MiB";
    }
  }

  /// Returns how much of `text` it has used.
  std::size_t expand_next(std::string_view text, int depth) {
    if (text.starts_with("$(") && text.find(')') != kNowhere) {
      result_.problem = "it holds a `$(command)`, and varve runs none";
      return text.size();
    }
    if (text.starts_with("${")) {
      const std::size_t close = closing_brace(text);
      if (close == kNowhere) {
        result_.problem = "its `${` is never closed";
        return text.size();
      }
      substitute(text.substr(2, close - 2), depth);
      return close + 1;
    }
    if (rules_ == EnvRules::bun && text.starts_with("\\$")) {
      result_.text += '$';
      return 2;
    }
    if (const std::string_view name = text.starts_with('$') ? leading_name(text.substr(1), "") : "";
        rules_ == EnvRules::bun && !name.empty()) {
      substitute(name, depth);
      return name.size() + 1;
    }
    const std::string_view plain = text.substr(0, text.find_first_of("$\\", 1));
    result_.text += plain;
    return plain.size();
  }

  void substitute(std::string_view reference, int depth) {
    const std::string_view name = leading_name(reference, rules_ == EnvRules::bun ? "" : ".");
    std::string_view rest = reference.substr(name.size());
    const std::optional<std::string> value = lookup_(name);
    const bool empty_is_unset = rest.starts_with(":-") || rest.starts_with(":+");
    if (empty_is_unset) rest.remove_prefix(1);
    const bool is_set = value && !(empty_is_unset && value->empty());

    if (rest.empty() || (rest.starts_with('-') && is_set)) {
      result_.text += value.value_or("");
    } else if (rest.starts_with('-') || (rest.starts_with('+') && is_set)) {
      expand(rest.substr(1), depth + 1);
    } else if (!rest.starts_with('+')) {
      result_.problem = "its `${` is followed by something other than a name and `:-`, `-`, `:+` or `+`";
    }
  }

  const VariableLookup& lookup_;
  EnvRules rules_;
  Expansion result_;
};

}  // namespace

std::vector<Assignment> parse_env_file(std::string_view text, EnvRules rules) {
  std::vector<Assignment> assignments;
  for (std::uint32_t line = 1; !text.empty(); ++line) {
    Assignment assignment{.line = line};
    const std::string_view rest = read_assignment(text, assignment, rules);
    line += static_cast<std::uint32_t>(std::count(text.begin(), rest.begin(), '\n'));
    if (!assignment.name.empty()) assignments.push_back(std::move(assignment));
    text = rest.substr(std::min(first_line(rest).size() + 1, rest.size()));
  }
  return assignments;
}

Expansion expand_variables(std::string_view value, const VariableLookup& lookup, EnvRules rules) {
  return Expander(lookup, rules).run(value);
}

}  // namespace varve
