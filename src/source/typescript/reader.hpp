#pragma once

// Reading one model file's definition: its attributes, relations, indexes and checks.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/evaluator.hpp"
#include "source/typescript/model.hpp"

namespace varve::models {

inline constexpr std::size_t kMostColumns = 2000;
/// Of each severity, for one file. Locating a diagnostic costs a pass over the file.
inline constexpr std::size_t kMostDiagnostics = 100;

/// Fills in one `Model`, and collects its mistakes so that one does not hide the next.
class Reader {
 public:
  Reader(Evaluator& evaluator, Model& model, Dialect dialect)
      : evaluator_(evaluator), model_(model), dialect_(dialect) {}

  [[nodiscard]] Model& model() const { return model_; }
  Value force(Thunk* thunk) { return evaluator_.force(*thunk); }
  Value get(const Value& value, std::string_view key) { return evaluator_.get(value, key); }
  /// As `value[key] ?? value[fallback]`.
  Value get_either(const Value& value, std::string_view key, std::string_view fallback);

  // Each is empty for null and undefined, and throws for a value of another kind. `what` names the value.
  static std::string text(const Value& value, std::string_view what);
  static const Items& list(const Value& value, std::string_view what);
  static const Properties& members(const Value& value, std::string_view what);
  std::vector<std::string> texts(const Value& value, std::string_view what);

  std::string text_at(const Value& object, std::string_view key) { return text(get(object, key), key); }
  /// Throws if the key is missing or its text is empty.
  std::string required_text_at(const Value& object, std::string_view key);
  /// SQL, given once or as `{ sqlite, postgres, mysql }`.
  std::string sql_at(const Value& object, std::string_view key);
  /// What a foreign key does, such as `cascade`.
  std::string action_at(const Value& object, std::string_view key);

  /// Counts a pass over these values against the evaluator's limit.
  void spend_on(const std::vector<std::string>& values);

  /// Runs `work`, and records the error that ends it, if one does.
  template <class Work>
  bool attempt(Work work) {
    if (errors_ >= kMostDiagnostics) return false;
    try {
      work();
      return true;
    } catch (const Error& error) {
      record(error);
      return false;
    }
  }

  void warn(const Site& site, Diagnostic warning);
  /// Warns that Stacks does nothing with `key`, if the object has it.
  void warn_if_present(const Value& object, std::string_view key, std::string_view hint);
  /// Warns of keys that look like a misspelling of one of `meaningful`. Keys in `inert` are valid, and
  /// have no effect on the schema.
  void warn_of_slips(const Value& object, std::initializer_list<std::string_view> meaningful,
                     std::initializer_list<std::string_view> inert = {});

  /// Adds a column to the model's table. Throws if it has one of that name.
  void add_column(PlanColumn column, const Site& site);
  [[nodiscard]] bool has_column(std::string_view name) const;
  /// Notes the line that declares a column, index or check.
  void note_origin(const std::string& name, const Site& site);

 private:
  void record(const Error& error);

  Evaluator& evaluator_;
  Model& model_;
  Dialect dialect_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

Place place_of(const Site& site);

[[noreturn]] void too_many_columns(const Site& site);
/// A list of a table's indexes or checks.
const Items& limited_list(const Value& declared, std::string_view what);

/// Refuses a value that is not `expected`, such as "an array".
[[noreturn]] void wrong_value(const Value& value, std::string_view what, std::string_view expected);

/// The column of one attribute, without its foreign key.
PlanColumn read_attribute(Reader& reader, const Property& attribute, bool is_primary_key);

/// A default that SQL can hold, or nothing.
std::optional<Literal> literal_of(const Value& value);

/// Decides what the attributes' columns refer to, and adds those of `belongsTo`.
void read_foreign_keys(Reader& reader, const Value& definition);

/// Reads the `belongsToMany` entries that ask for a table.
void read_pivots(Reader& reader, const Value& definition);

/// Reads `indexes` and `checks`, and adds an index for each unique column. Column names are checked
/// only when `columns_known`, so that one mistake is not reported as many.
void read_constraints(Reader& reader, const Value& definition, bool columns_known);

/// The error for a reference to a column that `table` lacks.
Diagnostic unknown_column(const PlanTable& table, const std::string& column);

/// Evaluates one file. Its mistakes are in the result, not thrown.
Model read_model(const std::string& file, std::string text, ModuleLoader& loader, Dialect dialect);

}  // namespace varve::models
