#include "project/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "io/files.hpp"
#include "project/installed_packages.hpp"
#include "project/model_files.hpp"
#include "project/project_state.hpp"
#include "stacks/profile.hpp"
#include "stacks/scope.hpp"

namespace varve {
namespace {

constexpr std::size_t kLargestSettings = std::size_t{64} << 10U;

std::string find_root(const std::string& directory) {
  std::string start = real_path(directory.empty() ? "." : directory);
  if (!is_folder(start)) {
    throw Error({.code = "no-project",
                 .message = fmt::format("{} is no folder", directory),
                 .hint = "name the project's root, or any folder below it"});
  }
  for (std::string folder = start;; folder = parent_of(folder)) {
    if (is_file(join_path(folder, kSettingsFile)) || is_file(join_path(folder, "package.json")))
      return folder;
    if (folder == "/") return start;
  }
}

Settings read_settings(const std::string& root) {
  const std::optional<std::string> text = read_text(join_path(root, kSettingsFile), kLargestSettings);
  return text ? parse_settings(with_line_feeds(*text)) : Settings{};
}

// The XDG specification says to ignore a relative path, which would also land in the project.
std::string cache_folder(const Environment& environment) {
  const std::string chosen = environment.from_process("XDG_CACHE_HOME").value_or("");
  if (chosen.starts_with('/')) return join_path(chosen, "varve");
  const std::string home = environment.from_process("HOME").value_or("");
  return home.starts_with('/') ? join_path(home, ".cache/varve") : "";
}

std::optional<Target> target_if_readable(const Project& project) {
  try {
    return project.target();
  } catch (const Error&) {
    return std::nullopt;  // A rehearsal does not need it, and refuses any database that is not empty.
  }
}

std::optional<FreshGuard> parse_fresh_guard(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "allow") return FreshGuard::allow;
  if (word == "confirm") return FreshGuard::confirm;
  if (word == "disabled") return FreshGuard::disabled;
  return std::nullopt;
}

}  // namespace

Project::State::State(Context given)
    : context(std::move(given)),
      root(find_root(context.directory)),
      settings(read_settings(root)),
      has_stacks_profile(settings.stacks_profile ? *settings.stacks_profile
                                                 : stacks::is_stacks_application(root)),
      environment(root, context.environment, has_stacks_profile ? EnvRules::bun : EnvRules::varve),
      cache(cache_folder(environment)),
      models_folder(path(settings.models, "app/Models")) {
  if (!has_stacks_profile) return;
  stacks = std::make_unique<stacks::Application>();
  stacks->root = root;
  stacks->models_folder = models_folder;
  stacks->read = source_reader(root);
  stacks->variable = [this](const std::string& name) { return environment.get(name); };
}

std::string Project::State::path(const std::string& given, std::string_view usual) const {
  return given.empty() ? join_path(root, usual) : real_path(join_path(root, given));
}

Project::Project(const Context& context) : state_(std::make_unique<State>(context)) {
  if (state_->stacks) state_->stacks->models_in = std::bind_front(&Project::model_facts, this);
}

Project::~Project() = default;

const std::string& Project::root() const { return state_->root; }
const std::string& Project::models_folder() const { return state_->models_folder; }
bool Project::forbids_handwritten() const { return state_->settings.forbids_handwritten; }
const Cache& Project::cache() const { return state_->cache; }
const Environment& Project::environment() const { return state_->environment; }
const Settings& Project::settings() const { return state_->settings; }
std::string Project::profile() const { return state_->stacks ? "stacks" : ""; }
Target Project::target() const {
  const std::optional<Target>& aim = state_->aim;
  return aim ? *aim : state_->database().target();
}
Target Project::target_at(std::string_view url, std::string_view source) const {
  return state_->database().at(url, source);
}
void Project::aim_at(Target target) { state_->aim = std::move(target); }
bool Project::has_scratch_url() const { return state_->database().scratch().has_value(); }

Observer& Project::observer() const { return state_->observer; }

Dialect Project::dialect() const {
  std::optional<Dialect>& dialect = state_->dialect;
  if (!dialect) dialect = state_->database().dialect();
  return *dialect;
}

std::vector<std::string> Project::model_roots() const {
  if (!state_->stacks) return {models_folder()};
  const stacks::Application& application = *state_->stacks;
  if (!is_folder(application.defaults_folder())) return {models_folder()};
  if (list_model_files(root(), models_folder()).empty()) return {application.defaults_folder()};
  std::optional<bool> both = environment().flag("STACKS_INCLUDE_FRAMEWORK_MODELS");
  if (!both) both = stacks::includes_default_models(application);
  if (*both) return {models_folder(), application.defaults_folder()};
  return {models_folder()};
}

bool Project::is_production() const {
  return environment().name() == "production" ||
         lower(trim(environment().get("APP_ENV").value_or(""))).starts_with("prod");
}

bool Project::is_unattended() const {
  const auto names = {"CI", "CONTINUOUS_INTEGRATION", "BUILD_NUMBER", "RUN_ID"};
  return std::ranges::any_of(names, [this](const char* name) { return environment().strength(name) > 0; });
}

CreateDatabase Project::create_database() const {
  const std::string word = lower(trim(environment().get("DB_CREATE_DATABASE").value_or("ask")));
  if (word == "always" || word == "true" || word == "1") return CreateDatabase::always;
  if (word == "never" || word == "false" || word == "0") return CreateDatabase::never;
  if (word == "ask" || word == "prompt") return CreateDatabase::ask;
  environment().reject("DB_CREATE_DATABASE", "always, never or ask");
}

bool Project::confirms_migrate() const {
  if (const std::optional<bool> chosen = environment().flag("DB_MIGRATE_CONFIRM")) return *chosen;
  if (!state_->stacks) return false;
  const std::optional<Setting> setting = state_->stacks->setting("database", {"safety", "confirmMigrate"});
  return !setting || setting->truthy;
}

FreshGuard Project::fresh_guard() const {
  constexpr std::string_view kChoices = "allow, confirm or disabled";
  if (const std::optional<std::string> word = environment().get("DB_MIGRATE_FRESH")) {
    if (const std::optional<FreshGuard> guard = parse_fresh_guard(*word)) return *guard;
    environment().reject("DB_MIGRATE_FRESH", kChoices);
  }
  const std::optional<Setting> setting =
      state_->stacks ? state_->stacks->setting("database", {"safety", "migrateFresh"}) : std::nullopt;
  if (!setting) return is_production() ? FreshGuard::disabled : FreshGuard::allow;
  if (const std::optional<FreshGuard> guard = parse_fresh_guard(setting->text)) return *guard;
  throw Error({.code = "bad-setting",
               .message = fmt::format("`safety.migrateFresh` cannot be `{}`", setting->text),
               .hint = fmt::format("use {}", kChoices),
               .location = setting->location});
}

std::unique_ptr<Scratch> Project::open_scratch() const {
  if (!capabilities_of(dialect()).has_server) return Scratch::embedded();
  const DatabaseChoice database = state_->database();
  std::string cause = "varve makes none on a production server";
  try {
    if (const std::optional<Target> scratch = database.scratch()) {
      return Scratch::at(*scratch, target_if_readable(*this));
    }
    if (!is_production()) return Scratch::beside(target());
  } catch (const Error& error) {
    const Diagnostic& first = error.diagnostics().front();
    cause = first.hint.empty() ? first.message : fmt::format("{} ({})", first.message, first.hint);
  }
  throw Error({.code = "no-scratch",
               .message = "there is no scratch database to replay the history on: " + cause,
               .hint = "name an empty database with --scratch-url or VARVE_SCRATCH_URL"});
}

Protected Project::protected_from_dropping(const Schema& before, const Desired& now) const {
  const stacks::Departures gone = stacks::departures(before, now);
  if (gone.tables.empty() && gone.columns.empty()) return {};
  stacks::Departures kept;
  if (state_->stacks) {
    kept = stacks::kept_for_framework(*state_->stacks, gone, dialect());
    if (!environment().flag("STACKS_ALLOW_SHADOW_DROPS").value_or(false)) {
      stacks::refuse_shadow_drops(*state_->stacks, gone, kept);
    }
  }
  for (const Package& package : installed_packages(*this)) {
    const std::vector<ModelFacts>& models = model_facts(join_path(package.root, "app/Models"));
    kept.tables.merge(stacks::declared_among(gone.tables, source_reader(root()), models, dialect()));
  }
  return {.tables = std::move(kept.tables), .columns = std::move(kept.columns)};
}

std::unique_ptr<Conventions> Project::conventions(Features features, AuthTables auth) const {
  if (!state_->stacks) return std::make_unique<Conventions>();
  return stacks::make_conventions(
      *state_->stacks, observer(),
      {.dialect = dialect(), .gates = features == Features::as_configured, .auth = auth == AuthTables::made});
}

}  // namespace varve
