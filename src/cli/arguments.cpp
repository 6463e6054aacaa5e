#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "cli/parser.hpp"

namespace varve::cli {
namespace {

bool is_flag(std::string_view word) { return word.size() > 1 && word.front() == '-'; }

/// A misplaced word may be a URL with a password, or a mistyped flag that holds one.
std::string quoted_safely(std::string_view word) {
  if (is_flag(word)) word = word.substr(0, word.find('='));
  if (word.find('@') == std::string_view::npos && word.find("://") == std::string_view::npos) {
    return fmt::format("`{}`", word);
  }
  return "a URL";
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const std::optional<std::string> meant = closest(word, candidates);
  return meant ? fmt::format("did you mean `{}`?", *meant) : "";
}

bool takes_next_word(std::string_view word) {
  const std::span<const Flag> flags = global_flags();
  const Flag* flag = find_where(flags, [word](const Flag& each) {
    return word.starts_with("--") ? word.substr(2) == each.name : word.size() == 2 && word[1] == each.letter;
  });
  return flag != nullptr && !flag->value.empty();
}

/// Takes the command's name out of `words`: the first that is neither a flag nor a global flag's value.
const Command* take_command(std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size(); i += takes_next_word(words[i]) ? 2U : 1U) {
    if (is_flag(words[i])) continue;
    const Command& command = command_named(words[i]);
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(i));
    return &command;
  }
  return nullptr;
}

[[noreturn]] void refuse_unknown_flag(std::string_view word, const std::vector<Flag>& flags) {
  std::vector<std::string> names;
  for (const Flag& flag : offered(flags)) names.push_back(fmt::format("--{}", flag.name));
  throw UsageError(fmt::format("there is no flag {} here", quoted_safely(word)),
                   suggestion(word.substr(0, word.find('=')), names));
}

void take_operand(Arguments& arguments, const std::vector<std::string>& words,
                  const std::vector<Flag>& flags) {
  bool flags_ended = false;
  for (const std::string& word : words) {
    if (word == "--" && !std::exchange(flags_ended, true)) continue;
    if (is_flag(word) && !flags_ended) refuse_unknown_flag(word, flags);
    const bool wanted = arguments.command != nullptr && !arguments.command->operand.empty();
    if (!wanted || !arguments.operand.empty() || word.empty()) {
      throw UsageError(fmt::format("{} was not expected", quoted_safely(word)));
    }
    arguments.operand = word;
  }
}

void check_values(const Flag& flag, const std::vector<std::string>& values) {
  if (values.size() > 1 && !flag.repeats) {
    throw UsageError(fmt::format("--{} is given more than once", flag.name));
  }
  // With `--url "$UNSET"`, going on would migrate the default database.
  for (const std::string& value : values) {
    if (value.empty() || value.starts_with("--")) {
      throw UsageError(fmt::format("--{} needs a value: {}", flag.name, flag.value));
    }
  }
}

}  // namespace

UsageError::UsageError(std::string message, std::string hint)
    : Error(Diagnostic{
          .code = "usage",
          .message = std::move(message),
          .hint = hint.empty() ? "`varve help [COMMAND]` shows what is accepted" : std::move(hint)}) {}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  const std::vector<std::string>* given = find_in(flags, flag);
  return given != nullptr ? *given : std::vector<std::string>();
}

std::string Arguments::value(std::string_view flag) const {
  const std::vector<std::string> given = values(flag);
  return given.empty() ? "" : given.front();
}

void Arguments::allow_one_of(std::initializer_list<std::string_view> rivals) const {
  std::string_view first;
  for (const std::string_view flag : rivals) {
    if (!has(flag)) continue;
    if (!first.empty()) throw UsageError(fmt::format("--{} and --{} do not go together", first, flag));
    first = flag;
  }
}

void Arguments::allow_only_with(std::string_view flag, std::string_view needed) const {
  if (has(flag) && !has(needed)) throw UsageError(fmt::format("--{} applies only with --{}", flag, needed));
}

Arguments read_arguments(std::vector<std::string> words) {
  Arguments arguments;
  arguments.command = take_command(words);
  std::vector<Flag> flags(global_flags().begin(), global_flags().end());
  if (arguments.command != nullptr) {
    flags.insert(flags.end(), arguments.command->flags.begin(), arguments.command->flags.end());
  }
  if (!words.empty()) take_operand(arguments, parse_flags(flags, words, arguments), flags);
  for (const Flag& flag : flags) {
    check_values(flag, arguments.values(flag.name));
    if (flag.refused && arguments.has(flag.name)) {
      throw Error({.code = "unsupported-flag",
                   .message = fmt::format("--{} cannot apply: {}", flag.name, flag.help),
                   .hint = "nothing was done; run the command without it"});
    }
  }
  return arguments;
}

const Command& command_named(std::string_view name) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    append(known, names_of(command));
    if (contains(known, name)) return command;
  }
  throw UsageError(fmt::format("{} is not a command", quoted_safely(name)), suggestion(name, known));
}

std::vector<std::string> names_of(const Command& command) {
  std::vector<std::string> names{std::string(command.name)};
  for (const std::string_view alias : split(command.aliases, ' ')) {
    if (!alias.empty()) names.emplace_back(alias);
  }
  return names;
}

std::vector<Flag> offered(std::span<const Flag> flags) {
  std::vector<Flag> shown(flags.begin(), flags.end());
  std::erase_if(shown, [](const Flag& flag) { return flag.refused; });
  return shown;
}

}  // namespace varve::cli
