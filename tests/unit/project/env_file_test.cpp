#include "project/env_file.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace varve {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string summary(std::string_view text, EnvRules rules = EnvRules::varve) {
  std::string all;
  for (const Assignment& each : parse_env_file(text, rules)) {
    all +=
        std::to_string(each.line) + ":" + each.name + (each.problem.empty() ? "<" + each.value + ">" : "!");
  }
  return all;
}

Expansion expand(std::string_view value, EnvRules rules = EnvRules::varve) {
  const auto lookup = [](std::string_view name) -> std::optional<std::string> {
    if (name == "SET") return "v";
    if (name == "EMPTY") return "";
    if (name == "HUGE") return std::string(600'000, 'x');
    return std::nullopt;
  };
  return expand_variables(value, lookup, rules);
}

TEST(EnvFile, ReadsLinesAsPeopleWriteThem) {
  const Cases cases{
      {"A=1\n\n# B=2\n  C = 3 ", "1:A<1>4:C<3>"},
      {"export A=1\nexport\tB=2\nexport C\nexport=4", "1:A<1>2:B<2>4:export<4>"},
      {"A=x # note\nB=x#y\nC= # note\nD=#x", "1:A<x>2:B<x#y>3:C<>4:D<#x>"},
      {"A=\"x # y\" # say \"z\"\nB='x'\nC=`x`", "1:A<x # y>2:B<x>3:C<x>"},
      {R"(A="pa"ss=word")", R"(1:A<pa"ss=word>)"},
      {"A='x\\ny'\nB=x\\ny", "1:A<x\ny>2:B<x\\ny>"},
      {"A=\"x\nB=inside\"\nC=3", "1:A<x\nB=inside>3:C<3>"},
      {"A=\"open\nB=\"2\"", "1:A!2:B<2>"},
      {"A: 1\n=2\nB=3", "1:A!3:B<3>"},
      {"A=1\rB=2", "1:A<1>2:B<2>"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(summary(text), expected) << text;
}

TEST(EnvFile, ExpandsVariables) {
  const Cases cases{
      {"a${SET}b${NONE}c", "avbc"},         {"${EMPTY:-x}${EMPTY-y}${NONE-z}", "xz"},
      {"${SET:-x}${SET:+y}", "vy"},         {"${EMPTY:+x}${EMPTY+y}${NONE+z}", "y"},
      {"${NONE:-${EMPTY:-${SET}}}!", "v!"}, {"$SET costs $5 $(", "$SET costs $5 $("},
      {"${SET:-$(unneeded)}", "v"},
  };
  for (const auto& [value, expected] : cases) EXPECT_EQ(expand(value).text, expected) << value;
}

TEST(EnvFile, ReadsLinesAsBunDoes) {
  const Cases cases{
      {"A=x#y\nB=\"x#y\"#z\nC=#x", "1:A<x>2:B<x#y>3:C<>"},
      {R"(A="x\ny\r\t\\n\"")", "1:A<x\ny\r\\t\\\\n\\\">"},
      {R"(A='x\ny\'')", R"(1:A<x\ny\'>)"},
      {"A: 1\nA-B=2", "1:A<1>2:A-B<2>"},
      {R"(A="pa"ss")", "1:A!"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(summary(text, EnvRules::bun), expected) << text;
}

TEST(EnvFile, ExpandsAsBunDoes) {
  const Cases cases{
      {"$SET.db-$NONE-$SET_2", "v.db--"}, {R"(a\$SET \${SET} \\$SET \x)", R"(a$SET ${SET} \$SET \x)"},
      {"$$SET $ $-$", "$v $ $-$"},        {R"(${NONE:-$SET\$})", "v$"},
      {R"(\$(text))", "$(text)"},
  };
  for (const auto& [value, expected] : cases) EXPECT_EQ(expand(value, EnvRules::bun).text, expected) << value;
}

TEST(EnvFile, RefusesWhatItCannotExpand) {
  std::string nested;
  for (int depth = 0; depth < 20; ++depth) nested = "${NONE:-" + nested + "}";
  const Cases cases{{"$(whoami)", "runs none"},
                    {"${SET", "never closed"},
                    {"${SET:?x}", "other than a name"},
                    {"${HUGE}${HUGE}", "1 MiB"},
                    {nested, "16 deep"}};
  for (const auto& [value, problem] : cases) {
    EXPECT_NE(expand(value).problem.find(problem), std::string::npos) << value;
  }
}

}  // namespace
}  // namespace varve
