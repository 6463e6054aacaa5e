#include "apply/agenda.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"

namespace varve {
namespace {

std::vector<std::string> names_in(std::string_view words) {
  std::vector<std::string> names;
  for (const std::string_view word : split(words, ' ')) {
    if (!word.empty()) names.emplace_back(word);
  }
  return names;
}

History history_of(std::string_view current, std::string_view archived = "") {
  History history;
  for (const std::string& name : names_in(current)) history.add({.name = name, .checksum = name});
  for (const std::string& name : names_in(archived))
    history.archived.push_back({{.name = name, .checksum = name}});
  return history;
}

std::vector<LedgerRow> ledger_of(std::string_view names) {
  std::vector<LedgerRow> rows;
  for (const std::string& name : names_in(names)) rows.push_back({.name = name, .checksum = name});
  return rows;
}

/// A file that does not run is in parentheses.
std::string shown(const std::vector<Step>& steps) {
  return join(steps, " ",
              [](const Step& step) { return step.runs() ? step.file->name : "(" + step.file->name + ")"; });
}

std::string codes_of(const History& history, const std::vector<LedgerRow>& ledger,
                     const AgendaOptions& options = {}) {
  const auto code = [](const Diagnostic& each) { return each.code; };
  try {
    return join(plan_agenda(history, ledger, options).warnings, " ", code);
  } catch (const Error& error) {
    return "error " + join(error.diagnostics(), " ", code);
  }
}

/// `a` stays, b and c became d and e, then f came, and all of those became g.
History twice_regenerated() {
  History history = history_of("a g h", "b c d e f");
  history.regenerations = {{{"b", "c"}, {"d", "e"}}, {{"d", "e", "f"}, {"g"}}};
  return history;
}

TEST(PendingSteps, LeadThroughRegenerationsFromEveryEarlierPoint) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"", "a g h"},
      {"a", "g h"},
      {"a b", "c (d) (e) f (g) h"},
      {"a b c", "(d) (e) f (g) h"},
      {"a b c d", "(e) f (g) h"},
      {"a b c d e f g", "h"},
      {"a d", "e f (g) h"},
      {"a d e f", "(g) h"},
      {"a g", "h"},
      {"a g h", ""},
  };
  const History history = twice_regenerated();
  for (const auto& [ledger, expected] : cases) {
    EXPECT_EQ(shown(pending_steps(history, ledger_of(ledger))), expected) << "with " << ledger;
  }
}

TEST(PendingSteps, RunAnEarlierRegenerationsFilesWhereItsOwnWereNeverBegun) {
  History history = history_of("d", "a b c");
  history.regenerations = {{{"b"}, {"c"}}, {{"a", "c"}, {"d"}}};
  EXPECT_EQ(shown(pending_steps(history, ledger_of("a"))), "c (d)");
}

TEST(PendingSteps, PutAReplacedFileAheadOfItsReplacementWhateverItsName) {
  History history = history_of("2 3", "1 stray");
  history.regenerations = {{{"1", "stray"}, {"2"}}};
  EXPECT_EQ(shown(pending_steps(history, ledger_of("1"))), "stray (2) 3");
}

TEST(PendingSteps, NeedTheArchiveOnlyForWhatIsUnfinished) {
  History history = history_of("c");
  history.regenerations = {{{"a", "b"}, {"c"}}};
  EXPECT_EQ(shown(pending_steps(history, ledger_of("a b"))), "(c)");
  EXPECT_EQ(codes_of(history, ledger_of("a")), "error missing-archive");
}

TEST(Agenda, JudgesOrderForEachOwner) {
  const History history = history_of("1-a 2-b 9000000000-x__1 9000000000-x__2 9000000000-y__1");
  EXPECT_EQ(codes_of(history, ledger_of("1-a 9000000000-y__1")), "");
  EXPECT_EQ(codes_of(history, ledger_of("2-b")), "out-of-order");
  EXPECT_EQ(codes_of(history, ledger_of("9000000000-x__2"), {.strict_order = true}), "error out-of-order");
}

TEST(Agenda, DoesNotTakeAGatedFileForALateOne) {
  const AgendaOptions options{.strict_order = true,
                              .gate = [](const Migration& /*file*/) { return "it is off"; }};
  const History history = history_of("a b");
  EXPECT_EQ(shown(plan_agenda(history, ledger_of("b"), options).steps), "(a)");
}

TEST(Agenda, StopsAtTheNamedFile) {
  const History history = twice_regenerated();
  EXPECT_EQ(shown(plan_agenda(history, ledger_of("a b"), {.to = "f"}).steps), "c (d) (e) f");
  EXPECT_EQ(shown(plan_agenda(history, ledger_of("a g"), {.to = "a"}).steps), "");
  EXPECT_EQ(codes_of(history_of("1-a 1-b"), {}, {.to = "1"}), "error unknown-migration");
}

TEST(Agenda, RefusesToGoOnPastAnUnfinishedFileThatIsGone) {
  const std::vector<Progress> unfinished{{.name = "a", .statements = 1}};
  EXPECT_EQ(codes_of(history_of("a"), {}, {.unfinished = unfinished}), "");
  EXPECT_EQ(codes_of(history_of("b"), {}, {.unfinished = unfinished}), "error unfinished-migration");
  EXPECT_EQ(codes_of(history_of("b"), ledger_of("b"), {.unfinished = unfinished}), "unfinished-migration");
}

}  // namespace
}  // namespace varve
