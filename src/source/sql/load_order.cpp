#include "source/sql/load_order.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/clauses.hpp"
#include "engine/common/ddl.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

/// Names stand in strings too: in `nextval('counter')`, and in a function's body.
void collect_names(Dialect dialect, std::string_view sql, std::set<std::string>& names,
                   bool in_string = false) {
  for (const Token& token : tokenize(dialect, sql)) {
    if (token.is_name()) names.insert(lower(value_of(dialect, token)));
    if (token.kind == Token::Kind::string && !in_string)
      collect_names(dialect, value_of(dialect, token), names, /*in_string=*/true);
  }
}

/// A piece of a CREATE TABLE, and what follows ADD to say the same later.
struct LateKey {
  std::string_view text;
  std::string clause;
};

std::vector<LateKey> foreign_keys_in(Dialect dialect, std::string_view members) {
  std::vector<LateKey> keys;
  const char* previous_end = nullptr;
  for (const std::string_view item : split_list(dialect, members)) {
    Cursor sql(dialect, item);
    const Token first = sql.peek();
    if (previous_end != nullptr && sql.reaches({"FOREIGN KEY"})) {
      keys.push_back({{previous_end, item.end()}, std::string(item)});
    } else if (sql.reaches({"REFERENCES"}) && !sql.reaches({"FOREIGN KEY"})) {
      Token start;
      std::string_view name;
      for (; !sql.at("REFERENCES"); sql.skip()) {
        start = sql.peek();
        name = sql.accept("CONSTRAINT") ? sql.peek().text : "";
      }
      const Token reference = sql.next();
      read_reference(sql);
      keys.push_back({sql.text_from(name.empty() ? reference : start),
                      phrase({clause("CONSTRAINT", name), "FOREIGN KEY", enclosed(first.text),
                              sql.text_from(reference)})});
    }
    previous_end = item.end();
  }
  return keys;
}

/// Blanks the table's foreign keys, which keeps its lines, and returns the statements that add them.
std::vector<SchemaStatement> take_foreign_keys(Dialect dialect, SchemaStatement& statement) {
  const std::string text = statement.sql;
  Cursor sql(dialect, text);
  if (!sql.accept_any({"CREATE TABLE", "CREATE UNLOGGED TABLE"})) return {};
  sql.accept("IF NOT EXISTS");
  const std::string_view table = sql.skip_to({"("});
  std::vector<SchemaStatement> additions;
  for (const LateKey& key : foreign_keys_in(dialect, sql.parenthesized().value_or(""))) {
    const auto start = statement.sql.begin() + (key.text.data() - text.data());
    const auto end = start + static_cast<std::ptrdiff_t>(key.text.size());
    std::replace_if(start, end, [](char c) { return c != '\n'; }, ' ');
    additions.push_back(
        {.file = statement.file,
         .line = statement.line + static_cast<std::uint32_t>(std::count(statement.sql.begin(), end, '\n')),
         .sql = phrase({"ALTER TABLE", table, "ADD", key.clause}),
         .settings = statement.settings});
  }
  return additions;
}

}  // namespace

LoadOrder::LoadOrder(Dialect dialect, std::vector<SchemaStatement> statements)
    : dialect_(dialect),
      statements_(std::make_move_iterator(statements.begin()), std::make_move_iterator(statements.end())) {
  for (std::size_t i = 0; i < statements_.size(); ++i) {
    enqueue(i);
    subjects_.insert(statements_[i].subject);
  }
}

void LoadOrder::enqueue(std::size_t statement) {
  if (queued_.insert(statement).second) queue_.push_back(statement);
}

const SchemaStatement* LoadOrder::next() {
  if (queue_.empty() && !retry_all() && !split_foreign_keys()) return nullptr;
  current_ = queue_.front();
  queue_.pop_front();
  queued_.erase(current_);
  return &statements_[current_];
}

void LoadOrder::succeeded() {
  has_progressed_ = true;
  failures_.erase(current_);
  const auto woken = waiting_.extract(statements_[current_].subject);
  if (woken.empty()) return;
  for (const std::size_t statement : woken.mapped()) {
    if (failures_.contains(statement)) enqueue(statement);
  }
}

void LoadOrder::failed(Diagnostic error) {
  failures_[current_] = std::move(error);
  for (const std::string& name : mentions_of(current_)) waiting_[name].push_back(current_);
}

std::set<std::string> LoadOrder::mentions_of(std::size_t statement) const {
  std::set<std::string> names;
  collect_names(dialect_, statements_[statement].sql, names);
  std::erase_if(names, [this](const std::string& name) { return !subjects_.contains(name); });
  return names;
}

// No name tells what an extension or a DO block brings.
bool LoadOrder::retry_all() {
  if (!std::exchange(has_progressed_, false)) return false;
  for (const auto& [statement, error] : failures_) enqueue(statement);
  return !queue_.empty();
}

// Tables whose keys form a cycle all wait for each other.
bool LoadOrder::split_foreign_keys() {
  if (std::exchange(has_split_, true)) return false;
  const std::size_t count = statements_.size();
  for (const auto& [statement, error] : failures_) {
    std::vector<SchemaStatement> keys = take_foreign_keys(dialect_, statements_[statement]);
    if (!keys.empty()) enqueue(statement);
    std::ranges::move(keys, std::back_inserter(statements_));
  }
  for (std::size_t i = count; i < statements_.size(); ++i) enqueue(i);
  return !queue_.empty();
}

std::vector<Diagnostic> LoadOrder::errors() const {
  std::map<std::string, std::size_t> unmade;
  for (const auto& [statement, error] : failures_) {
    const StatementHead head = head_of(dialect_, statements_[statement].sql);
    if (head.verb.is("CREATE") && !head.object.ends_with("index"))
      unmade.emplace(statements_[statement].subject, statement);
  }
  std::vector<Diagnostic> errors;
  for (const auto& failure : failures_) {
    const auto is_awaited = [&](const std::string& name) {
      return unmade.contains(name) && unmade.at(name) != failure.first;
    };
    if (std::ranges::none_of(mentions_of(failure.first), is_awaited)) errors.push_back(failure.second);
  }
  if (errors.empty() && !failures_.empty()) errors.push_back(failures_.begin()->second);
  return errors;
}

}  // namespace varve
