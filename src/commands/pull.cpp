#include "commands/pull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "apply/migrator.hpp"
#include "author/pulled_baseline.hpp"
#include "author/pulled_sql.hpp"
#include "author/rehearsal.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/sql_starter.hpp"
#include "diff/compare.hpp"
#include "diff/part_keys.hpp"
#include "engine/connect.hpp"
#include "engine/rules/rules.hpp"
#include "history/ordinals.hpp"
#include "history/schema_record.hpp"
#include "io/files.hpp"
#include "project/last_generated.hpp"
#include "project/model_files.hpp"
#include "source/sql/pulled_files.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/pull/model_text.hpp"
#include "source/typescript/read_models.hpp"

namespace varve {

extern const std::string_view kFirstModel;

namespace {

constexpr std::string_view kStacksImports =
    "import { defineModel } from '@stacksjs/orm'\nimport { schema } from '@stacksjs/validation'\n\n";

std::unique_ptr<Connection> open_database(const Project& project) {
  std::unique_ptr<Connection> db = connect_if_exists(project.target());
  if (db && (!db->table_names().empty() || !db->introspect().tables.empty())) return db;
  throw Error({.code = "nothing-to-pull",
               .message = db ? "the database has no tables" : "the database does not exist",
               .hint = "name the one to read with --url, or in the DB_* variables"});
}

class Pull {
 public:
  Pull(const Project& project, const PullOptions& options)
      : project_(project),
        options_(options),
        dialect_(project.dialect()),
        store_(project, HistoryStore::Access::write),
        db_(open_database(project)),
        conventions_(project.conventions(Project::Features::all_on)),
        live_(db_->introspect()) {}

  PullResult run() {
    refuse_if_unready();
    const Schema built = replay_history();
    Schema baseline = baseline_of(live_, built, options_.tables);
    if (!options_.privileges) remove_privileges(baseline);
    refuse_unsupported(baseline);
    warn_of_roles(baseline);
    std::optional<Migration> file;
    if (!baseline.empty()) file = draft_baseline(baseline);
    const bool has_models = !project_.model_files().empty();
    if (options_.sql || (project_.has_sql_schema() && !has_models)) {
      warn_of_members_left_behind(built);
      pull_sql(file, has_models);
      return std::move(result_);
    }
    for (const Object& object : baseline.objects) {
      if (!object.is_property()) result_.unexpressed.push_back(object.title());
    }
    remove_starter();
    name_key_targets(live_);
    draft_models();
    if (!file && drafts_.empty()) return std::move(result_);
    HistoryUpdate update = update_for_models();
    if (file) update.added.push_back(*file);
    write(std::move(update));
    if (file) record(*file);
    return std::move(result_);
  }

 private:
  void refuse_if_unready() {
    throw_if_any(store_.problems());
    last_ = last_generated(store_, dialect_);
    if (last_.exists() && (last_.trust == Trust::none || last_.trust == Trust::snapshot_changed)) {
      throw Error({.code = "snapshot-not-adopted",
                   .message = fmt::format("another tool wrote {}", store_.snapshot_record().name),
                   .hint = "run `varve generate` first, which takes it over"});
    }
    for (const std::string& table : options_.tables) {
      if (live_.tables.contains(table)) continue;
      const std::optional<std::string> meant = closest(table, db_->table_names());
      throw Error(
          {.code = "nothing-to-pull",
           .message = fmt::format("the database has no table `{}`", table),
           .hint = meant ? fmt::format("did you mean `{}`?", *meant) : "leave out --table to pull them all"});
    }
  }

  void warn_of_roles(const Schema& baseline) const {
    const std::set<std::string> roles = roles_in(baseline);
    if (roles.empty()) return;
    project_.observer().warn(as_warning(
        {.code = "baseline-needs-roles",
         .message =
             "the baseline's owners and grants need these roles, wherever it runs: " + join(roles, ", "),
         .hint = "varve makes no roles; --no-privileges writes a baseline without owners and grants"}));
  }

  void warn_of_members_left_behind(const Schema& built) const {
    std::vector<Difference> extras = differences(live_, built, {dialect_, Strictness::structure});
    std::erase_if(extras, [](const Difference& each) {
      return each.kind != Difference::Kind::extra || each.part == Difference::Part::table ||
             each.part == Difference::Part::object;
    });
    if (extras.empty()) return;
    project_.observer().warn(
        as_warning({.code = "not-pulled",
                    .message = "the baseline leaves alone the tables that the history builds, in which " +
                               join(extras, "; ", [](const Difference& each) { return describe(each); }),
                    .hint = "to give other databases the same, make it in a hand-written migration (`varve "
                            "new`) with IF NOT EXISTS"}));
  }

  void pull_sql(const std::optional<Migration>& baseline, bool has_models) {
    const std::string folder =
        relative_to(project_.root(), real_path(join_path(project_.root(), schema_path_of(project_))));
    const std::string starter = join_path(folder, kFirstTableFile);
    std::vector<SchemaFile> files = existing_schema_files(folder);
    const bool has_starter = !last_.exists() && std::erase_if(files, [&](const SchemaFile& file) {
                                                  return file.path == starter && file.text == kFirstTable;
                                                }) > 0;
    const Desired models = has_models && !(remove_starter() && project_.model_files().empty())
                               ? project_.read_models().desired
                               : Desired();
    HistoryUpdate update{.state = store_.state(),
                         .schema = schema_json(last_.recorded.schema, last_.recorded.order)};
    Schema pulled =
        undeclared_part(dialect_, live_, others_, models.schema, update.state.sql, options_.tables);
    if (!options_.privileges) remove_privileges(pulled);
    std::erase_if(pulled.objects,
                  [](const Object& object) { return object.kind == ObjectKind::unsupported; });
    for (SchemaFile& file : files_for(dialect_, pulled, folder)) {
      SchemaFile* namesake =
          find_where(files, [&](const SchemaFile& each) { return each.path == file.path; });
      if (namesake != nullptr) file.text = namesake->text += "\n" + file.text;
      if (namesake == nullptr) files.push_back(file);
      result_.schema_files.push_back(file.path);
      drafts_[file.path] = std::move(file.text);
    }
    if (!baseline && drafts_.empty()) return;
    if (baseline) update.added.push_back(*baseline);
    std::vector<Migration> history = as_migrations(store_.history().application);
    append(history, update.added);
    update.state.sql = record_of_pulled(project_, rehearsal_.get(), history, std::move(files), pulled, models,
                                        update.state.sql);
    if (has_starter) remove_path(join_path(project_.root(), starter));
    add_schema_setting(project_);
    write(std::move(update));
    if (baseline) record(*baseline);
  }

  [[nodiscard]] std::vector<SchemaFile> existing_schema_files(const std::string& folder) const {
    const std::string path = join_path(project_.root(), folder);
    if (is_file(path) || (!project_.has_sql_schema() && !list_folder(path).empty())) {
      throw Error(
          {.code = "bad-option",
           .message = fmt::format("`pull --sql` writes a folder of files, and {} is in its way", folder),
           .hint = "let `schema` in varve.toml name a folder, and put in it what is to stay in the schema"});
    }
    return list_folder(path).empty() ? std::vector<SchemaFile>() : project_.schema_files();
  }

  /// The model that `init` made up, untouched and never generated, describes nothing in this database.
  bool remove_starter() const {
    const std::string path = join_path(project_.models_folder(), "User.ts");
    if (last_.exists() || read_text(path) != kFirstModel) return false;
    remove_path(path);
    project_.observer().progress("removed the example " + relative_to(project_.root(), path));
    return true;
  }

  /// What the history builds, with the tables that a framework makes around it.
  Schema replay_history() {
    const History& history = store_.history();
    try {
      rehearsal_ = std::make_unique<Rehearsal>(project_);
    } catch (const Error& error) {
      // A first pull often reads production, which has no scratch database.
      if (!history.in_order().empty() || !project_.profile().empty()) throw;
      Diagnostic warning = as_warning(error.diagnostics().front());
      warning.message = "the baseline is not rehearsed: " + warning.message;
      project_.observer().warn(warning);
      return {};
    }
    const std::vector<std::string> given = rehearsal_->given_tables(history.in_order());
    rehearsal_->start(as_migrations(history.application), as_migrations(history.packages));
    Schema own = rehearsal_->db().introspect();
    for (const std::string& table : given) own.tables.erase(table);
    for (const PackageFile& file : history.packages) rehearsal_->run(file);
    rehearsal_->finish();
    Schema built = rehearsal_->db().introspect();
    others_ = baseline_of(built, own, {});
    return built;
  }

  Migration draft_baseline(const Schema& baseline) {
    const Header header{.author = Author::varve, .role = Header::Role::baseline};
    const History& history = store_.history();
    Migration file =
        draft_migration(Numbering(history.application, history.archived).next("baseline"),
                        to_text(header) + "\n" + to_sql(dialect_, render_schema(dialect_, baseline)));
    if (!rehearsal_) return file;
    rehearsal_->run(file);
    std::vector<Difference> lost =
        differences(rehearsal_->db().introspect(), baseline, {dialect_, Strictness::structure});
    std::erase_if(lost, [](const Difference& each) { return each.kind == Difference::Kind::extra; });
    if (lost.empty()) return file;
    throw Error({.code = "baseline-mismatch",
                 .message = "the baseline would not rebuild this database: " +
                            join(lost, "; ", [](const Difference& each) { return describe(each); }),
                 .hint = "nothing was written; pull the other tables with --table"});
  }

  /// The names of the existing models and of their files, in lower case.
  [[nodiscard]] std::set<std::string> names_taken() const {
    std::set<std::string> taken;
    for (const std::string& folder : project_.model_roots()) {
      for (const std::string& path : list_model_files(project_.root(), folder)) {
        const std::string_view name = file_name_of(path);
        taken.insert(lower(name.substr(0, name.size() - 3)));
      }
      for (const ModelFacts& facts : project_.model_facts(folder)) taken.insert(lower(facts.name));
    }
    return taken;
  }

  void draft_models() {
    std::set<std::string> taken = names_taken();
    if (!taken.empty()) existing_ = project_.read_models();
    const std::string_view imports = project_.profile().empty() ? "" : kStacksImports;
    for (const auto& [name, table] : live_.tables) {
      const bool wanted =
          options_.tables.empty() ? !others_.tables.contains(name) : contains(options_.tables, name);
      if (store_.state().sql.parts.contains(Keying{dialect_}.of_table(name))) continue;
      if (!wanted || (existing_ && existing_->desired.schema.tables.contains(name))) continue;
      if (const std::string reason = why_no_model(table); !reason.empty()) {
        result_.unexpressed.push_back(fmt::format("table {} has no model: {}", name, reason));
        continue;
      }
      const std::string model = name_model(name, taken);
      result_.models.push_back(
          relative_to(project_.root(), join_path(project_.models_folder(), model + ".ts")));
      drafts_[result_.models.back()] = std::string(imports) + model_text(dialect_, model, table);
    }
  }

  /// The record gets what the new files really say, so that `generate` finds nothing to do.
  HistoryUpdate update_for_models() {
    const ReadSource read = [this](const std::string& path) { return std::optional(drafts_.at(path)); };
    const Models pulled = read_models(read, in_reading_order({result_.models}), dialect_);
    const Schema& modelled = pulled.desired.schema;
    HistoryUpdate update{.state = store_.state()};
    update.state.dialect = dialect_;
    for (const auto& [name, table] : modelled.tables)
      append(result_.unexpressed, unexpressed_in(dialect_, live_.tables.at(name), table));
    // Expressions can only be compared once the engine has respelled the models' too.
    const Schema& expected = rehearsal_ ? rehearsal_->spell(modelled, table_names(modelled)) : modelled;
    const Likeness like{dialect_, rehearsal_ ? Strictness::meaning : Strictness::structure};
    for (const Difference& each : shortfalls(live_, expected, like))
      update.state.adopted[each.table].insert(each);

    RecordedSchema& recorded = last_.recorded;
    for (const std::string& name : pulled.desired.order) recorded.add(modelled.tables.at(name));
    update.schema = schema_json(recorded.schema, recorded.order);
    FileText earlier = store_.snapshot().value_or(FileText{});
    const std::string of_existing = existing_ ? existing_->plan.snapshot(recorded, earlier) : "";
    if (existing_) earlier.text = of_existing;
    update.snapshot = pulled.plan.snapshot(recorded, earlier);
    return update;
  }

  // The models go first. A run that is killed after them has written no history, so the next one writes it;
  // the other way round, the record would have tables whose models seem to have been deleted.
  void write(HistoryUpdate update) {
    for (const auto& [path, text] : drafts_) replace_file(join_path(project_.root(), path), text);
    store_.commit(std::move(update));
  }

  void record(const Migration& file) {
    result_.baseline = file.name;
    try {
      Migrator(*db_, *conventions_, project_.observer()).edit_ledger([&file](Ledger& ledger) {
        ledger.record({{&file, Ledger::Entry::not_run}});
      });
      result_.recorded = true;
    } catch (const Error& error) {
      project_.observer().warn(as_warning(
          {.code = "baseline-not-recorded",
           .message = "the baseline is not in the ledger yet: " + error.diagnostics().front().message,
           .hint = "`varve migrate` records it without running it, given the right to write"}));
    }
  }

  const Project& project_;
  const PullOptions& options_;
  Dialect dialect_;
  HistoryStore store_;
  std::unique_ptr<Connection> db_;
  std::unique_ptr<Conventions> conventions_;
  Schema live_;
  LastGenerated last_;
  std::optional<Models> existing_;
  std::unique_ptr<Rehearsal> rehearsal_;       ///< Null when there is no scratch database.
  Schema others_;                              ///< What packages and the framework make.
  std::map<std::string, std::string> drafts_;  ///< The text of each new file.
  PullResult result_;
};

}  // namespace

PullResult pull(const Context& context, const PullOptions& options) {
  const Project project(context);
  return Pull(project, options).run();
}

}  // namespace varve
