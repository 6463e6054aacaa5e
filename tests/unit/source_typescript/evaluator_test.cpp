#include <gtest/gtest.h>

#include "fixture.hpp"
#include "source/typescript/settings.hpp"

namespace varve {
namespace {

struct Case {
  std::string prelude;
  std::string expression;
  std::string expected;  ///< The default's text, or the error's code.
};

std::string evaluate(const Case& given) {
  const Files files{
      {"app/Models/Boat.ts",
       given.prelude + "\n" + model("Boat", "attributes: { a: { default: " + given.expression + " } }")},
      {"app/limits.ts",
       "import { db } from 'pkg'\nawait db.connect()\nexport const MAX: number = 50\n"
       "const hidden = 7\nexport { hidden as shown }\nexport default 'plain'\nexport let late = 1"},
      {"app/lib/index.ts",
       "export * from '../limits'\nexport { MAX as TOP } from '../limits.js'\n"
       "export * as all from '../limits'\nexport * from '.'"},
      {"app/odd.ts", "export type * from './limits'\nexport const FINE = 3\nexport const BAD = [1 2]\n"},
      {"app/ping.ts", "import { PONG } from './pong'\nexport const PING = PONG"},
      {"app/pong.ts", "import { PING } from './ping'\nexport const PONG = PING"},
      {"app/data.json", R"({ "size": 9 })"},
      {"resources/size.ts", "export const SIZE = 4"},
  };
  try {
    return plan_of(files).plan.tables.at(0).columns.at(1).default_value.value_or(Literal{}).value;
  } catch (const Error& error) {
    return error.diagnostics().front().code;
  }
}

void expect_all(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    EXPECT_EQ(evaluate(each), each.expected) << each.prelude.substr(0, 200) << "\n"
                                             << each.expression.substr(0, 200);
  }
}

std::string repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Evaluator, ReadsLiterals) {
  expect_all({
      {"", R"('it\'s "\x41\u00e9\u{1F600}\ud83d\ude00\q"')", "it's \"Aé😀😀q\""},
      {"", "'a\\\nb\\tc'", "ab\tc"},
      {"", "`a${1 + 1}\\`${'c'}é`", "a2`cé"},
      {"", "20_000", "20000"},
      {"", "0xff + 0b11 + 0o7 + .5", "265.5"},
      {"", "1e21", "1e+21"},
      {"", "-12345678901234567890n", "-12345678901234567890"},
      {"", "new Date('2030-01-31')", "2030-01-31T00:00:00.000Z"},
      {"", "(<number>(2 as const)! satisfies number)", "2"},
      {"", R"('\ud83d')", "bad-text"},
      {"", "'caf\xe9 au lait'", "bad-text"},
      {"", R"('a\0')", "bad-text"},
      {"", "1 / 0", "wrong-value"},
  });
}

TEST(Evaluator, FollowsConstants) {
  expect_all({
      {"const A = 2 ** 3 % 5, B = -A", "B * (1 << 2)", "-12"},
      {"const o = { a: 1, 'b-c': [5, 6] }", "o['b-c'][1] + o['b-c'].length", "8"},
      {"const k = 'x', v = 3, o = { [k]: 1, v, ...{ x: 2 }, ...(false && { v: 0 }) }", "`${o.x}${o.v}`",
       "23"},
      {"const o = { b: 1, 10: 1, a: 1, 2: 1, b: 2 }, [p, q, r, s] = Object.keys(o)", "p + q + r + s",
       "210ba"},
      {"const { a: { b = 4 }, ...rest } = { a: {}, c: 5 }", "b + Object.values(rest)[0]", "9"},
      {"enum Role { Admin = 'admin' }\nenum N { A = 4, B }", "Role.Admin + N.B + N[4]", "admin5A"},
      {"const o: any = {}", "o.a?.b.c ?? (o.a === undefined ? 'none' : 'some')", "none"},
      {"const o = { used: 1, unused: launch() }", "o.used", "1"},
      {"const o = Object.freeze({ a: '7' })", "Number(o.a) + 1", "8"},
  });
}

TEST(Evaluator, FollowsImports) {
  expect_all({
      {"import { MAX as M, shown } from '../limits'", "M + shown", "57"},
      {"import d, * as all from '../limits.ts'", "d + all.MAX", "plain50"},
      {"import { MAX, TOP, all } from '../lib'", "MAX + TOP + all.shown", "107"},
      {"import { MAX } from '~/app/limits'\nimport { SIZE } from '@/size'", "MAX + SIZE", "54"},
      {"import data, { size } from '../data.json'", "data.size + size", "18"},
      {"import { unused } from '../nowhere'", "1", "1"},
      {"import { FINE } from '../odd'", "FINE", "3"},
      {"import { BAD } from '../odd'", "BAD[0]", "model-syntax"},
      {"import { X } from '../nowhere'", "X", "unknown-import"},
      {"import { X } from '../lib'", "X", "unknown-import"},
      {"import { PING } from '../ping'", "PING", "cyclic-value"},
  });
}

TEST(Evaluator, CallsPureHelpers) {
  expect_all({
      {"const twice = n => n * 2", "twice(twice(3))", "12"},
      {"function add(a: number, b = a + 1, ...more: number[]) { return a + b + more.length }",
       "add(1) + add(...[1, 1, 0])", "6"},
      {"const pick = <T,>({ size = 2 }: T = {}) => (n: number) => size * n",
       "pick()(2) + pick({ size: 5 })(1)", "9"},
      {"const tools = { half(n) { return n / 2 } }", "tools.half(9)", "4.5"},
      {"const down = n => n <= 0 ? 'done' : down(n - 1)", "down(20)", "done"},
      {"function f() { const a = 1; return a }", "f()", "not-static"},
      {"const f = async () => 1", "f()", "not-static"},
  });
}

TEST(Evaluator, RefusesWhatOnlyRunningCouldTell) {
  expect_all({
      {"", "Math.random()", "not-static"},
      {"", "new Date()", "not-static"},
      {"", "new Date('2030-01-31T10:00:00')", "not-static"},
      {"", "Date.now()", "not-static"},
      {"", "process.env.REGION ?? 'eu'", "not-static"},
      {"", "['a'].map(x => x)[0]", "not-static"},
      {"", "[1, , 2][1]", "not-static"},
      {"let a = 1", "a", "not-static"},
      {"import { late } from '../limits'", "late", "not-static"},
      {"import { X } from 'pkg'", "X", "not-static"},
      {"const o = { get a() { return 1 } }", "o.a", "not-static"},
  });
}

TEST(Evaluator, RefusesConstantsThatLoadingModifies) {
  const std::string list = "const L = [{ n: 1 }]\n";
  expect_all({
      {list + "L.push({ n: 2 })", "L.length", "modified-constant"},
      {list + "const sorted = L.sort()", "L.length", "modified-constant"},
      {list + "if (x) L[0].n++", "L[0].n", "modified-constant"},
      {list + "delete L[0].n", "L[0].n", "modified-constant"},
      {list + "Object.assign(L[0], { n: 2 })", "L[0].n", "modified-constant"},
      {list + "const M = L; M.pop()", "L.length", "modified-constant"},
      {list + "for (const each of L) each.n = 2", "L[0].n", "modified-constant"},
      {list + "L.forEach(each => { each.n = 2 })", "L[0].n", "modified-constant"},
      {list + "function grow() { L.push(2) }\ngrow()", "L.length", "modified-constant"},
      {list + "extend(L)", "L.length", "modified-constant"},
      {list + "console.log(L); Object.freeze(L); const S = [...L].sort()", "L.length", "1"},
      {list + "const seen = {}\nfor (const each of L) seen[each.n] = true", "L.length", "1"},
      {list + "export function later() { L.push(2) }", "L.length", "1"},
  });
}

TEST(Evaluator, StopsAtItsLimits) {
  std::string doubling = "const s0 = 'ab', a0 = [1]\n";
  for (int i = 1; i <= 60; ++i) {
    doubling += replace_all(replace_all("const sN = sP + sP, aN = [...aP, ...aP]\n", "N", std::to_string(i)),
                            "P", std::to_string(i - 1));
  }
  expect_all({
      {"", repeat("[", 150) + "1" + repeat("]", 150) + ".length", "1"},
      {"", repeat("[", 20000) + repeat("]", 20000), "model-too-deep"},
      {"", repeat("(", 201) + "1" + repeat(")", 201), "model-too-deep"},
      {"", repeat("[", 70000), "model-syntax"},
      {"let a\n" + repeat("// c\n", 70000), "1", "1"},
      {std::string("// \0", 4), "1", "model-syntax"},
      {"const f = n => f(n)", "f(1)", "model-too-deep"},
      {"const f = n => n < 1 ? 1 : f(n - 1) + f(n - 1)", "f(40)", "model-too-complex"},
      {doubling, "s60", "model-too-complex"},
      {doubling, "a60.length", "model-too-complex"},
  });
}

TEST(Settings, AreExpressionsOverTheEnvironment) {
  const Files files{{"config/database.ts", R"(import { env } from '@stacksjs/env'
    export default {
      connection: connect(env.SECRET),
      safety: {
        confirm: env.CONFIRM ?? true,
        raw: Boolean(process.env.CONFIRM),
        fresh: env.UNSET ?? (Bun.env.APP_ENV?.toLowerCase() === 'production' || env.UNSET ? 'disabled' : 'allow'),
      },
      env: ['local', 'staging'],
    } satisfies Config)"}};
  const Files variables{{"CONFIRM", "False"}, {"APP_ENV", "Production"}};
  const auto read = [&](const std::vector<std::string>& keys) {
    return read_setting(reader_of(files), "config/database.ts", keys, reader_of(variables))
        .value_or(Setting{});
  };
  EXPECT_EQ(read({"safety", "confirm"}).text, "false");
  EXPECT_TRUE(read({"safety", "raw"}).truthy);
  EXPECT_EQ(read({"safety", "fresh"}).text, "disabled");
  EXPECT_EQ(read({"env"}).items, (std::vector<std::string>{"local", "staging"}));
  EXPECT_EQ(read({"models", "missing"}).location.file, "");
  EXPECT_THROW(read({"connection"}), Error);
}

}  // namespace
}  // namespace varve
