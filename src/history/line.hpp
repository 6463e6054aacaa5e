#pragma once

// A header line is words, punctuation and quoted text. Its grammar is stated once, as calls on a `Line`,
// and serves for both printing and reading, so the two cannot drift apart.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

class Line {
 public:
  Line() = default;
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  virtual ~Line() = default;

  /// Whether the phrase comes next. When printing, `present` decides.
  virtual bool clause(std::string_view phrase, bool present) = 0;
  /// A name or a piece of SQL.
  virtual void text(std::string& value) = 0;
  /// Marks the line as unreadable.
  virtual void reject() {}
  [[nodiscard]] virtual bool rejected() const { return false; }

  void words(std::string_view phrase);
  void number(int& value);
  void flag(std::string_view phrase, bool& value, bool when = true);
  /// The phrase and the text, unless that is empty.
  void option(std::string_view phrase, std::string& value);
  void names(std::vector<std::string>& values);

  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    words("(");
    for (std::size_t i = 0; !rejected() && !clause(")", i == items.size()); ++i) {
      if (i > 0) words(",");
      if (i == items.size()) items.emplace_back();
      each(items[i]);
    }
  }
};

class LinePrinter final : public Line {
 public:
  bool clause(std::string_view phrase, bool present) override;
  void text(std::string& value) override;
  [[nodiscard]] const std::string& result() const { return line_; }

 private:
  std::string line_;
};

class LineReader final : public Line {
 public:
  explicit LineReader(std::string_view line) : rest_(line) {}
  bool clause(std::string_view phrase, bool present) override;
  void text(std::string& value) override;
  void reject() override { rejected_ = true; }
  [[nodiscard]] bool rejected() const override { return rejected_; }
  /// Whether all of the line was understood.
  [[nodiscard]] bool complete() const { return !rejected_ && rest_.empty(); }

 private:
  void advance(std::size_t count);

  std::string_view rest_;
  bool rejected_ = false;
};

}  // namespace varve
