#include "diff/alignment.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/wording.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "history/change_line.hpp"

namespace varve {
namespace {

std::string fingerprint_of(Definition definition) {
  constexpr std::size_t kDigits = 16;
  if (auto* object = std::get_if<Object>(&definition)) object->session.clear();
  return sha256(describe(Expectations{{.definition = std::move(definition)}}).front()).substr(0, kDigits);
}

std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

template <class Member>
std::string unused_name(std::string_view stem, const std::vector<Member>& some,
                        const std::vector<Member>& others) {
  for (int number = 1;; ++number) {
    std::string name = std::string(stem) + std::to_string(number);
    if (find_named(some, name) == nullptr && find_named(others, name) == nullptr) return name;
  }
}

void follow_in_hints(Hints& hints, const Change& rename) {
  const auto* table = std::get_if<RenameTable>(&rename);
  const auto* column = std::get_if<RenameColumn>(&rename);
  for (auto& [key, hint] : std::exchange(hints.columns, {})) {
    auto name = key;
    if (table != nullptr && name.first == table->from) name.first = table->to;
    if (column != nullptr && name == std::pair(column->table, column->from)) name.second = column->to;
    hints.columns[name] = std::move(hint);
  }
}

}  // namespace

bool Alignment::matches(const Definition& declared, const Definition& real) {
  if (worded_alike(dialect_, declared, real)) return true;
  if (written_.empty() || !may_be_reprint(dialect_, declared, real)) return false;
  std::string fingerprint = fingerprint_of(declared);
  if (!written_.contains(fingerprint)) return false;
  respelled_.insert(std::move(fingerprint));
  return true;
}

// The engine numbers the names that it makes up by the order of the statements, which must not count.
template <class Member>
void Alignment::align_members(Table& declared, const Table& real, std::vector<Member> Table::* list,
                              const std::function<bool(const Member&)>& is_owned, std::string_view text) {
  const bool may_be_numbered =
      !std::is_same_v<Member, Column> &&
      !(std::is_same_v<Member, Index> &&
        (capabilities_of(dialect_).index_names_per_table || !declared.lineage.bound.empty()));
  const auto is_made_up = [&](const Member& member) {
    return may_be_numbered && !member.name.empty() && text.find(lower(member.name)) == std::string_view::npos;
  };
  std::vector<Member> unmatched = real.*list;
  const auto take_twin = [&](Member& member, bool by_shape) {
    const auto twin = std::ranges::find_if(unmatched, [&](Member each) {
      if (by_shape && without_number(each.name) == without_number(member.name)) each.name = member.name;
      return equal_ignoring_case(each.name, member.name) && matches(member, each);
    });
    if (twin == unmatched.end()) return false;
    member = std::move(*twin);
    unmatched.erase(twin);
    return true;
  };
  std::vector<Member*> rest;
  for (Member& member : declared.*list) {
    if (!take_twin(member, /*by_shape=*/false) && is_made_up(member)) rest.push_back(&member);
  }
  std::erase_if(rest, [&](Member* member) { return take_twin(*member, /*by_shape=*/true); });
  for (Member* member : rest) {
    const Member* namesake = find_named(real.*list, member->name);
    if (namesake != nullptr && (!contains(unmatched, *namesake) || !is_owned(*namesake)))
      member->name = unused_name(without_number(member->name), real.*list, declared.*list);
  }
}

void Alignment::align(Table& declared, const Table& real, std::string_view text, const PartKeys& owned) {
  for_each_list([&]<class Member>(std::vector<Member> Table::* list) {
    const auto is_owned = [&](const Member& member) {
      return owned.contains(Keying{dialect_}.of(real.name, member));
    };
    align_members<Member>(declared, real, list, is_owned, text);
  });
  if (matches(TableOptions{declared.options}, TableOptions{real.options})) declared.options = real.options;
  declared.remarks = real.remarks;
  if (declared.lineage.parents == real.lineage.parents) declared.lineage.inherited = real.lineage.inherited;
}

void Alignment::align(Object& declared, const Object& real) {
  if (!matches(declared, real)) return;
  declared.name = real.name;
  declared.definition = real.definition;
  declared.session = real.session;
}

void Alignment::note_written(const Change& change) {
  if (capabilities_of(dialect_).keeps_sql_text) return;
  const auto note = [this](Definition definition) { written_.insert(fingerprint_of(std::move(definition))); };
  std::visit(Overloaded{
                 [&](const CreateTable& c) { std::ranges::for_each(parts_of(c.definition), note); },
                 [&](const AddColumn& c) { note(c.column); },
                 [&](const AlterColumn& c) { note(c.after); },
                 [&](const AddIndex& c) { note(c.index); },
                 [&](const AddCheck& c) { note(c.check); },
                 [&](const ChangeObject& c) {
                   if (c.after) note(*c.after);
                 },
                 [](const auto&) {},
             },
             change);
}

void take_letter_case(Dialect dialect, Declaration& declared, const Schema& real) {
  if (!capabilities_of(dialect).keeps_sql_text) return;
  std::map<std::string, const Table*> by_name;
  for (const auto& [name, table] : real.tables) by_name[lower(name)] = &table;
  Changes renames;
  for (const auto& [name, table] : declared.schema.tables) {
    const Table* const* own = find_in(by_name, lower(name));
    if (own == nullptr) continue;
    if ((*own)->name != name) renames.emplace_back(RenameTable{name, (*own)->name});
    for (const Column& column : table.columns) {
      const Column* twin = find_where(
          (*own)->columns, [&](const Column& each) { return equal_ignoring_case(each.name, column.name); });
      if (twin != nullptr && twin->name != column.name)
        renames.emplace_back(RenameColumn{(*own)->name, column.name, twin->name});
    }
  }
  for (const Change& rename : renames) {
    follow(dialect, rename, declared.schema);
    follow_in_hints(declared.hints, rename);
  }
}

}  // namespace varve
