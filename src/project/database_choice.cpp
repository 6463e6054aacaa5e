#include "project/database_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "io/files.hpp"
#include "project/tls_choice.hpp"

namespace varve {
namespace {

constexpr std::string_view kUrl = "VARVE_URL";
constexpr std::string_view kScratchUrl = "VARVE_SCRATCH_URL";
constexpr std::string_view kLastResort = "DATABASE_URL";
constexpr std::string_view kUsualFile = "database/stacks.sqlite";
constexpr std::string_view kConnection = "DB_CONNECTION";

/// Runs `parse` on a variable, so that its errors gain the line that sets it.
template <class Parse>
auto parse_variable(const Environment& environment, std::string_view name, Parse parse)
    -> std::optional<decltype(parse(name, name))> {
  const std::optional<std::string> value = environment.get_address(name);
  if (!value) return std::nullopt;
  try {
    return parse(*value, name);
  } catch (const Error& error) {
    Diagnostic located = error.diagnostics().front();
    located.location = environment.location(name);
    throw Error(std::move(located));
  }
}

Target anchored(Target target, const std::string& folder) {
  if (!capabilities_of(target.dialect).has_server && target.database != ":memory:") {
    target.database = join_path(folder, target.database);
    // A database with a `%` in its name is not left for a new, empty one.
    const std::string literal = join_path(folder, target.escaped_path);
    if (!target.escaped_path.empty() && is_file(literal) && !is_file(target.database))
      target.database = literal;
  }
  target.certificate_authority = anchored_authority(target.certificate_authority, folder);
  return target;
}

std::string without_stray_quotes(std::string_view name) {
  constexpr std::string_view kQuotes = "\"'";
  const std::size_t first = name.find_first_not_of(kQuotes);
  if (first == std::string_view::npos) return {};
  return std::string(name.substr(first, name.find_last_not_of(kQuotes) + 1 - first));
}

int port_of(const Environment& environment, int usual) {
  const std::optional<std::string> text = environment.get("DB_PORT");
  if (!text) return usual;
  const std::int64_t port = parse_integer(trim(*text)).value_or(0);
  if (port < 1 || port > 65535) environment.reject("DB_PORT", "a number from 1 to 65535");
  return static_cast<int>(port);
}

}  // namespace

Dialect DatabaseChoice::dialect() const {
  if (!context_.dialect.empty()) return parse_dialect(context_.dialect, "the dialect");
  if (!context_.url.empty()) return parse_url(context_.url, "--url").dialect;
  if (const std::optional<Target> url = last_resort()) return url->dialect;
  return configured_dialect().value_or(kDefaultDialect);
}

std::optional<Dialect> DatabaseChoice::configured_dialect() const {
  if (environment_.strength(kUrl) >= environment_.strength(kConnection)) {
    if (const std::optional<Target> url = parse_variable(environment_, kUrl, parse_url)) return url->dialect;
  }
  const std::optional<Dialect> named = dialect_variable();
  return named ? named : settings_.dialect;
}

Target DatabaseChoice::at(std::string_view url, std::string_view source) const {
  const Target target = anchored(parse_url(url, source), real_path(context_.directory));
  require_dialect(target, source);
  return with_tls(target, environment_, root_);
}

Target DatabaseChoice::target() const {
  if (!context_.url.empty()) return at(context_.url, "--url");
  if (const std::optional<Target> url = url_variable()) {
    require_dialect(*url, kUrl);
    return with_tls(anchored(*url, root_), environment_, root_);
  }
  const std::optional<Target> url = last_resort();
  return with_tls(anchored(url ? *url : from_variables(dialect()), root_), environment_, root_);
}

std::optional<Target> DatabaseChoice::scratch() const {
  const bool flagged = !context_.scratch_url.empty();
  const std::optional<Target> scratch = flagged ? parse_url(context_.scratch_url, "--scratch-url")
                                                : parse_variable(environment_, kScratchUrl, parse_url);
  if (!scratch) return std::nullopt;
  require_dialect(*scratch, flagged ? "--scratch-url" : kScratchUrl);
  Target secured =
      with_tls(anchored(*scratch, flagged ? real_path(context_.directory) : root_), environment_, root_);
  // `DB_SSL=false` describes the application's server, and this may be another.
  if (secured.tls == Tls::off) secured.tls = scratch->tls;
  return secured;
}

// The URL beats the `DB_` variables beside it, but not a stronger source that names another database.
std::optional<Target> DatabaseChoice::url_variable() const {
  const auto beats_url = [this](std::string_view name) {
    return environment_.strength(name) > environment_.strength(kUrl);
  };
  if (environment_.strength(kUrl) == 0) return std::nullopt;
  const bool replaced = !capabilities_of(dialect()).has_server
                            ? beats_url("DB_DATABASE_PATH")
                            : beats_url("DB_DATABASE") || beats_url("DB_HOST");
  if (replaced) return std::nullopt;
  std::optional<Target> url = parse_variable(environment_, kUrl, parse_url);
  if (url && beats_url(kConnection) && dialect_variable() != url->dialect) return std::nullopt;
  return url;
}

// Other programs set this too, so it never takes a project away from a database that it would have used.
std::optional<Target> DatabaseChoice::last_resort() const {
  const auto is_set = [this](std::string_view name) { return environment_.strength(name) > 0; };
  constexpr auto kOthers =
      std::to_array<std::string_view>({kUrl, kConnection, "DB_DATABASE_PATH", "DB_DATABASE", "DB_HOST"});
  if (!is_set(kLastResort) || !context_.dialect.empty() || settings_.dialect || !settings_.database.empty() ||
      std::ranges::any_of(kOthers, is_set) || is_file(join_path(root_, kUsualFile)))
    return std::nullopt;
  return parse_variable(environment_, kLastResort, parse_url);
}

std::optional<Dialect> DatabaseChoice::dialect_variable() const {
  return parse_variable(environment_, kConnection, parse_dialect);
}

Target DatabaseChoice::from_variables(Dialect dialect) const {
  const Capabilities& engine = capabilities_of(dialect);
  if (!engine.has_server) {
    const std::string usual = settings_.database.empty() ? std::string(kUsualFile) : settings_.database;
    return {.dialect = dialect, .database = environment_.get_address("DB_DATABASE_PATH").value_or(usual)};
  }
  const std::string database = without_stray_quotes(environment_.get_address("DB_DATABASE").value_or(""));
  return {.dialect = dialect,
          .database = database.empty() ? "stacks" : database,
          .host = environment_.get_address("DB_HOST").value_or("127.0.0.1"),
          .port = port_of(environment_, engine.default_port),
          .user = environment_.get("DB_USERNAME").value_or(std::string(engine.default_user)),
          .password = environment_.get("DB_PASSWORD").value_or("")};
}

void DatabaseChoice::require_dialect(const Target& target, std::string_view source) const {
  if (target.dialect == dialect()) return;
  throw Error({.code = "dialect-conflict",
               .message = fmt::format("{} names a {} database, but the dialect is {}", source,
                                      name_of(target.dialect), name_of(dialect())),
               .hint = fmt::format("give a {} URL, or choose the other dialect", name_of(dialect()))});
}

}  // namespace varve
