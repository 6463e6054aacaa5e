#include "sql/splitter.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "sql/cursor.hpp"
#include "sql/scanner.hpp"

namespace varve {
namespace {

/// MySQL's client cuts a longer one short too.
constexpr std::size_t kLongestDelimiter = 15;

bool copies_from_stdin(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  if (!sql.accept("COPY")) return false;
  sql.skip_to({"FROM STDIN"});
  return !sql.at_end();
}

}  // namespace

Splitter::Splitter(Dialect dialect, std::unique_ptr<BodyRules> rules, Visit visit)
    : dialect_(dialect), rules_(std::move(rules)), visit_(std::move(visit)) {}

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

void Splitter::finish() {
  split(true);
  end_statement();
  if (rows_ != Rows::none) end_rows();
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
  const Lexeme lexeme = scan(dialect_, rest);
  if (!final && lexeme.size + kLookahead + delimiter_.size() > rest.size()) return 0;
  const Token token{.kind = lexeme.kind, .text = rest.substr(0, lexeme.size)};
  const bool blank = lexeme.role == Lexeme::Role::blank;

  if (!begin_ && dialect_ == Dialect::mysql && !blank && token.is("DELIMITER")) {
    return change_delimiter(rest, final);
  }
  if (!delimiter_.empty() && (!blank || rest.starts_with(delimiter_))) {
    const bool quoted = token.kind == Token::Kind::string || token.kind == Token::Kind::quoted_name;
    return step_to_delimiter(rest, lexeme.size, quoted);
  }
  if (blank) return lexeme.size;

  if (rest.front() == ';' && !(following_ && rules_->in_body())) {
    end_statement();
    return 1;
  }
  extend_statement(lexeme.size);
  if (following_ && lexeme.role == Lexeme::Role::token) following_ = rules_->follow(token);
  return lexeme.size;
}

std::size_t Splitter::change_delimiter(std::string_view rest, bool final) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  if (!final && line.size() == rest.size()) return 0;
  const std::string_view argument = trim(line.substr(std::string_view("DELIMITER").size()));
  delimiter_ = argument.substr(0, std::min(argument.find_first_of(" \t"), kLongestDelimiter));
  if (delimiter_ == ";") delimiter_.clear();
  return line.size();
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
  end_statement();
  return found + delimiter_.size();
}

std::size_t Splitter::step_through_rows(std::string_view rest, bool final) {
  const std::size_t line_end = rest.find('\n');
  if (line_end == std::string_view::npos && !final) return 0;
  const std::size_t line_size = line_end == std::string_view::npos ? rest.size() : line_end + 1;
  if (rows_ == Rows::on_next_line) {
    rows_ = Rows::here;
  } else if (rest.substr(0, line_end) == "\\.") {
    end_rows();
  } else if (visit_rows_) {
    visit_rows_(rest.substr(0, line_size));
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

void Splitter::end_statement() {
  following_ = false;
  if (!begin_) return;
  const std::size_t begin = *begin_;
  begin_.reset();
  count_lines_to(begin);
  const std::string_view sql = std::string_view(text_).substr(begin, end_ - begin);
  if (dialect_ == Dialect::postgres && copies_from_stdin(sql)) rows_ = Rows::on_next_line;
  visit_({.sql = sql, .line = line_});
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
