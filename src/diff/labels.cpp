#include "diff/labels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "history/header.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

constexpr std::size_t kMostPhrases = 3;

std::string verb_for(const AlterColumn& change) {
  if (change.before.type != change.after.type) return "retype";
  if (change.before.nullable != change.after.nullable) return change.after.nullable ? "loosen" : "require";
  return change.before.default_sql != change.after.default_sql ? "default" : "change";
}

/// Indexes and constraints start with their table's name, which the label has already.
std::string short_name(const std::string& table, const std::string& name) {
  return name.starts_with(table + "_") ? name.substr(table.size() + 1) : name;
}

std::string phrase_for_object(const ChangeObject& change) {
  std::string words = replace_all(summarize(change), kTriggerPrefix, "");
  std::ranges::replace(words, ' ', '-');
  return words.substr(0, words.find('('));
}

std::string phrase_for(const Change& change) {
  return std::visit(Overloaded{
                        [](const AddColumn& c) { return "add-" + c.column.name; },
                        [](const DropColumn& c) { return "drop-" + c.column.name; },
                        [](const RenameColumn& c) { return "rename-" + c.from + "-to-" + c.to; },
                        [](const AlterColumn& c) { return verb_for(c) + "-" + c.after.name; },
                        [](const FillColumn& c) { return "fill-" + c.column.name; },
                        [](const AddIndex& c) { return "add-index-" + short_name(c.table, c.index.name); },
                        [](const DropIndex& c) { return "drop-index-" + short_name(c.table, c.index.name); },
                        [](const AddCheck& c) { return "add-check-" + short_name(c.table, c.check.name); },
                        [](const DropCheck& c) { return "drop-check-" + short_name(c.table, c.check.name); },
                        [](const AddForeignKey& c) { return "add-key-" + join(c.key.columns, "-"); },
                        [](const DropForeignKey& c) { return "drop-key-" + join(c.key.columns, "-"); },
                        [](const AddPrimaryKey&) { return std::string("add-primary-key"); },
                        [](const DropPrimaryKey&) { return std::string("drop-primary-key"); },
                        [](const RenameMember& c) { return "rename-" + short_name(c.table, c.to); },
                        [](const AlterTable& c) {
                          return std::string(c.before.lineage == c.after.lineage ? "options" : "parents");
                        },
                        [](const CarryRows&) { return std::string("remake"); },
                        [](const ChangeObject& c) { return phrase_for_object(c); },
                        [](const CreateTable&) { return std::string(); },
                        [](const DropTable&) { return std::string(); },
                        [](const RenameTable&) { return std::string(); },
                    },
                    change);
}

/// A column's keys and indexes come and go with it, so they are named only in a file without columns.
std::string summary_of(const Changes& file) {
  const auto is_of_column = [](const Change& change) {
    return is_one_of<AddColumn, DropColumn, RenameColumn, AlterColumn>(change) &&
           replace_all(phrase_for(change), kSparePrefix, "").find(kHiddenColumnPrefix) == std::string::npos;
  };
  const bool has_columns = std::ranges::any_of(file, is_of_column);
  std::vector<std::string> phrases;
  for (const Change& change : file) {
    if (has_columns ? is_of_column(change)
                    : !is_one_of<AddColumn, DropColumn, RenameColumn, AlterColumn>(change))
      phrases.push_back(phrase_for(change));
  }
  if (phrases.empty()) phrases.emplace_back("hidden-columns");
  const std::string summary = phrases.size() <= kMostPhrases
                                  ? join(phrases, "-")
                                  : phrases.front() + "-and-more-" + fingerprint(join(phrases, "-"));
  // Stacks takes a name with `-table` for that of a new table.
  return replace_all(replace_all("-" + summary, kSparePrefix, "spare-"), "-table", "_table");
}

}  // namespace

std::string label_for(const Changes& whole_file) {
  // An object names a file only if no table does, and a property only if no object does.
  Changes file = whole_file;
  const auto leave_out = [&file](auto test) {
    if (!std::ranges::all_of(file, test)) std::erase_if(file, test);
  };
  leave_out([](const Change& change) {
    const auto* object = std::get_if<ChangeObject>(&change);
    return object != nullptr && (object->after ? object->after : object->before)->is_property();
  });
  leave_out(is_one_of<ChangeObject>);
  if (is_one_of<ChangeObject>(file.front())) return summary_of(file).substr(1);
  const std::string first = table_of(file.front());
  leave_out([&first](const Change& change) { return table_of(change) != first; });
  if (is_one_of<CarryRows>(file.front())) return "alter-" + first + "-remake";
  const std::string& table = table_of(file.front());
  if (is_one_of<CreateTable>(file.front())) return "create-" + table + "-table";
  if (is_one_of<DropTable>(file.back())) return "drop-" + table + "-table";
  if (const auto* rename = std::get_if<RenameTable>(&file.front()))
    return "rename-" + rename->from + "-to-" + table;
  return "alter-" + table + summary_of(file);
}

}  // namespace varve
