#include "author/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/header.hpp"
#include "project/other_dialects.hpp"

namespace varve {
namespace {

constexpr std::size_t kSerialDigits = 5;
constexpr std::size_t kHashDigits = 8;

std::int64_t last_serial(const State& state) {
  std::string last = state.notes_taken.empty() ? "" : *state.notes_taken.rbegin();
  for (const Note& note : state.notes) last = std::max(last, note.id);
  return parse_integer(last.substr(0, kSerialDigits)).value_or(0);
}

/// The hash tells apart the notes that two branches give one serial number.
std::string note_id(std::int64_t serial, const std::string& file, const Changes& steps) {
  Sha256 hash;
  hash.add_field(file);
  for (const Change& step : steps) hash.add_field(describe(step));
  return fmt::format("{:0{}}-{}", serial, kSerialDigits, hash.finish().substr(0, kHashDigits));
}

}  // namespace

Notes::Notes(const Project& project, const State& own)
    : others_(other_states(project)), due_(notes_for(own, others_)) {}

Changes Notes::steps() const {
  Changes steps;
  for (const Note& note : due_) append(steps, note.steps);
  return steps;
}

void Notes::settle(State& state, const StepsByDialect& to_leave, const std::string& file,
                   std::span<const std::string> replaced) const {
  for (const Note& note : due_) state.notes_taken.insert(note.id);
  std::int64_t serial = last_serial(state);
  for (const State& other : others_) {
    serial = std::max(serial, last_serial(other));
    std::erase_if(state.notes, [&](const Note& note) { return other.notes_taken.contains(note.id); });
  }
  for (Note& note : state.notes) {
    if (contains(replaced, note.file)) note.file = file;
  }
  for (const auto& [dialect, steps] : to_leave) {
    if (!steps.empty()) state.notes.push_back({note_id(++serial, file, steps), dialect, file, steps});
  }
}

}  // namespace varve
