#include "engine/common/respelling.hpp"

#include <gtest/gtest.h>

#include <string_view>
#include <utility>
#include <vector>

namespace varve {
namespace {

using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(Respelling, MysqlAndMariadbPrintTheSameThing) {
  const Pairs pairs{
      {"(`a` between -(1) and 10)", "`a` between -1 and 10"},
      {"((`a` <> 3) and ((`b` > 0) or (`c` is null)))", "`a` <> 3 and (`b` > 0 or `c` is null)"},
      {"((0 <> `a`) is not true)", "`a` is not true"},
      {"(0 = `a`)", "`a` = 0"},
      {"(`a` = true)", "`a` = 1"},
      {"(not((`a` like _utf8mb3'a%')))", "`a`  not like 'a%'"},
      {"(not(regexp_like(`a`,'^a')))", "!(`a` regexp '^a')"},
      {"((length(lower(`a`)) % 2) = 1)", "octet_length(lcase(`a`)) MOD 2 = 1"},
      {"((case when (`a` > 1) then 1 else 0 end) = 1)", "case when `a` > 1 then 1 else 0 end = 1"},
      {"((`a` + interval 1 day) > now())", "`a` + interval 1 day > current_timestamp()"},
      {"(((`a` * 1.5) - (`b` + 1)) > -(2.50))", "`a` * 1.5 - (`b` + 1) > -2.50"},
      {"`a` <> 1 or `b` <= 2", "not (a = 1 and b > 2)"},
      {"(utc_timestamp())", "(UTC_TIMESTAMP)"},
      {"1e21", "1000000000000000000000.00"},
  };
  for (const auto& [a, b] : pairs) EXPECT_TRUE(same_when_respelled(Dialect::mysql, a, b)) << a;
  EXPECT_TRUE(same_statement(Dialect::mysql,
                             "CREATE VIEW `v` AS select `a`.`n` AS `n` from (`t` `a` join `d` on((`a`.`n` = "
                             "`d`.`k`))) where (0 <> `a`.`f`)",
                             "CREATE VIEW `v` AS select `a`.`n` AS `n` from (`t` `a` join `d` on(`a`.`n` = "
                             "`d`.`k`)) where `a`.`f` <> 0"));
}

TEST(Respelling, PostgresPrintsWhatAModelWrote) {
  const Pairs pairs{
      {"a between -1 and 10", "((a >= '-1'::integer) AND (a <= 10))"},
      {"a not between 1 and 10", "((a < 1) OR (a > 10))"},
      {"a in ('x', 'y')",
       "((a)::text = ANY ((ARRAY['x'::character varying, 'y'::character varying])::text[]))"},
      {"a not in (1, 2)", "(a <> ALL (ARRAY[1, 2]))"},
      {"a not like 'x%'", "((a)::text !~~ 'x%'::text)"},
      {"length(trim(a)) != 0", "(length(TRIM(BOTH FROM a)) <> 0)"},
      {"case when a then 1 end = 1", "(CASE WHEN a THEN 1 ELSE NULL::integer END = 1)"},
      {"'2020-01-01T00:00:00.000Z'", "'2020-01-01 00:00:00+00'::timestamp with time zone"},
      {R"('{"b":1,"a":2}')", R"('{"a": 2, "b": 1}'::jsonb)"},
      {"(now() AT TIME ZONE 'utc')", "(now() AT TIME ZONE 'utc'::text)"},
  };
  for (const auto& [a, b] : pairs) EXPECT_TRUE(same_when_respelled(Dialect::postgres, a, b)) << a;
}

TEST(Respelling, LaterPostgresLeavesOutTheOnlyQualifier) {
  EXPECT_TRUE(same_statement(Dialect::postgres, "SELECT t.a FROM t WHERE t.a > (SELECT max(u.a) FROM u)",
                             "SELECT a FROM t WHERE a > (SELECT max(u.a) FROM u)"));
}

TEST(Respelling, AnotherMeaningIsNoRespelling) {
  const Pairs expressions{
      {"(a or b) and c", "a or b and c"},
      {"a - (b - c)", "a - b - c"},
      {"a > 0", "a >= 0"},
      {"'007'", "'7'"},
      {"'a'", "'A'"},
      {"a in (1, 2)", "a in (1, 2, 3)"},
      {"a is null", "a is not null"},
      {"100", "1"},
      {"length(a)", "octet_length(a)"},
      {"a @> b", "a <@ b"},
      {"'{a b}'", "'{ab}'"},
      {"0", ""},
  };
  for (const auto& [a, b] : expressions) EXPECT_FALSE(same_when_respelled(Dialect::postgres, a, b)) << a;
  const Pairs views{
      {"SELECT a.n FROM a, b", "SELECT b.n FROM a, b"},
      {"SELECT n FROM t", "SELECT n FROM other.t"},
      {"SELECT n::integer AS n FROM t", "SELECT n AS n FROM t"},
      {"SELECT n FROM t", "SELECT n FROM t WHERE n > 0"},
      {"SELECT n FROM t WHERE s = '[a b]'", "SELECT n FROM t WHERE s = '[ab]'"},
  };
  for (const auto& [a, b] : views) EXPECT_FALSE(same_statement(Dialect::postgres, a, b)) << a;
}

}  // namespace
}  // namespace varve
