#include "source/sql/statements.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "source/sql/hint_comments.hpp"
#include "source/sql/screening.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

/// A file of rows would otherwise give an error for each.
constexpr std::size_t kMostMistakes = 20;

constexpr std::string_view kNoBreakSpace = "\u00A0";

/// Text from a web page has no-break spaces, which an engine would take for letters of a name.
std::string with_plain_spaces(Dialect dialect, std::string_view sql) {
  std::string text;
  while (!sql.empty()) {
    const Lexeme lexeme = scan(dialect, sql);
    const std::string_view piece = sql.substr(0, lexeme.size);
    const bool is_quoted = lexeme.kind == Token::Kind::string || lexeme.kind == Token::Kind::quoted_name;
    text += is_quoted ? std::string(piece) : replace_all(piece, kNoBreakSpace, " ");
    sql.remove_prefix(lexeme.size);
  }
  return text;
}

class SourceReader {
 public:
  explicit SourceReader(Dialect dialect) : dialect_(dialect) {}

  void read(const SchemaFile& file) {
    source_.paths.push_back(file.path);
    source_.text += lower(file.text);
    source_.settings.emplace_back();
    lines_.clear();
    Splitter splitter =
        make_splitter(dialect_, [this](const SourceStatement& statement) { take(statement); });
    splitter.ignore_markers();
    splitter.feed(file.text);
    if (const std::uint32_t line = splitter.finish().unclosed_line; line != 0)
      mistakes_.emplace_back(unclosed_text(dialect_)).location = Location{.file = file.path, .line = line};
    append(mistakes_, read_hints(dialect_, file, lines_, source_.hints));
  }

  SqlSource finish() {
    throw_if_any(std::move(mistakes_));
    // Default privileges at the very end are meant for nothing here, whatever has to wait for its turn.
    std::vector<SchemaStatement>& definitions = source_.definitions;
    std::vector<SchemaStatement> last;
    for (; !definitions.empty() && Cursor(dialect_, definitions.back().sql).at("ALTER DEFAULT PRIVILEGES");
         definitions.pop_back())
      last.insert(last.begin(), std::move(definitions.back()));
    append(source_.privileges, std::move(last));
    return std::move(source_);
  }

 private:
  void take(const SourceStatement& statement) {
    const Effects effects = effects_of(dialect_, statement.sql);
    SchemaStatement taken{source_.paths.size() - 1, statement.line, std::string(statement.sql),
                          source_.settings.back().size()};
    try {
      switch (role_of(dialect_, effects)) {
        case StatementRole::definition:
          taken.subject = note_names(statement, effects);
          source_.definitions.push_back(std::move(taken));
          break;
        case StatementRole::privilege:
          source_.privileges.push_back(std::move(taken));
          break;
        case StatementRole::setting:
          source_.settings.back().push_back(std::move(taken));
          break;
        case StatementRole::pragma:
          source_.warnings.push_back(
              as_warning({.code = "ignored-pragma",
                          .message = "a pragma is no part of the schema, so no migration will make it",
                          .hint = "move it to a hand-written migration (`varve new`), or to the application",
                          .location = source_.place_of(taken)}));
          break;
        case StatementRole::chatter:
          break;
      }
    } catch (const Error& error) {
      mistakes_.emplace_back(error.diagnostics().front()).location =
          place_in(source_.paths.back(), statement);
      if (mistakes_.size() >= kMostMistakes) throw_if_any(std::move(mistakes_));
    }
  }

  /// Returns the statement's subject.
  std::string note_names(const SourceStatement& statement, const Effects& effects) {
    if (effects.changes.empty() || effects.verb.is("DROP")) return "";
    const Effect& first = effects.changes.front();
    const std::string table = label_of(dialect_, first.qualifier, first.table);
    if (effects.verb.is("CREATE")) {
      const std::string name =
          first.kind == Effect::Kind::trigger ? first.name : label_of(dialect_, first.qualifier, first.name);
      if (first.kind == Effect::Kind::index)
        source_.origins[table].members.push_back({first.name, statement.line, source_.paths.back()});
      if (first.kind == Effect::Kind::table || !source_.creators.contains(name) ||
          first.kind == Effect::Kind::view) {
        source_.creators[name] = source_.definitions.size();
        source_.origins[name].file = source_.paths.back();
        source_.origins[name].line = statement.line;
      }
      if (effects.object != "virtual table" && first.kind == Effect::Kind::table)
        note_table(statement, table, first.members);
    }
    for (const Effect& effect : effects.changes) {
      if (effect.is(Effect::Verb::create, Effect::Kind::column))
        note_column(table, effect.name, line_of(statement, effect.sql));
      if (effect.is(Effect::Verb::create, Effect::Kind::index)) count_index(table);
    }
    const bool adds_to_table = !first.table.empty() && first.kind != Effect::Kind::trigger;
    return lower(adds_to_table ? first.table : first.name);
  }

  void count_index(const std::string& table) {
    if (++indexes_[lower(table)] != kMostIndexes + 1) return;
    throw Error({.code = "too-large",
                 .message = fmt::format("this gives {} more than {} indexes", table, kMostIndexes),
                 .hint = "each one slows every write: keep those that are needed"});
  }

  void note_table(const SourceStatement& statement, const std::string& table,
                  const std::vector<std::string>& columns) {
    source_.order.push_back(table);
    lines_[statement.line].table = table;
    Cursor sql(dialect_, statement.sql);
    sql.skip_to({"("});
    auto column = columns.begin();
    SourceStatement rest = statement;
    for (const std::string_view item : split_list(dialect_, sql.parenthesized().value_or(""))) {
      if (column == columns.end() || Cursor(dialect_, item).name() != *column) {
        if (Cursor(dialect_, item).reaches({"UNIQUE", "INDEX"})) count_index(table);
        continue;
      }
      rest = {item, line_of(rest, item)};
      note_column(table, *column++, rest.line);
    }
  }

  void note_column(const std::string& table, const std::string& column, std::uint32_t line) {
    source_.origins[table].members.push_back({column, line, source_.paths.back()});
    lines_[line].columns.emplace_back(table, column);
  }

  /// `piece` is a view into the same text, at the statement's start or later.
  static std::uint32_t line_of(const SourceStatement& statement, std::string_view piece) {
    return statement.line +
           static_cast<std::uint32_t>(std::count(statement.sql.begin(), piece.begin(), '\n'));
  }

  Dialect dialect_;
  SqlSource source_;
  std::map<std::uint32_t, LineSubjects> lines_;  ///< Of the file at hand.
  std::map<std::string, std::size_t> indexes_;   ///< How many each table has.
  std::vector<Diagnostic> mistakes_;
};

}  // namespace

std::string digest_of(const std::vector<SchemaFile>& files) {
  Sha256 hash;
  for (const SchemaFile& file : files) hash.add_field(file.text);
  return hash.finish();
}

Location SqlSource::place_of(const SchemaStatement& statement, std::optional<std::size_t> offset) const {
  return place_in(paths.at(statement.file), {statement.sql, statement.line}, offset);
}

SqlSource read_sql(Dialect dialect, const std::vector<SchemaFile>& files) {
  SourceReader reader(dialect);
  for (const SchemaFile& file : files) {
    if (file.text.find(kNoBreakSpace) == std::string::npos) {
      reader.read(file);
    } else {
      reader.read({file.path, with_plain_spaces(dialect, file.text)});
    }
  }
  return reader.finish();
}

}  // namespace varve
