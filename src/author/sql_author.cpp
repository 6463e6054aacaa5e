#include "author/sql_author.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "author/column_order.hpp"
#include "author/declaration.hpp"
#include "author/request.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/renaming.hpp"
#include "diff/transition.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/impact.hpp"

namespace varve {
namespace {

/// Renames, preparations, the changes themselves, and then one for each level of partitions.
constexpr int kMostRounds = 8;

Declaration with_given_renames(Declaration declared, const SqlRequest& request) {
  Hints earlier;
  for (const Change& change : request.amended) {
    if (is_one_of<RenameTable, RenameColumn>(change)) earlier.add(change);
  }
  declared.hints.tables_renamed_from.merge(earlier.tables_renamed_from);
  for (const auto& [column, hint] : earlier.columns) {
    std::string& from = declared.hints.columns[column].renamed_from;
    if (from.empty()) from = hint.renamed_from;
  }
  for (const std::string& flag : request.renames) add_rename(declared.hints, flag, {}, declared.schema);
  return declared;
}

Declaration declaration_of(const Schema& whole, Hints hints) {
  const auto enums = std::views::keys(whole.enums);
  Declaration declared{
      {.schema = with_enums_as_objects(whole, {enums.begin(), enums.end()}), .hints = std::move(hints)}};
  // No name is to pass for one that the engine made up.
  for (const auto& [name, table] : whole.tables) {
    for (const Definition& part : parts_of(table)) declared.text += lower(name_of(part)) + " ";
  }
  return declared;
}

/// The hints of both sources, without the renames.
Hints for_values(Hints hints, Hints more) {
  hints.tables_renamed_from.clear();
  hints.columns.merge(more.columns);
  for (auto& [column, hint] : hints.columns) hint.renamed_from.clear();
  return hints;
}

Schema only_tables(const Schema& schema, const std::vector<std::string>& names) {
  Schema part;
  for (const std::string& name : names) {
    if (const Table* table = find_in(schema.tables, name)) part.tables.emplace(name, *table);
  }
  return part;
}

/// The table that a `--rename` flag ends up with.
std::string table_in_flag(const std::string& flag) {
  const std::size_t equals = std::min(flag.find('='), flag.size());
  const std::size_t dot = flag.substr(0, equals).rfind('.');
  return dot != std::string::npos ? flag.substr(0, dot) : flag.substr(std::min(equals + 1, flag.size()));
}

/// The last diagnostic of a failed rehearsal lists the file's changes. A backfill is the likeliest cause.
std::vector<Diagnostic> with_place_in_schema(std::vector<Diagnostic> errors, const Changes& changes,
                                             const Origins& origins) {
  Diagnostic& last = errors.back();
  for (const Change& change : changes) {
    if (last.code != "rehearsal-failed" || last.message.find(summarize(change)) == std::string::npos)
      continue;
    const auto* add = std::get_if<AddColumn>(&change);
    if (!last.location || !backfill_of(change).empty())
      last.location = declared_at(origins, table_of(change), add != nullptr ? add->column.name : "");
  }
  return errors;
}

[[noreturn]] void refuse_circle(const Change& rename, const Origins& origins) {
  throw Error({.code = "bad-hint",
               .message = "the renames lead in a circle: " + summarize(rename),
               .hint = "delete the hints of renames that a migration has made",
               .location = declared_at(origins, table_of(rename))});
}

[[noreturn]] void refuse_remainder(const Changes& changes, const Origins& origins) {
  throw Error(
      {.code = "cannot-migrate",
       .message = "the engine does not arrive at the declared schema, so nothing was written. Still to do: " +
                  join(changes, "; ", summarize),
       .hint = "make this change in a hand-written migration (`varve new`), and run `varve generate` again",
       .location = declared_at(origins, table_of(changes.front()))});
}

}  // namespace

SqlRequest make_sql_request(const Project& project, const Desired& models, SqlRecord recorded,
                            GenerateOptions& options, RecordedSchema& last) {
  const Keying keying{project.dialect()};
  SqlRequest request{.files = project.schema_files(), .models = models, .recorded = std::move(recorded)};
  PartKeys& parts = request.recorded.parts;
  std::erase_if(options.renames, [&](const std::string& flag) {
    if (models.schema.tables.contains(table_in_flag(flag))) return false;
    request.renames.push_back(flag);
    return true;
  });
  std::erase_if(options.keep, [&](const std::string& table) {
    const PartKey whole = keying.of_table(table);
    return parts.contains(whole) &&
           std::erase_if(parts, [&](const PartKey& key) { return key.table == whole.table; }) > 0;
  });
  const auto has_model = [&](const std::string& table) { return models.schema.tables.contains(table); };
  if (std::ranges::all_of(last.order, has_model)) return request;
  const SqlSource source = read_sql(project.dialect(), request.files);
  for (const std::string& name : source.order) {
    const std::string* from = find_in(source.hints.tables_renamed_from, name);
    const std::string& old = from != nullptr && !last.schema.tables.contains(name) ? *from : name;
    if (has_model(old) || std::erase(last.order, old) == 0) continue;
    parts.merge(keying.of_members(last.schema.tables.extract(old).mapped()));
  }
  return request;
}

SqlAuthor::SqlAuthor(const Project& project, Rehearsal& rehearsal, SqlRequest request)
    : dialect_(project.dialect()),
      rehearsal_(rehearsal),
      request_(std::move(request)),
      source_(read_sql(dialect_, request_.files)),
      merge_(dialect_,
             with_given_renames(load_declaration(project, rehearsal, source_, request_.models), request_),
             request_.recorded, request_.models.schema) {}

SqlAuthor::SqlAuthor(Rehearsal& rehearsal, const Schema& whole, Hints hints)
    : dialect_(rehearsal.dialect()),
      rehearsal_(rehearsal),
      merge_(dialect_, declaration_of(whole, std::move(hints)),
             SqlMerge(dialect_, declaration_of(rehearsal.db().introspect(), {}), {}, {}).record(""), {}) {}

Schema SqlAuthor::read_rehearsal() {
  rehearsal_.db().prefer_spellings(source_.order);
  return with_enums_as_objects(rehearsal_.db().introspect(), merge_.enums());
}

// Only the engine knows how a rename rewrites views, triggers and expressions, so renames go first and alone.
std::vector<Changes> SqlAuthor::renames(const Schema& real, const Hints& of_models) const {
  Hints hints = renames_due(dialect_, merge_.declared(), real);
  hints.tables_renamed_from.insert(of_models.tables_renamed_from.begin(),
                                   of_models.tables_renamed_from.end());
  for (const auto& [column, hint] : of_models.columns) {
    if (!hint.renamed_from.empty()) hints.columns[column].renamed_from = hint.renamed_from;
  }
  std::vector<Changes> files =
      next_renames(dialect_, real, std::move(hints), [this](const Object& object) { return owns(object); });
  // A table may move to a schema that is new.
  const Changes changes = joined(files);
  for (const Object& schema : merge_.declared().schema.objects) {
    const auto enters_it = [&](const Change& change) {
      const auto* rename = std::get_if<RenameTable>(&change);
      return rename != nullptr && rename->to_schema == schema.name;
    };
    if (schema.kind == ObjectKind::schema && std::ranges::any_of(changes, enters_it) &&
        std::ranges::count(real.objects, schema.id(), &Object::id) == 0)
      files.front().insert(files.front().begin(), ChangeObject{.after = schema});
  }
  return files;
}

void SqlAuthor::write(Drafter& drafter, std::vector<Changes> files, const Schema& real,
                      RenderOptions options) {
  for (Changes& file : files) {
    for (Change& change : file) {
      merge_.follow(change);
      if (auto* create = std::get_if<CreateTable>(&change))
        create->definition.options = options_as_stated(dialect_, create->definition, source_);
    }
  }
  const Changes changes = joined(files);
  try {
    drafter.add(std::move(files), real, options);
  } catch (const Error& error) {
    throw Error(with_place_in_schema(error.diagnostics(), changes, origins()));
  }
}

Schema SqlAuthor::draft(Drafter& drafter, const ModelWork& models, RenderOptions options) {
  drafter.declare_enums(merge_.enums());
  drafter.retire(merge_.retired(request_.recorded));
  Schema real = read_rehearsal();
  Changes made;
  const auto make = [&](std::vector<Changes> files, const Schema& target) {
    Schema undeclared = real;
    std::erase_if(undeclared.objects, [this](const Object& object) { return owns(object); });
    Changes changes = without_carried_drops(joined(files));
    models.check(undeclared, target, changes);
    std::erase_if(changes, std::not_fn(is_one_of<AddColumn, ChangeObject>));
    append(made, std::move(changes));
    write(drafter, std::move(files), real, options);
    real = read_rehearsal();
  };
  // Tables may have to go before their columns. Any more is a circle.
  for (int round = 0;; ++round) {
    std::vector<Changes> files = renames(real, models.hints);
    if (files.empty()) break;
    if (round == 2) refuse_circle(files.front().back(), origins());
    make(std::move(files), real);
  }

  std::vector<std::string> order = models.order;
  append(order, merge_.declared().order);
  Hints of_models = models.hints;  // Values must move only once.
  Schema meant;
  std::vector<Changes> previous;
  for (int round = 0;; ++round) {
    const Schema target = merge_.target_for(models.merge(real));
    if (round == 0) meant = only_tables(target, request_.models.order);
    std::vector<Changes> files = preparations(dialect_, real, target);
    if (files.empty())
      files = transition(dialect_, real, target,
                         for_values(merge_.declared().hints, std::exchange(of_models, {})), order,
                         options.online);
    if (files.empty()) break;
    if (round == kMostRounds || files == previous) refuse_remainder(joined(files), origins());
    previous = files;
    make(std::move(files), target);
  }
  require_order_where_it_counts(dialect_, merge_.declared(), real, made);
  for (auto& [name, table] : meant.tables) real.tables[name] = std::move(table);
  return real;
}

std::vector<Diagnostic> SqlAuthor::stale_routines(const Schema& real, const Changes& changes) const {
  Schema schema;
  std::ranges::copy_if(merge_.declared().schema.objects, std::back_inserter(schema.objects),
                       &Object::is_routine);
  if (schema.objects.empty()) return {};
  schema.tables = real.tables;
  std::vector<Diagnostic> warnings;
  for (const AffectedPart& each : parts_affected(dialect_, changes, schema, {})) {
    const auto* routine = std::get_if<Object>(&each.part.definition);
    if (routine == nullptr || each.breakage.empty()) continue;
    warnings.push_back(
        as_warning({.code = "breaks-object",
                    .message = "by its text, the " + routine->title() + " " + each.breakage,
                    .hint = "if it means that, correct it and run `varve generate` again",
                    .location = declared_at(origins(), routine->name.substr(0, routine->name.find('(')))}));
  }
  return warnings;
}

Changes SqlAuthor::outstanding() {
  const Schema real = read_rehearsal();
  std::vector<Changes> files = renames(real, {});
  if (!files.empty()) return joined(files);
  const Schema target = merge_.target_for(real);
  files = preparations(dialect_, real, target);
  return joined(files.empty() ? transition(dialect_, real, target, {}, {}, /*online=*/false) : files);
}

}  // namespace varve
