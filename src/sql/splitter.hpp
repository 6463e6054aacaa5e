#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "sql/markers.hpp"
#include "sql/scanner.hpp"

namespace varve {

struct SourceStatement {
  std::string_view sql;  ///< Without leading comments and the delimiter. Valid during the visit only.
  std::uint32_t line = 0;
  bool backslash_escapes = false;         ///< In its strings, as the statements before it leave the session.
  std::span<const Directive> directives;  ///< Those on the lines above it.

  /// Its `-- varve:batch`, or null.
  [[nodiscard]] const Directive* batch() const;
};

/// The place of a byte of the statement, or of its first line.
Location place_in(std::string file, const SourceStatement& statement, std::optional<std::size_t> offset = {});

/// What a file says apart from its statements. A line is 0 where there is no such thing.
struct Outline {
  bool no_transaction = false;
  bool after_deploy = false;
  bool has_placeholder = false;
  std::uint32_t stray_line = 0;     ///< Of a directive that is misspelled, or stands where it means nothing.
  std::uint32_t unclosed_line = 0;  ///< Of a quote or comment that runs to the end of the file.
  std::uint32_t doubtful_line = 0;  ///< Of a comment that may or may not start a down section.
};

/// For a file with an `unclosed_line`.
Diagnostic unclosed_text(Dialect dialect);

/// An engine's account of where a semicolon does not end a statement: in a body, or in a quote.
class SplittingRules {
 public:
  SplittingRules() = default;
  SplittingRules(const SplittingRules&) = delete;
  SplittingRules& operator=(const SplittingRules&) = delete;
  virtual ~SplittingRules() = default;

  virtual void start_statement() = 0;
  /// Called with each token in turn. False once the statement can have no body, after which it is not called
  /// again.
  virtual bool follow(const Token& token) = 0;
  [[nodiscard]] virtual bool in_body() const = 0;

  /// The session's quoting once this statement has run. It goes by the statement's words, so whoever runs
  /// the file checks it against the server.
  virtual Quoting quoting_after(std::string_view /*statement*/, Quoting before) { return before; }
};

/// Cuts text that arrives in pieces into statements, in time linear in its size. How it was cut into
/// pieces changes nothing. Empty statements are passed over, and so is a down section. A statement that
/// stands among CRLF lines has LF for them; elsewhere a carriage return is data.
class Splitter {
 public:
  using Visit = std::function<void(const SourceStatement&)>;
  Splitter(Dialect dialect, std::unique_ptr<SplittingRules> rules, Visit visit);

  /// Called with the rows that follow PostgreSQL's `COPY ... FROM STDIN`, piece by piece, and then an empty
  /// piece. They are passed over otherwise.
  using VisitRows = std::function<void(std::string_view)>;
  void on_copied_rows(VisitRows visit) { visit_rows_ = std::move(visit); }

  /// For a file that is no migration, in which `-- Down` is only a comment.
  void ignore_markers() { reads_markers_ = false; }
  void feed(std::string_view text);
  /// At the end of the text, where the last statement needs no delimiter.
  Outline finish();

 private:
  void split(bool final);
  /// Each of these deals with the start of `rest`, and gives the bytes used, or 0 to wait for more.
  std::size_t step(std::string_view rest, bool final);
  std::size_t take_client_command(std::string_view rest, bool final);
  std::size_t step_to_delimiter(std::string_view rest, std::size_t size, bool quoted);
  std::size_t step_through_rows(std::string_view rest, bool final);

  void extend_statement(std::size_t size);
  void follow_blank(std::string_view text);
  void follow(Marker marker);
  void follow(Directive directive);
  /// `after` is the text past its delimiter.
  void end_statement(std::string_view after = {});
  [[nodiscard]] std::uint32_t line_at(std::size_t offset) const;
  void end_rows();
  void count_lines_to(std::size_t offset);

  Dialect dialect_;
  std::unique_ptr<SplittingRules> rules_;
  Visit visit_;
  VisitRows visit_rows_;
  enum class Rows : std::uint8_t { none, on_next_line, here } rows_ = Rows::none;
  std::string delimiter_;  ///< Empty for a semicolon.
  bool following_ = false;
  Quoting quoting_;
  Outline outline_;
  enum class Section : std::uint8_t { unmarked, up, down } section_ = Section::unmarked;
  std::uint32_t plain_down_line_ = 0;
  bool has_own_markers_ = false;  ///< Whether a runner's own words mark the sections.
  bool reads_markers_ = true;
  bool has_statements_ = false;
  std::vector<Directive> directives_;  ///< For the next statement.
  bool is_after_statement_ = false;    ///< On the line where one has ended.
  bool crlf_ = true;                   ///< Whether the latest line that ended outside quotes did so in CRLF.

  // Offsets are into `text_`.
  std::string text_;
  std::size_t scanned_ = 0;
  std::size_t retry_at_ = 0;  ///< How much must be unscanned before another attempt.
  std::optional<std::size_t> begin_;
  std::size_t end_ = 0;
  std::size_t counted_ = 0;
  std::uint32_t line_ = 1;  ///< At `counted_`.
};

}  // namespace varve
