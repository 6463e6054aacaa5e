#include "base/text.hpp"

#include <gtest/gtest.h>

#include "base/diagnostic.hpp"
#include "base/encoding.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"

namespace varve {
namespace {

using namespace std::string_literals;

TEST(TextDecoder, GivesOneTextHoweverItWasSavedOrCut) {
  const std::string meant = "é\n😀\rx";
  for (const std::string& saved :
       {meant, "\xEF\xBB\xBFé\r\n😀\rx"s, "\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\0\xDE\r\0x\0"s,
        "\xFE\xFF\0\xE9\0\n\xD8\x3D\xDE\0\0\r\0x"s}) {
    EXPECT_EQ(decode_text(saved), meant);
    std::string text;
    TextDecoder decoder;
    for (const char byte : saved) decoder.feed({&byte, 1}, text);
    decoder.finish(text);
    EXPECT_EQ(text, meant);
  }
  EXPECT_EQ(to_utf16(meant), u"é\n😀\rx");
}

TEST(Diagnostic, UnderlinesByCharactersNotBytes) {
  const std::string text = "first\né: pick(),\n";
  const Diagnostic diagnostic{
      .code = "not-static", .message = "no", .hint = "yes", .location = locate("A.ts", text, 10, 16)};
  EXPECT_EQ(to_string(diagnostic),
            "A.ts:2:4: error[not-static]: no\n  2 | é: pick(),\n    |    ^^^^^^\n  hint: yes");
}

TEST(Closest, SuggestsOnlyNearWords) {
  EXPECT_EQ(closest("nmae", {"id", "name"}), "name");
  EXPECT_EQ(closest("colour", {"id", "name"}), std::nullopt);
}

TEST(JsonWriter, PrintsNumbersAsJavaScriptDoes) {
  EXPECT_EQ(javascript_number(100), "100");
  EXPECT_EQ(javascript_number(-12.5), "-12.5");
  EXPECT_EQ(javascript_number(0.000001), "0.000001");
  EXPECT_EQ(javascript_number(1.5e-7), "1.5e-7");
  EXPECT_EQ(javascript_number(1e21), "1e+21");
}

TEST(JsonWriter, SortsTheKeysOfEachObjectWhenCanonical) {
  JsonWriter json(JsonWriter::Layout::canonical);
  json.begin_object().key("names").begin_array();
  json.begin_object().key("z").string("{,\"").key("y").begin_object().end().end().integer(2).integer(1).end();
  json.key("name").begin_object().key("a").raw("null").key("b").raw("null").end().key("id").integer(7).end();
  EXPECT_EQ(json.take(), R"({"id":7,"name":{"a":null,"b":null},"names":[{"y":{},"z":"{,\""},2,1]})");
}

TEST(Json, ReadsWhatTheWriterWrote) {
  JsonWriter writer;
  const std::string text =
      writer.begin_object().key("a").strings({"\"\n\x01"}).key("b").strings({}).end().take();
  EXPECT_EQ(text, "{\n  \"a\": [\n    \"\\\"\\n\\u0001\"\n  ],\n  \"b\": []\n}");
  const JsonDocument document(text, "x.json");
  EXPECT_EQ(document.root()["a"].strings().at(0), "\"\n\x01");
  EXPECT_THROW(static_cast<void>(document.root()["b"].string()), Error);
}

}  // namespace
}  // namespace varve
