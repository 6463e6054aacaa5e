#include "history/change_line.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "history/header.hpp"
#include "history/line.hpp"

namespace varve {
namespace {

void member(Line& line, std::string& table, std::string& name) {
  line.text(table);
  line.words(".");
  line.text(name);
}

void spell(Line& line, ColumnType& type) {
  std::string kind(name_of(type.kind));
  line.text(kind);
  type.kind = parse_type_kind(kind).value_or(TypeKind::other);
  if (kind != name_of(type.kind)) line.reject();
  if (type.kind == TypeKind::enumeration) line.names(type.values);
  if (line.clause("(", type.size != 0)) {
    line.number(type.size);
    if (line.clause(",", type.scale != 0)) line.number(type.scale);
    line.words(")");
  }
  line.option("named", type.name);
  if (line.clause("width", type.display_width.value != 0)) line.number(type.display_width.value);
}

/// All but the name.
void spell(Line& line, Column& column) {
  spell(line, column.type);
  line.flag("not null", column.nullable, false);
  line.option("default", column.default_sql);
  line.flag("auto-increment", column.auto_increment);
  line.option("collate", column.collation);
  line.option("generated", column.generated);
  line.flag("stored", column.stored);
  line.flag("invisible", column.invisible);
  line.option("sequence", column.sequence);
  line.option("with", column.extra);
  line.flag("declared so", column.says_not_null.value);
}

void spell(Line& line, Index& index) {
  line.list(index.parts, [&](IndexPart& part) {
    std::string text = part.column + part.expression;
    line.text(text);
    (line.clause("computed", !part.expression.empty()) ? part.expression : part.column) = text;
    if (line.clause("prefix", part.prefix != 0)) line.number(part.prefix);
    line.option("with", part.extra);
  });
  line.flag("unique", index.unique);
  line.option("where", index.where);
  line.flag("constraint", index.constraint);
  line.option("using", index.method);
  line.option("with", index.extra);
}

void spell(Line& line, PrimaryKey& key) {
  line.names(key.columns);
  line.option("named", key.name);
  line.option("with", key.extra);
}

void spell(Line& line, ForeignKey& key) {
  line.names(key.columns);
  line.words("references");
  line.text(key.target);
  line.names(key.target_columns);
  line.option("on delete", key.on_delete);
  line.option("on update", key.on_update);
  line.option("with", key.extra);
}

void spell(Line& line, Check& check) {
  line.text(check.expression);
  line.option("with", check.extra);
}

template <class Member>
void spell_member(Line& line, std::string_view phrase, std::string& table, Member& value) {
  line.words(phrase);
  member(line, table, value.name);
  spell(line, value);
}

template <class Member>
void spell_members(Line& line, std::string_view phrase, std::vector<Member>& members, bool in_full) {
  if (!line.clause(phrase, !members.empty())) return;
  line.list(members, [&](Member& each) {
    line.text(each.name);
    if (in_full) spell(line, each);
  });
}

void spell_new_name(Line& line, std::string& name) {
  line.words("to");
  line.text(name);
}

void spell_pairs(Line& line, std::string_view phrase, std::map<std::string, std::string>& entries) {
  if (!line.clause(phrase, !entries.empty())) return;
  std::vector<std::pair<std::string, std::string>> pairs(entries.begin(), entries.end());
  line.list(pairs, [&](auto& pair) {
    line.text(pair.first);
    spell_new_name(line, pair.second);
  });
  entries.insert(pairs.begin(), pairs.end());
}

void spell(Line& line, Lineage& lineage) {
  if (!line.clause("under", !lineage.parents.empty())) return;
  line.names(lineage.parents);
  line.text(lineage.parents_sql);
  line.option("bound", lineage.bound);
  line.names(lineage.inherited);
  spell_pairs(line, "attaching", lineage.attached);
}

void spell_table(Line& line, Table& table, bool in_full) {
  line.text(table.name);
  spell_members(line, "columns", table.columns, in_full);
  if (line.clause("primary key", in_full && !table.primary_key.columns.empty()))
    spell(line, table.primary_key);
  spell_members(line, "indexes", table.indexes, in_full);
  if (!in_full) return;
  spell_members(line, "foreign keys", table.foreign_keys, in_full);
  spell_members(line, "checks", table.checks, in_full);
  line.option("options", table.options);
  line.option("in schema", table.schema);
  spell(line, table.lineage);
}

// The statement below a new table's line defines it, but only its line remembers a dropped one.
void spell(Line& line, CreateTable& change) {
  line.words("create table");
  spell_table(line, change.definition, false);
}

void spell(Line& line, DropTable& change) {
  line.words("drop table");
  spell_table(line, change.definition, true);
}

void spell(Line& line, RenameTable& change) {
  line.words("rename table");
  line.text(change.from);
  spell_new_name(line, change.to);
  line.option("leaving", change.from_schema);
  line.option("entering", change.to_schema);
}

void spell_twin(Line& line, std::optional<Column>& twin) {
  if (!line.clause("twin of", twin.has_value())) return;
  Column& column = twin ? *twin : twin.emplace();
  line.text(column.name);
  spell(line, column);
}

void spell(Line& line, AddColumn& change) {
  spell_member(line, "add column", change.table, change.column);
  line.option("backfill", change.backfill);
  spell_twin(line, change.twin);
}

void spell(Line& line, DropColumn& change) {
  spell_member(line, "drop column", change.table, change.column);
  spell_twin(line, change.twin);
}

void spell(Line& line, FillColumn& change) {
  spell_member(line, "fill column", change.table, change.column);
  line.option("backfill", change.backfill);
  line.option("from", change.source);
}

void spell(Line& line, RenameColumn& change) {
  line.words("rename column");
  member(line, change.table, change.from);
  spell_new_name(line, change.to);
}

void spell(Line& line, AlterColumn& change) {
  line.words("alter column");
  member(line, change.table, change.before.name);
  change.after.name = change.before.name;
  line.words("from");
  spell(line, change.before);
  line.words("to");
  spell(line, change.after);
  line.option("backfill", change.backfill);
  spell_pairs(line, "renaming", change.renamed_values);
}

void spell(Line& line, RenameMember& change) {
  constexpr auto kPhrases = std::to_array<std::string_view>(
      {"rename index", "rename primary key", "rename foreign key", "rename check"});
  for (std::size_t i = 0; i < kPhrases.size(); ++i) {
    const auto kind = static_cast<RenameMember::Kind>(i);
    if (!line.clause(kPhrases.at(i), change.kind == kind)) continue;
    change.kind = kind;
    member(line, change.table, change.from);
    spell_new_name(line, change.to);
    return;
  }
  line.reject();
}

void spell(Line& line, ObjectKind& kind, std::string& name) {
  std::string words(name_of(kind));
  line.text(words);
  kind = parse_object_kind(words);
  line.text(name);
}

void spell(Line& line, Object& object) {
  spell(line, object.kind, object.name);
  line.option("as", object.definition);
  line.option("role", object.role);
  spell_pairs(line, "setting", object.session);
  if (!object.is_property()) return;
  object.uses.resize(1);
  ObjectId& subject = object.uses.front();
  line.words("about");
  spell(line, subject.kind, subject.name);
  line.option("of", subject.table);
}

void spell_object(Line& line, std::string_view phrase, std::optional<Object>& object) {
  if (!line.clause(phrase, object.has_value())) return;
  Object& value = object ? *object : object.emplace();
  spell(line, value);
  line.option("on", value.table);
  line.option("known as", value.identity);
  if (line.clause("shape", !value.shape.empty())) line.names(value.shape);
}

void spell(Line& line, ChangeObject& change) {
  spell_object(line, "drop object", change.before);
  spell_object(line, "create object", change.after);
  if (!change.before && !change.after) line.reject();
}

void spell(Line& line, AlterTable& change) {
  line.words("alter table");
  line.text(change.table);
  for (const auto& [word, form] : {std::pair("from", &change.before), std::pair("to", &change.after)}) {
    line.words(word);
    line.text(form->options);
    spell(line, form->lineage);
  }
}

void spell(Line& line, CarryRows& change) {
  using enum CarryRows::Way;
  change.way = line.clause("put back", change.way == back) ? back : out;
  if (change.way == out) line.words("hold");
  line.words("the rows of");
  line.text(change.table);
  line.names(change.columns);
}

void spell_primary_key(Line& line, std::string_view phrase, std::string& table, PrimaryKey& key) {
  line.words(phrase);
  line.text(table);
  spell(line, key);
}

void spell(Line& line, AddPrimaryKey& c) { spell_primary_key(line, "add primary key", c.table, c.key); }
void spell(Line& line, DropPrimaryKey& c) { spell_primary_key(line, "drop primary key", c.table, c.key); }
void spell(Line& line, AddIndex& c) { spell_member(line, "add index", c.table, c.index); }
void spell(Line& line, DropIndex& c) { spell_member(line, "drop index", c.table, c.index); }
void spell(Line& line, AddForeignKey& c) { spell_member(line, "add foreign key", c.table, c.key); }
void spell(Line& line, DropForeignKey& c) { spell_member(line, "drop foreign key", c.table, c.key); }
void spell(Line& line, AddCheck& c) { spell_member(line, "add check", c.table, c.check); }
void spell(Line& line, DropCheck& c) { spell_member(line, "drop check", c.table, c.check); }

void spell(Line& line, TableOptions& options) { line.text(options.sql); }

/// False if the definition is of another kind.
template <class Part>
bool spell_as(Line& line, std::string_view phrase, Definition& definition) {
  if (!line.clause(phrase, std::holds_alternative<Part>(definition))) return false;
  Part& part =
      std::holds_alternative<Part>(definition) ? std::get<Part>(definition) : definition.emplace<Part>();
  if constexpr (requires { part.name; } && !std::is_same_v<Part, PrimaryKey> && !std::is_same_v<Part, Object>)
    line.text(part.name);
  spell(line, part);
  return true;
}

/// One line of expectations.
struct ExpectedParts {
  Impact impact = Impact::remake;
  std::string table;
  std::vector<Definition> definitions;
};

void spell(Line& line, ExpectedParts& parts) {
  constexpr auto kImpacts = std::to_array<std::string_view>(
      {"retype", "set-default", "edit-values", "remake", "drop", "lose", "affect"});
  std::string impact(kImpacts.at(static_cast<std::size_t>(parts.impact)));
  line.words("to");
  line.text(impact);
  if (!contains(kImpacts, impact)) line.reject();
  parts.impact = static_cast<Impact>(std::ranges::find(kImpacts, impact) - kImpacts.begin());
  line.option("in", parts.table);
  line.list(parts.definitions, [&line](Definition& each) {
    const bool is_known =
        spell_as<Column>(line, "column", each) || spell_as<PrimaryKey>(line, "primary key", each) ||
        spell_as<Index>(line, "index", each) || spell_as<ForeignKey>(line, "foreign key", each) ||
        spell_as<Check>(line, "check", each) || spell_as<TableOptions>(line, "options", each) ||
        spell_as<Object>(line, "object", each);
    if (!is_known) line.reject();
  });
}

template <std::size_t Alternative = 0>
std::optional<Change> parse_as_any(std::string_view text) {
  if constexpr (Alternative == std::variant_size_v<Change>) {
    return std::nullopt;
  } else {
    std::variant_alternative_t<Alternative, Change> change;
    LineReader line(text);
    spell(line, change);
    if (line.complete()) return change;
    return parse_as_any<Alternative + 1>(text);
  }
}

}  // namespace

std::string describe(const Change& change) {
  LinePrinter line;
  std::visit([&line](auto copy) { spell(line, copy); }, change);
  return line.result();
}

std::string summarize(const Change& change) {
  if (const auto* drop = std::get_if<DropTable>(&change))
    return describe(DropTable{{.name = drop->definition.name}});
  if (const auto* create = std::get_if<CreateTable>(&change)) {
    CreateTable named = *create;
    std::erase_if(named.definition.indexes, [](const Index& index) { return index.name.empty(); });
    return describe(named);
  }
  const auto* object = std::get_if<ChangeObject>(&change);
  if (object == nullptr) return replace_all(describe(change), " other named ", " ");
  if (object->after) return (object->before ? "change " : "create ") + object->after->title();
  return object->before ? "drop " + object->before->title() : "";
}

std::optional<Change> parse_change(std::string_view line) { return parse_as_any(line); }

std::vector<std::string> describe(const Expectations& expectations) {
  std::vector<ExpectedParts> groups;
  for (const auto& [impact, table, definition] : expectations) {
    if (groups.empty() || groups.back().impact != impact || groups.back().table != table ||
        std::holds_alternative<Object>(definition))
      groups.push_back({impact, table});
    groups.back().definitions.push_back(definition);
  }
  std::vector<std::string> lines;
  for (ExpectedParts& group : groups) {
    LinePrinter line;
    spell(line, group);
    lines.push_back(line.result());
  }
  return lines;
}

bool parse_expectations(std::string_view line, Expectations& expectations) {
  ExpectedParts parts;
  LineReader reader(line);
  spell(reader, parts);
  for (Definition& definition : parts.definitions) {
    if (auto* object = std::get_if<Object>(&definition)) object->table = parts.table;
    expectations.push_back({parts.impact, parts.table, std::move(definition)});
  }
  return reader.complete();
}

}  // namespace varve
