#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve::cli {
namespace {

bool is_flag(std::string_view word) { return word.size() > 1 && word.front() == '-'; }

/// The word in quotes, for a message. A URL, or the value after `=`, is left out: it may hold a password.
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

const Flag* flag_with_letter(std::span<const Flag> flags, char letter) {
  return find_where(flags, [letter](const Flag& flag) { return flag.letter == letter; });
}

bool takes_next_word(std::string_view word) {
  const std::span<const Flag> flags = global_flags();
  const Flag* flag = nullptr;
  if (word.starts_with("--")) {
    flag = find_named(flags, word.substr(2));
  } else if (word.size() == 2) {
    flag = flag_with_letter(flags, word[1]);
  }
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

/// Reads the words of a command line, other than the command's name, into `Arguments`.
class ArgumentReader {
 public:
  ArgumentReader(const Command* command, std::span<const std::string> words)
      : arguments_{.command = command}, flags_(global_flags().begin(), global_flags().end()), rest_(words) {
    if (command != nullptr) flags_.insert(flags_.end(), command->flags.begin(), command->flags.end());
  }

  Arguments read() {
    bool flags_ended = false;
    while (!rest_.empty()) {
      const std::string_view word = next_word();
      if (flags_ended || !is_flag(word)) {
        add_operand(word);
      } else if (word == "--") {
        flags_ended = true;
      } else if (word.starts_with("--")) {
        read_long_flag(word);
      } else {
        read_letters(word.substr(1));
      }
    }
    return std::move(arguments_);
  }

 private:
  /// Empty after the last word.
  std::string_view next_word() {
    if (rest_.empty()) return {};
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  /// `--name`, `--name VALUE` or `--name=VALUE`.
  void read_long_flag(std::string_view word) {
    const std::size_t equals = word.find('=');
    const Flag* flag = find_named(flags_, word.substr(0, equals).substr(2));
    if (flag == nullptr) refuse_unknown_flag(word);
    if (equals == std::string_view::npos) {
      add_flag(*flag, std::nullopt);
      return;
    }
    const std::string_view value = word.substr(equals + 1);
    if (flag->value.empty() && !value.empty() && value != "true") {
      throw UsageError(fmt::format("--{} takes no value", flag->name));
    }
    add_flag(*flag, value);
  }

  /// Switches can be run together, as in `-qf`. What follows a letter that takes a value is that value.
  void read_letters(std::string_view letters) {
    for (; !letters.empty(); letters.remove_prefix(1)) {
      const Flag* flag = flag_with_letter(flags_, letters.front());
      if (flag == nullptr) refuse_unknown_flag(fmt::format("-{}", letters));
      if (!flag->value.empty() && letters.size() > 1) {
        add_flag(*flag, letters.substr(1));
        return;
      }
      add_flag(*flag, std::nullopt);
    }
  }

  /// A flag that needs a value and has none `attached` takes the next word.
  void add_flag(const Flag& flag, std::optional<std::string_view> attached) {
    std::vector<std::string>& values = arguments_.flags[flag.name];
    if (flag.value.empty()) return;
    if (!values.empty() && !flag.repeats) {
      throw UsageError(fmt::format("--{} is given more than once", flag.name));
    }
    const std::string_view value = attached ? *attached : next_word();
    // With `--url "$UNSET"`, going on would migrate the default database.
    if (value.empty() || value.starts_with("--")) {
      throw UsageError(fmt::format("--{} needs a value: {}", flag.name, flag.value));
    }
    values.emplace_back(value);
  }

  void add_operand(std::string_view word) {
    const bool wanted = arguments_.command != nullptr && !arguments_.command->operand.empty();
    const bool repeats = wanted && arguments_.command->takes_files();
    if (!wanted || (!arguments_.operands.empty() && !repeats) || word.empty()) {
      throw UsageError(fmt::format("{} was not expected", quoted_safely(word)));
    }
    arguments_.operands.emplace_back(word);
  }

  [[noreturn]] void refuse_unknown_flag(std::string_view word) const {
    std::vector<std::string> names;
    for (const Flag& flag : visible_flags(flags_)) names.push_back(fmt::format("--{}", flag.name));
    throw UsageError(fmt::format("there is no flag {} here", quoted_safely(word)),
                     suggestion(word.substr(0, word.find('=')), names));
  }

  Arguments arguments_;
  std::vector<Flag> flags_;
  std::span<const std::string> rest_;
};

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

void Arguments::allow_one_of(std::initializer_list<std::string_view> alternatives) const {
  std::string_view first;
  for (const std::string_view flag : alternatives) {
    if (!has(flag)) continue;
    if (!first.empty()) throw UsageError(fmt::format("--{} and --{} do not go together", first, flag));
    first = flag;
  }
}

Arguments read_arguments(std::vector<std::string> words) {
  const Command* command = take_command(words);
  Arguments arguments = ArgumentReader(command, words).read();
  if (command == nullptr) return arguments;
  for (const Flag& flag : command->flags) {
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
  if (name == "seed" || name == "db:seed")
    throw UsageError("varve does not seed, since it runs no project code",
                     "run `buddy seed`, or put the rows in a migration (`varve new`)");
  throw UsageError(fmt::format("{} is not a command", quoted_safely(name)), suggestion(name, known));
}

std::vector<std::string> names_of(const Command& command) {
  std::vector<std::string> names{std::string(command.name)};
  for (const std::string_view alias : split(command.aliases, ' ')) {
    if (!alias.empty()) names.emplace_back(alias);
  }
  return names;
}

std::vector<Flag> visible_flags(std::span<const Flag> flags) {
  std::vector<Flag> shown(flags.begin(), flags.end());
  std::erase_if(shown, [](const Flag& flag) { return flag.refused; });
  return shown;
}

}  // namespace varve::cli
