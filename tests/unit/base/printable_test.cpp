#include "base/printable.hpp"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace varve {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Printable, EscapesOnlyWhatCouldBeObeyed) {
  const Cases cases{
      {"größe\t😀\nx::text # [1]", "größe\t😀\nx::text # [1]"},
      {"a\n ::stop::b", "a\n \\x3a:stop::b"},
      {"\u00A0::x::", "\u00A0\\x3a:x::"},
      {"a\r::x::", "a\\x0d\\x3a:x::"},
      {"a ###[error]", "a #\\x23#[error]"},
      {"\x1b[2J\x7f\u009B\u2028", R"(\x1b[2J\x7f\xc2\x9b\xe2\x80\xa8)"},
      {"caf\xe9 \xed\xa0\x80 \xc0\x8a \xff\xe2\x82", R"(caf\xe9 \xed\xa0\x80 \xc0\x8a \xff\xe2\x82)"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(printable(text), expected);
}

TEST(Printable, KeepsJsonValid) {
  EXPECT_EQ(printable_json("[\n  \"caf\xe9\",\"é##[x]\u009B\"]"),
            "[\n  \"caf\uFFFD\",\"é\\u0023#[x]\\u009b\"]");
}

}  // namespace
}  // namespace varve
