#include "project/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

// Debian's CMake package asks for the shared library, which every start would then have to load.
#undef TOML_HEADER_ONLY
#undef TOML_SHARED_LIB
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

constexpr std::int64_t kVersion = 1;

Location place(std::string_view text, const toml::source_region& region) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const toml::source_position begin = region.begin;
  const bool one_line = region.end.line == begin.line && region.end.column > begin.column;
  return {.file = std::string(kSettingsFile),
          .line = begin.line,
          .column = begin.column,
          .width = one_line ? region.end.column - begin.column : 1,
          .source_line = begin.line - 1 < lines.size() ? std::string(lines[begin.line - 1]) : ""};
}

class SettingsReader {
 public:
  explicit SettingsReader(std::string_view text) : text_(text) {}

  Settings read(const toml::table& root) {
    check_version(root.get("version"));
    check_keys(root,
               {"version", "dialect", "profile", "handwritten", "packages", "schema", "silence", "paths"});
    Settings settings;
    settings.dialect = dialect(root);
    if (const std::string profile = choice(root, "profile", {"stacks", "none"}); !profile.empty()) {
      settings.stacks_profile = profile == "stacks";
    }
    settings.forbids_handwritten = choice(root, "handwritten", {"allow", "forbid"}) == "forbid";
    if (const toml::node* schema = root.get("schema")) {
      settings.schema = text_of(schema, "`schema`");
      settings.schema_set_at = place(text_, schema->source());
    }
    if (const toml::node* packages = root.get("packages")) read_packages(*packages, settings);
    if (const toml::node* codes = root.get("silence")) read_silenced(*codes, settings);
    if (const toml::node* paths = root.get("paths")) read_paths(*paths, settings);
    std::ranges::stable_sort(errors_, {},
                             [](const Diagnostic& e) { return e.location ? e.location->line : 0; });
    throw_if_any(std::move(errors_));
    return settings;
  }

 private:
  void reject(const toml::node& value, std::string message, std::string hint) {
    errors_.push_back({.code = "bad-setting",
                       .message = std::move(message),
                       .hint = std::move(hint),
                       .location = place(text_, value.source())});
  }

  // A newer file's other keys would only be noise, so this throws at once.
  void check_version(const toml::node* node) {
    if (node == nullptr) return;
    const std::int64_t version = node->value_exact<std::int64_t>().value_or(0);
    if (version < 1) reject(*node, "`version` must be a whole number from 1", "write `version = 1`");
    if (version <= kVersion) return;
    throw Error(
        {.code = "newer-format",
         .message = fmt::format("the file has version {}, and this varve reads {}", version, kVersion),
         .hint = "upgrade varve",
         .location = place(text_, node->source())});
  }

  void check_keys(const toml::table& table, const std::vector<std::string>& known) {
    for (const auto& [key, value] : table) {
      if (contains(known, key.str())) continue;
      const std::optional<std::string> meant = closest(key.str(), known);
      Location where = place(text_, key.source());
      where.source_line.clear();  // Somebody may have tried `password` or `url`.
      errors_.push_back({.code = "unknown-setting",
                         .message = fmt::format("`{}` is no setting here", key.str()),
                         .hint = meant ? fmt::format("did you mean `{}`?", *meant)
                                       : "the settings here are " + join(known, ", "),
                         .location = std::move(where)});
    }
  }

  std::string text_of(const toml::node* node, std::string_view what) {
    if (node == nullptr) return {};
    std::string text = node->value_exact<std::string>().value_or("");
    if (text.empty()) {
      reject(*node, fmt::format("{} must be text that is not empty", what), "write it in double quotes");
    }
    return text;
  }

  std::string choice(const toml::table& table, std::string_view key,
                     const std::vector<std::string>& choices) {
    std::string word = text_of(table.get(key), fmt::format("`{}`", key));
    if (word.empty() || contains(choices, word)) return word;
    reject(*table.get(key), fmt::format("`{}` cannot be `{}`", key, word), "use " + join(choices, " or "));
    return {};
  }

  std::optional<Dialect> dialect(const toml::table& root) {
    const std::string name = text_of(root.get("dialect"), "`dialect`");
    if (name.empty()) return std::nullopt;
    try {
      return parse_dialect(name, "`dialect`");
    } catch (const Error& error) {
      errors_.push_back(error.diagnostics().front());
      errors_.back().location = place(text_, root.get("dialect")->source());
      return std::nullopt;
    }
  }

  void read_packages(const toml::node& node, Settings& settings) {
    if (!node.is_array()) {
      reject(node, "`packages` must be a list of folders", R"(write `packages = ["packages/logs"]`)");
      return;
    }
    for (const toml::node& item : *node.as_array()) {
      settings.packages.push_back({text_of(&item, "a package's folder"), place(text_, item.source())});
    }
  }

  void read_silenced(const toml::node& node, Settings& settings) {
    if (!node.is_array()) {
      reject(node, "`silence` must be a list of warnings' codes", R"(write `silence = ["odd-ordinal"]`)");
      return;
    }
    for (const toml::node& item : *node.as_array())
      settings.silenced.push_back(text_of(&item, "a warning's code"));
  }

  void read_paths(const toml::node& node, Settings& settings) {
    if (!node.is_table()) {
      reject(node, "`paths` must be a table", "write `[paths]`, and the paths on the lines below it");
      return;
    }
    const toml::table& paths = *node.as_table();
    check_keys(paths, {"models", "migrations", "snapshots", "database"});
    settings.models = text_of(paths.get("models"), "`models`");
    settings.migrations = text_of(paths.get("migrations"), "`migrations`");
    settings.snapshots = text_of(paths.get("snapshots"), "`snapshots`");
    settings.database = text_of(paths.get("database"), "`database`");
  }

  std::string_view text_;
  std::vector<Diagnostic> errors_;
};

}  // namespace

Settings parse_settings(std::string_view text) {
  try {
    return SettingsReader(text).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error({.code = "bad-toml",
                 .message = std::string(error.description()),
                 .hint = R"(a setting is written `key = "value"`, on a line of its own)",
                 .location = place(text, error.source())});
  }
}

}  // namespace varve
