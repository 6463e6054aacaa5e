#include "author/rehearsal.hpp"

#include <utility>

#include "apply/replay.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/engine_error.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

// Playing a few files again is quicker than storing the database after each.
constexpr std::size_t kFewestFilesWorthCaching = 5;

/// An entry starts with this line, which says what was played, and goes on with the database's image.
std::string cache_heading(std::span<const Migration> files) {
  return std::to_string(files.size()) + " " + digest_of(files) + "\n";
}

/// A restored image is all in memory, and so would be the rows that these files add to it.
bool may_bring_many_rows(std::span<const Migration> files) {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20U;
  std::size_t bytes = 0;
  for (const Migration& file : files) bytes += file.text ? file.text->size() : size_of_file(file.path);
  return bytes > kMostBytes;
}

Cache::Key cache_key(const Project& project, const Connection& db, const std::vector<std::string>& given) {
  return {"replayed history", project.migrations_folder(), db.engine(), project.profile(), join(given, " ")};
}

}  // namespace

Rehearsal::Rehearsal(const Project& project) : project_(project), scratch_(project.open_scratch()) {}

void Rehearsal::start(std::vector<Migration> files, std::vector<Migration> later) {
  played_ = std::move(files);
  later_ = std::move(later);
  whole_.reset();
  started_ = true;
  play();
}

void Rehearsal::start_excerpt(std::vector<Migration> files, std::vector<Migration> whole) {
  played_ = std::move(files);
  later_.clear();
  whole_ = std::move(whole);
  started_ = true;
  play();
}

std::vector<std::string> Rehearsal::given_tables(std::vector<Migration> files) {
  start({}, std::move(files));
  return given_;
}

void Rehearsal::clear() {
  if (std::exchange(used_, true)) scratch_.reset();
}

Connection& Rehearsal::db() {
  if (!scratch_) scratch_ = project_.open_scratch();
  return scratch_->connection();
}

void Rehearsal::play() {
  clear();
  db().prefer_spellings(table_names(spelled_));
  std::vector<Migration> whole = played_;
  append(whole, later_);
  conventions_ = project_.conventions(Project::Features::all_on);
  conventions_->before_history(db(), whole_ ? *whole_ : whole);
  given_ = db().table_names();

  const std::span<const Migration> rest =
      std::span(played_).subspan(checks_definitions_ || whole_ ? 0 : restore_from_cache());
  replay_files(rest);
  const std::optional<std::string> image =
      !whole_ && rest.size() >= kFewestFilesWorthCaching ? scratch_->image() : std::nullopt;
  if (image) project_.cache().store(cache_key(project_, db(), given_), cache_heading(played_) + *image);
}

std::size_t Rehearsal::restore_from_cache() {
  const std::optional<std::string> entry = project_.cache().load(cache_key(project_, db(), given_));
  if (!entry) return 0;
  const auto count = static_cast<std::size_t>(parse_integer(entry->substr(0, entry->find(' '))).value_or(0));
  if (count > played_.size() || may_bring_many_rows(std::span(played_).subspan(count))) return 0;
  const std::string heading = cache_heading(std::span(played_).first(count));
  return entry->starts_with(heading) && scratch_->restore(std::string_view(*entry).substr(heading.size()))
             ? count
             : 0;
}

void Rehearsal::replay_files(std::span<const Migration> files) {
  (checks_definitions_ ? replay_checking : replay)(db(), files, *conventions_, project_.observer());
}

void Rehearsal::run(std::span<const Migration> files) {
  replay_files(files);
  played_.insert(played_.end(), files.begin(), files.end());
}

void Rehearsal::take_back(std::size_t count) {
  played_.resize(played_.size() - count);
  play();
}

void Rehearsal::finish() { conventions_->after_history(db()); }

std::vector<std::string> Rehearsal::build(const Schema& models, const std::vector<std::string>& names) {
  clear();
  Connection& empty = db();
  std::vector<std::string> built;
  for (const std::string& name : names) {
    Table table = models.tables.at(name);
    table.foreign_keys.clear();  // They have one spelling, and would need their parents.
    try {
      for (const Statement& statement : render(dialect(), {CreateTable{table}}, {}).statements)
        empty.execute(statement.sql);
      built.push_back(name);
    } catch (const EngineError& error) {
      // It stays as varve spells it. If a migration must say the same, its rehearsal fails in the same way.
      project_.observer().detail("the model of " + name + " cannot be built: " + error.what());
    }
  }
  return built;
}

const Schema& Rehearsal::spell(const Schema& models, const std::vector<std::string>& names) {
  std::vector<std::string> fresh;
  for (const std::string& name : names) {
    const Table* table = find_in(models.tables, name);
    if (table != nullptr && spelled_.tables.try_emplace(name, *table).second) fresh.push_back(name);
  }
  if (fresh.empty() || capabilities_of(dialect()).keeps_sql_text) return spelled_;

  const std::vector<std::string> built = build(models, fresh);
  for (auto& [name, table] : db().introspect(built).tables) {
    table.foreign_keys = models.tables.at(name).foreign_keys;
    spelled_.tables[name] = std::move(table);
  }
  if (started_) play();
  return spelled_;
}

std::string digest_of(std::span<const Migration> files) {
  Sha256 hash;
  for (const Migration& file : files) hash.add_field(file.name).add(file.checksum);
  return hash.finish();
}

Error with_context(const Error& cause, Diagnostic context) {
  std::vector<Diagnostic> all = cause.diagnostics();
  all.push_back(std::move(context));
  return Error(std::move(all));
}

std::vector<std::string> table_names(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.tables.size());
  for (const auto& [name, table] : schema.tables) names.push_back(name);
  return names;
}

}  // namespace varve
