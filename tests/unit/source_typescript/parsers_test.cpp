#include "source/typescript/parsers.hpp"

#include <gtest/gtest.h>

#include <string>

namespace varve::models {
namespace {

constexpr std::string_view kPlain = R"(import type { T } from "t"; import { a, b, } from './b'
/* é */ export const L: string[] = ['a\'', ...b, -1_0.5 * 2 + a[0] / 3] // b
export default f({ 'k': x => !x.y || null ? /[/]\./g : new D(), ...a, type: (p: any, q) => {
  const v = `a
    ${ (p as T).default }/* b */${1}`
  return v
    .w() === true && q;
}, get: () => ({}) } as const)
)";

/// False only if the plain parser accepts the text and reads it differently.
bool agree_on(std::string_view text) {
  std::pmr::monotonic_buffer_resource memory;
  const std::optional<Node> plain = parse_plain(text, memory);
  return !plain || same_tree(*plain, parse_fully(text, memory));
}

TEST(Parsers, AgreeOnPlainCode) {
  std::pmr::monotonic_buffer_resource memory;
  EXPECT_TRUE(parse_plain(kPlain, memory).has_value());
  EXPECT_TRUE(agree_on(kPlain));
  EXPECT_FALSE(same_tree(parse_fully("const a = 1", memory), parse_fully("const a = 2", memory)));
}

TEST(Parsers, AgreeAfterAnyOneSlip) {
  for (std::size_t at = 0; at < kPlain.size(); ++at) {
    for (const std::string_view put : {"", "\n", "/*\n*/", "/**/"}) {
      const std::string text = std::string(kPlain).replace(at, put.empty() ? 1 : 0, put);
      EXPECT_TRUE(agree_on(text)) << text;
    }
  }
}

}  // namespace
}  // namespace varve::models
