#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sql/lexer.hpp"

namespace varve {

struct SourceStatement {
  std::string_view sql;  ///< Without leading comments and the delimiter. Valid during the visit only.
  std::uint32_t line = 0;
};

/// A dialect's account of where a semicolon belongs to a body and does not end the statement.
class BodyRules {
 public:
  BodyRules() = default;
  BodyRules(const BodyRules&) = delete;
  BodyRules& operator=(const BodyRules&) = delete;
  virtual ~BodyRules() = default;

  virtual void start_statement() = 0;
  /// Hears each token in turn. False once the statement can have no body, after which it hears no more.
  virtual bool follow(const Token& token) = 0;
  [[nodiscard]] virtual bool in_body() const = 0;
};

/// Cuts text that arrives in pieces into statements, in time linear in its size. How it was cut into
/// pieces changes nothing. Empty statements are passed over.
class Splitter {
 public:
  using Visit = std::function<void(const SourceStatement&)>;
  Splitter(Dialect dialect, std::unique_ptr<BodyRules> rules, Visit visit);

  /// Hears the rows that follow PostgreSQL's `COPY ... FROM STDIN`, piece by piece, and then an empty piece.
  /// They are passed over otherwise.
  using VisitRows = std::function<void(std::string_view)>;
  void on_copied_rows(VisitRows visit) { visit_rows_ = std::move(visit); }

  void feed(std::string_view text);
  /// At the end of the text, where the last statement needs no delimiter.
  void finish();

 private:
  void split(bool final);
  /// Each of these deals with the start of `rest`, and gives the bytes used, or 0 to wait for more.
  std::size_t step(std::string_view rest, bool final);
  std::size_t change_delimiter(std::string_view rest, bool final);
  std::size_t step_to_delimiter(std::string_view rest, std::size_t size, bool quoted);
  std::size_t step_through_rows(std::string_view rest, bool final);

  void extend_statement(std::size_t size);
  void end_statement();
  void end_rows();
  void count_lines_to(std::size_t offset);

  Dialect dialect_;
  std::unique_ptr<BodyRules> rules_;
  Visit visit_;
  VisitRows visit_rows_;
  enum class Rows : std::uint8_t { none, on_next_line, here } rows_ = Rows::none;
  std::string delimiter_;  ///< Empty for a semicolon.
  bool following_ = false;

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
