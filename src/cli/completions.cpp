#include "cli/completions.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/arguments.hpp"

namespace varve::cli {
namespace {

constexpr std::string_view kBash = R"bash(_varve() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command= words= i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${{COMP_WORDS[i]}} in
      {valued}) ((++i)) ;;
      -*) ;;
      *) [[ -n $command ]] || command=${{COMP_WORDS[i]}} ;;
    esac
    # Bash breaks an alias at its colon.
    [[ ${{COMP_WORDS[i - 1]}} == : && $command == "${{COMP_WORDS[i - 2]}}" ]] && command+=:${{COMP_WORDS[i]}}
  done
  case $command in
    '') words='{commands}' ;;
{cases}  esac
  [[ $current == -* ]] && words+=' {globals}'
  case $previous in
{values}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _varve varve
)bash";

constexpr std::string_view kZsh = R"zsh(#compdef varve
_varve() {{
  local context state state_descr line
  local -A opt_args
  local -a globals=({globals}) subcommands=({commands})
  _arguments -C $globals '1: :->command' '*:: :->flags'
  case $state:$line[1] in
    command:*) _describe command subcommands ;;
{cases}  esac
}}
if [[ $funcstack[1] == _varve ]]; then _varve "$@"; else compdef _varve varve; fi
)zsh";

std::string single_quoted(std::string_view text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

std::string command_names() {
  return join(commands(), " ", [](const Command& command) { return command.name; });
}

std::string operands_of(const Command& command) {
  return command.name == "help" ? command_names() : std::string(command.choices);
}

std::string long_names(std::span<const Flag> flags) {
  return join(visible_flags(flags), " ", [](const Flag& flag) { return fmt::format("--{}", flag.name); });
}

std::string bash_pattern(const Flag& flag) {
  return fmt::format("--{}{}", flag.name, flag.letter != '\0' ? fmt::format("|-{}", flag.letter) : "");
}

std::string bash() {
  std::string cases;
  std::vector<Flag> valued = visible_flags(global_flags());
  for (const Command& command : commands()) {
    cases += fmt::format("    {}) words='{} {}' ;;\n", join(names_of(command), "|"), operands_of(command),
                         long_names(command.flags));
    valued.insert(valued.end(), command.flags.begin(), command.flags.end());
  }
  std::erase_if(valued, [](const Flag& flag) { return flag.value.empty(); });
  const std::string values = join(valued, "", [](const Flag& flag) {
    return fmt::format("    {}) words='{}' ;;\n", bash_pattern(flag), flag.choices);
  });
  return fmt::format(kBash, fmt::arg("valued", join(valued, "|", bash_pattern)),
                     fmt::arg("commands", command_names()), fmt::arg("cases", cases),
                     fmt::arg("globals", long_names(global_flags())), fmt::arg("values", values));
}

std::string zsh_flags(std::span<const Flag> flags) {
  return join(visible_flags(flags), " ", [](const Flag& flag) {
    std::string rest = fmt::format("[{}]", replace_all(replace_all(flag.help, "[", "\\["), "]", "\\]"));
    if (!flag.choices.empty()) {
      rest += fmt::format(":{}:({})", flag.name, flag.choices);
    } else if (!flag.value.empty()) {
      rest += fmt::format(":{}:{}", flag.name, flag.value == "DIR" || flag.value == "FILE" ? "_files" : " ");
    }
    const std::string full = single_quoted(fmt::format("{}--{}{}", flag.repeats ? "*" : "", flag.name, rest));
    return flag.letter == '\0' ? full : full + " " + single_quoted(fmt::format("-{}{}", flag.letter, rest));
  });
}

std::string zsh() {
  const std::string described = join(commands(), " ", [](const Command& command) {
    return single_quoted(fmt::format("{}:{}", command.name, command.summary));
  });
  const std::string cases = join(commands(), "", [](const Command& command) {
    std::string operand = command.operand.empty() ? "" : fmt::format(" '1: :({})'", operands_of(command));
    if (command.takes_files()) operand = " '*: :_files'";
    return fmt::format("    flags:({})) _arguments $globals {}{} ;;\n", join(names_of(command), "|"),
                       zsh_flags(command.flags), operand);
  });
  return fmt::format(kZsh, fmt::arg("globals", zsh_flags(global_flags())), fmt::arg("commands", described),
                     fmt::arg("cases", cases));
}

std::string fish_flags(std::string_view condition, std::span<const Flag> flags) {
  return join(visible_flags(flags), "", [condition](const Flag& flag) {
    std::string line = fmt::format("complete -c varve{} -l {}", condition, flag.name);
    if (flag.letter != '\0') line += fmt::format(" -s {}", flag.letter);
    if (!flag.value.empty()) line += flag.choices.empty() ? " -rF" : fmt::format(" -xa '{}'", flag.choices);
    return fmt::format("{} -d {}\n", line, single_quoted(flag.help));
  });
}

std::string fish() {
  const std::string every_name =
      join(commands(), " ", [](const Command& each) { return join(names_of(each), " "); });
  std::string text = fmt::format(
      "function __varve_needs_command\n  not __fish_seen_subcommand_from {}\nend\ncomplete -c varve -f\n{}",
      every_name, fish_flags("", global_flags()));
  for (const Command& command : commands()) {
    const std::string condition =
        fmt::format(" -n '__fish_seen_subcommand_from {}'", join(names_of(command), " "));
    text += fmt::format("complete -c varve -n __varve_needs_command -a {} -d {}\n", command.name,
                        single_quoted(command.summary));
    if (command.takes_files()) {
      text += fmt::format("complete -c varve{} -F\n", condition);
    } else if (!command.operand.empty()) {
      text += fmt::format("complete -c varve{} -a '{}'\n", condition, operands_of(command));
    }
    text += fish_flags(condition, command.flags);
  }
  return text;
}

}  // namespace

std::string completions(std::string_view shell) {
  if (shell == "bash") return bash();
  if (shell == "zsh") return zsh();
  if (shell == "fish") return fish();
  throw UsageError("`completions` takes the name of a shell: bash, zsh or fish");
}

}  // namespace varve::cli
