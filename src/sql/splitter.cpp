#include "sql/splitter.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/scanner.hpp"

namespace varve {
namespace {

/// MySQL's client cuts a longer delimiter short too.
constexpr std::size_t kLongestDelimiter = 15;

/// Whether the token starts a command that takes a line, and that the engine's own client keeps from the
/// server.
bool is_client_command(Dialect dialect, const Token& token) {
  const Syntax& syntax = syntax_of(dialect);
  return (syntax.delimiter_command && token.is("DELIMITER")) || (syntax.backslash_commands && token.is("\\"));
}

bool copies_from_stdin(Dialect dialect, std::string_view statement) {
  if (!syntax_of(dialect).inline_copy_rows) return false;
  Cursor sql(dialect, statement);
  return sql.accept("COPY") && sql.reaches({"FROM STDIN"});
}

}  // namespace

const Directive* SourceStatement::batch() const {
  return find_where(directives, [](const Directive& each) { return each.kind == Directive::Kind::batch; });
}

Location place_in(std::string file, const SourceStatement& statement, std::optional<std::size_t> offset) {
  Location place = locate(std::move(file), statement.sql, offset.value_or(0), offset.value_or(0));
  place.line += statement.line - 1;
  if (!offset) place.column = 0;
  return place;
}

Diagnostic unclosed_text(Dialect dialect) {
  return {.code = "unclosed-text",
          .message = "a quote or comment that opens here is never closed, and hides the rest of the file",
          .hint = syntax_of(dialect).nested_comments
                      ? "close it; comments nest, so each /* within one needs a */ of its own"
                      : "close it"};
}

Splitter::Splitter(Dialect dialect, std::unique_ptr<SplittingRules> rules, Visit visit)
    : dialect_(dialect),
      rules_(std::move(rules)),
      visit_(std::move(visit)),
      quoting_(Quoting::usual(dialect)) {}

void Splitter::feed(std::string_view text) {
  text_ += text;
  if (text_.size() - scanned_ < retry_at_) return;
  split(false);
  // A token that is cut off is scanned again from its start, so wait until it may have doubled.
  retry_at_ = 2 * (text_.size() - scanned_);

  const std::size_t done = begin_.value_or(scanned_);
  count_lines_to(done);
  text_.erase(0, done);
  counted_ = 0;
  scanned_ -= done;
  if (begin_) {
    begin_ = 0;
    end_ -= done;
  }
}

Outline Splitter::finish() {
  split(true);
  end_statement();
  if (rows_ != Rows::none) end_rows();
  if (!directives_.empty()) outline_.stray_line = directives_.front().line;
  return outline_;
}

void Splitter::split(bool final) {
  while (scanned_ < text_.size()) {
    const std::size_t used = step(std::string_view(text_).substr(scanned_), final);
    if (used == 0) return;
    scanned_ += used;
  }
}

std::size_t Splitter::step(std::string_view rest, bool final) {
  if (rows_ != Rows::none) return step_through_rows(rest, final);
  const Lexeme lexeme = scan(dialect_, quoting_, rest);
  if (!final && lexeme.size + kLookahead + delimiter_.size() > rest.size()) return 0;
  const Token token{.kind = lexeme.kind, .text = rest.substr(0, lexeme.size)};
  const bool blank = lexeme.role == Lexeme::Role::blank;

  if (lexeme.unclosed && section_ != Section::down) outline_.unclosed_line = line_at(scanned_);
  if (!begin_ && !blank && is_client_command(dialect_, token)) return take_client_command(rest, final);
  if (!delimiter_.empty() && (!blank || rest.starts_with(delimiter_))) {
    const bool quoted = token.kind == Token::Kind::string || token.kind == Token::Kind::quoted_name;
    return step_to_delimiter(rest, lexeme.size, quoted);
  }
  if (blank) {
    follow_blank(token.text);
    return lexeme.size;
  }

  if (rest.front() == ';' && !(following_ && rules_->in_body())) {
    end_statement(rest.substr(1));
    return 1;
  }
  extend_statement(lexeme.size);
  if (following_ && lexeme.role == Lexeme::Role::token) following_ = rules_->follow(token);
  return lexeme.size;
}

std::size_t Splitter::take_client_command(std::string_view rest, bool final) {
  const std::size_t line_end = rest.find('\n');
  if (!final && line_end == std::string_view::npos) return 0;
  const std::string_view line = trim(rest.substr(0, line_end));
  if (!line.starts_with('\\')) {
    const std::string_view argument = trim(line.substr(std::string_view("DELIMITER").size()));
    delimiter_ = argument.substr(0, std::min(argument.find_first_of(" \t"), kLongestDelimiter));
    if (delimiter_ == ";") delimiter_.clear();
  } else if (!line.starts_with("\\restrict ") && !line.starts_with("\\unrestrict ")) {
    // Those two only keep psql from taking other commands. The rest are the visitor's to refuse.
    extend_statement(line.size());
    end_statement();
  }
  return line.size();
}

void Splitter::follow_blank(std::string_view text) {
  const std::size_t line_end = text.rfind('\n');
  if (line_end != std::string_view::npos) crlf_ = line_end > 0 && text[line_end - 1] == '\r';
  if (!trim(text).empty()) {
    follow(marker_in(text));
    if (std::optional<Directive> directive = directive_in(text)) follow(std::move(*directive));
  }
  is_after_statement_ = is_after_statement_ && line_end == std::string_view::npos;
}

void Splitter::follow(Directive directive) {
  using enum Directive::Kind;
  if (!reads_markers_ || section_ == Section::down) return;
  directive.line = line_at(scanned_);
  if (begin_ || is_after_statement_ || directive.kind == misspelled ||
      (directive.kind == after_deploy && has_statements_)) {
    outline_.stray_line = directive.line;
  } else if (directive.kind == after_deploy) {
    outline_.after_deploy = true;
  } else {
    directives_.push_back(std::move(directive));
  }
}

void Splitter::follow(Marker marker) {
  switch (reads_markers_ ? marker : Marker::none) {
    case Marker::none:
      break;
    case Marker::no_transaction:
      outline_.no_transaction = outline_.no_transaction || (!has_statements_ && !begin_);
      break;
    case Marker::placeholder:
      outline_.has_placeholder = true;
      break;
    case Marker::up:
    case Marker::down:
      end_statement();  // A section's last statement needs no delimiter.
      has_own_markers_ = true;
      section_ = marker == Marker::up ? Section::up : Section::down;
      break;
    case Marker::plain_up:
      if (!begin_ && section_ == Section::unmarked) section_ = Section::up;
      break;
    case Marker::plain_down:
      if (!begin_ && section_ == Section::up) section_ = Section::down;
      if (!begin_ && section_ == Section::unmarked) plain_down_line_ = line_at(scanned_);
      break;
    case Marker::maybe_down:
      if (!begin_ && section_ == Section::up && !has_own_markers_) plain_down_line_ = line_at(scanned_);
      break;
  }
}

std::size_t Splitter::step_to_delimiter(std::string_view rest, std::size_t size, bool quoted) {
  // It may start inside a word, as in `END$$`.
  const std::size_t last_start = quoted ? 0 : size - 1;
  const std::size_t found = rest.substr(0, last_start + delimiter_.size()).find(delimiter_);
  if (found == std::string_view::npos) {
    extend_statement(size);
    return size;
  }
  if (found > 0) extend_statement(found);
  end_statement(rest.substr(found + delimiter_.size()));
  return found + delimiter_.size();
}

std::size_t Splitter::step_through_rows(std::string_view rest, bool final) {
  const std::size_t line_end = rest.find('\n');
  if (line_end == std::string_view::npos && !final) return 0;
  const std::size_t line_size = line_end == std::string_view::npos ? rest.size() : line_end + 1;
  const std::string_view line = rest.substr(0, line_size);
  if (rows_ == Rows::on_next_line) {
    rows_ = Rows::here;
    crlf_ = line.ends_with("\r\n");
  } else if (line == "\\." || line == "\\.\n" || line == "\\.\r\n") {
    end_rows();
  } else if (visit_rows_ && section_ != Section::down) {
    const std::string folded = crlf_ ? replace_all(line, "\r\n", "\n") : "";
    visit_rows_(crlf_ ? folded : line);
  }
  return line_size;
}

void Splitter::end_rows() {
  rows_ = Rows::none;
  if (visit_rows_) visit_rows_({});
}

void Splitter::extend_statement(std::size_t size) {
  if (!begin_) {
    begin_ = scanned_;
    rules_->start_statement();
    following_ = true;
  }
  end_ = scanned_ + size;
}

void Splitter::end_statement(std::string_view after) {
  following_ = false;
  if (!begin_) return;
  const std::size_t begin = *begin_;
  begin_.reset();
  count_lines_to(begin);
  std::string_view sql = std::string_view(text_).substr(begin, end_ - begin);
  if (copies_from_stdin(dialect_, sql)) rows_ = Rows::on_next_line;
  if (section_ == Section::down) return;

  std::string folded;
  const bool among_crlf = after.starts_with("\r\n") || (crlf_ && !after.starts_with('\n'));
  if (among_crlf && sql.find('\r') != std::string_view::npos) sql = folded = replace_all(sql, "\r\n", "\n");
  has_statements_ = true;
  outline_.doubtful_line = plain_down_line_;
  is_after_statement_ = true;
  visit_({sql, line_, quoting_.backslash_escapes, std::exchange(directives_, {})});
  quoting_ = rules_->quoting_after(sql, quoting_);
}

std::uint32_t Splitter::line_at(std::size_t offset) const {
  const std::string_view passed = std::string_view(text_).substr(counted_, offset - counted_);
  return line_ + static_cast<std::uint32_t>(std::ranges::count(passed, '\n'));
}

void Splitter::count_lines_to(std::size_t offset) {
  const std::string_view passed = std::string_view(text_).substr(0, offset);
  for (std::size_t at = passed.find('\n', counted_); at != std::string_view::npos;
       at = passed.find('\n', at + 1)) {
    ++line_;
  }
  counted_ = offset;
}

}  // namespace varve
