#include "project/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "stacks/cipher.hpp"

namespace varve {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 20U;
constexpr int kLongestChain = 64;

// A Python virtual environment is often a folder named `.env`.
std::vector<Assignment> read_env_file(const std::string& path, EnvRules rules) {
  if (is_folder(path)) return {};
  const std::string text = read_text(path, kLargestFile).value_or("");
  if (text.find('\0') != std::string::npos) {
    throw Error({.code = "bad-env",
                 .message = "the file holds NUL bytes, so it is not UTF-8, nor UTF-16 with a byte order mark",
                 .hint = "save it as UTF-8",
                 .location = Location{.file = path}});
  }
  return parse_env_file(text, rules);
}

std::string full_name(const std::string& name) {
  if (name == "prod") return "production";
  if (name == "stage") return "staging";
  return name == "dev" ? "development" : name;
}

}  // namespace

Environment::Environment(std::string root, std::optional<Variables> process, EnvRules rules)
    : root_(std::move(root)), process_(std::move(process)), rules_(rules) {
  if (rules == EnvRules::bun) {
    load_as_bun_does();
  } else {
    load_by_own_rules();
  }
}

void Environment::load_by_own_rules() {
  load(".env");
  load(".env.local");
  name_ = chosen_name().value_or("development");
  if (name_ == "local") return;
  load(".env." + name_);
  load(".env." + name_ + ".local");
}

// Bun knows three environments, and takes its own from the process alone. Where that is the default one,
// the files that Stacks adds for another name go just above Bun's.
void Environment::load_as_bun_does() {
  std::string mode = from_process("BUN_ENV").value_or(from_process("NODE_ENV").value_or(""));
  if (mode != "production" && mode != "test") mode = "development";
  const auto load_for = [&](const std::vector<std::string>& names) {
    files_.clear();
    entries_.clear();
    entries_by_name_.clear();
    load(".env");
    for (const std::string& name : names) load(".env." + name);
    if (mode != "test") load(".env.local");
    for (const std::string& name : names) load(".env." + name + ".local");
  };
  load_for({mode});
  name_ = chosen_name().value_or(mode);
  if (mode == "development" && name_ != mode && name_ != "local") load_for({mode, name_});
}

void Environment::load(const std::string& file) {
  for (Assignment& assignment : read_env_file(join_path(root_, file), rules_)) {
    entries_by_name_[assignment.name].push_back(entries_.size());
    entries_.push_back({.assignment = std::move(assignment), .file = files_.size()});
  }
  files_.push_back(file);
}

std::optional<std::string> Environment::chosen_name() const {
  for (const char* variable : {"NODE_ENV", "DOTENV_ENV", "APP_ENV"}) {
    if (const auto value = get(variable)) return full_name(lower(trim(*value)));
  }
  return std::nullopt;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  std::optional<std::string> value = lookup(name, entries_.size(), 0);
  return value && !value->empty() ? value : std::nullopt;
}

std::optional<std::string> Environment::get_address(std::string_view name) const {
  std::optional<std::string> value = get(name);
  if (value || strength(name) == 0) return value;
  throw Error({.code = "bad-env",
               .message = fmt::format("{} expands to nothing", name),
               .hint = "set the variable that it refers to, or set this one in the environment, which is "
                       "taken as it stands",
               .location = location(name)});
}

std::optional<std::string> Environment::from_process(std::string_view name) const {
  const char* value = process_value(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<bool> Environment::flag(std::string_view name) const {
  const std::optional<std::string> value = get(name);
  if (!value) return std::nullopt;
  const std::string word = lower(trim(*value));
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  reject(name, "true or false");
}

std::size_t Environment::strength(std::string_view name) const {
  if (const char* value = process_value(name)) return *value == '\0' ? 0 : files_.size() + 1;
  const std::optional<std::size_t> index = last_entry(name, entries_.size());
  if (!index) return 0;
  const Entry& entry = entries_[*index];
  return entry.assignment.value.empty() && entry.assignment.problem.empty() ? 0 : entry.file + 1;
}

// Without the text of the line, which may hold a password.
std::optional<Location> Environment::location(std::string_view name) const {
  const std::optional<std::size_t> index = last_entry(name, entries_.size());
  if (process_value(name) != nullptr || !index) return std::nullopt;
  return Location{.file = files_[entries_[*index].file], .line = entries_[*index].assignment.line};
}

void Environment::reject(std::string_view name, std::string_view expected) const {
  throw Error({.code = "bad-setting",
               .message = fmt::format("{} cannot be `{}`", name, get(name).value_or("")),
               .hint = fmt::format("use {}", expected),
               .location = location(name)});
}

const char* Environment::process_value(std::string_view name) const {
  if (!process_) return std::getenv(std::string(name).c_str());
  const std::string* value = find_in(*process_, name);
  return value == nullptr ? nullptr : value->c_str();
}

std::optional<std::size_t> Environment::last_entry(std::string_view name, std::size_t before) const {
  const std::vector<std::size_t>* indexes = find_in(entries_by_name_, name);
  if (indexes == nullptr || indexes->front() >= before) return std::nullopt;
  return *std::prev(std::ranges::lower_bound(*indexes, before));
}

std::optional<std::string> Environment::lookup(std::string_view name, std::size_t before, int depth) const {
  if (const char* value = process_value(name)) return decrypted(name, value);
  const std::optional<std::size_t> index = last_entry(name, before);
  if (!index) return std::nullopt;
  return resolve(*index, depth);
}

// By Bun's rules a reference gets the final value, and by varve's the one from the lines before it.
std::string Environment::resolve(std::size_t index, int depth) const {
  const Entry& entry = entries_[index];
  if (entry.resolved) return *entry.resolved;
  const Assignment& assignment = entry.assignment;
  Expansion value{.problem = depth > kLongestChain
                                 ? "its references go round in a circle, or more than 64 deep"
                                 : assignment.problem};
  if (value.problem.empty()) {
    const std::size_t before = rules_ == EnvRules::bun ? entries_.size() : index;
    value = expand_variables(
        assignment.value, [&](std::string_view other) { return lookup(other, before, depth + 1); }, rules_);
  }
  if (!value.problem.empty()) {
    throw Error({.code = "bad-env",
                 .message = fmt::format("{} cannot be read: {}", assignment.name, value.problem),
                 .hint = "mend the line, or set the variable in the environment, which is taken as it stands",
                 .location = Location{.file = files_[entry.file], .line = assignment.line}});
  }
  return entry.resolved.emplace(decrypted(assignment.name, std::move(value.text)));
}

std::string Environment::decrypted(std::string_view name, std::string value) const {
  if (!stacks::is_encrypted(value)) return value;
  const std::vector<std::string> keys = private_keys();
  for (const std::string& key : keys) {
    if (std::optional<std::string> plain = stacks::decrypt(value, key)) return *plain;
  }
  throw Error({.code = "cannot-decrypt",
               .message = fmt::format("{} is encrypted, and {}", name,
                                      keys.empty() ? "there is no private key"
                                                   : "the private key does not fit it, or it is damaged"),
               .hint = fmt::format("set DOTENV_PRIVATE_KEY{}{} in the environment or in .env.keys",
                                   name_.empty() ? "" : "_", upper(name_)),
               .location = location(name)});
}

// The ciphers are authenticated, so trying a wrong key does no harm.
std::vector<std::string> Environment::private_keys() const {
  const std::vector<Assignment> stored = read_env_file(join_path(root_, ".env.keys"), EnvRules::varve);
  std::vector<std::string> keys;
  for (const std::string& name : {"DOTENV_PRIVATE_KEY_" + upper(name_), std::string("DOTENV_PRIVATE_KEY")}) {
    if (std::optional<std::string> key = from_process(name)) keys.push_back(std::move(*key));
    for (const Assignment& assignment : stored) {
      if (assignment.name == name) keys.push_back(assignment.value);
    }
  }
  return keys;
}

}  // namespace varve
