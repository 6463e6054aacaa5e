#include "apply/lost_privileges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace varve {
namespace {

struct ObjectFate {
  bool is_dropped = false;
  bool is_made = false;
  bool definer_is_known = false;
};

ObjectFate fate_of(const Object& live, const Changes& changes) {
  ObjectFate fate;
  const auto note = [&](const std::optional<Object>& side, bool& happens) {
    if (!side || side->id() != live.id()) return;
    happens = true;
    fate.definer_is_known = fate.definer_is_known || side->role == live.role;
  };
  for (const Change& change : changes) {
    if (const auto* object = std::get_if<ChangeObject>(&change)) {
      note(object->before, fate.is_dropped);
      note(object->after, fate.is_made);
    }
  }
  return fate;
}

}  // namespace

std::vector<Diagnostic> lost_privileges(const Object& live, const Changes& changes, std::string_view file,
                                        const Changes& not_yet_run) {
  if (live.is_property() || (live.role.empty() && live.grantees.empty())) return {};
  std::vector<Diagnostic> problems;
  const auto report = [&](std::string message, std::string hint) {
    problems.push_back({.code = "would-lose-privileges",
                        .message = std::move(message),
                        .hint = std::move(hint),
                        .location = Location{.file = std::string(file)}});
  };
  const ObjectFate fate = fate_of(live, changes);
  // What makes way for a rename is made again by a later file.
  const bool comes_back =
      fate.is_made || (fate.is_dropped && std::ranges::any_of(changes, is_one_of<RenameTable, RenameColumn>));
  // By default, the definer is whoever makes the object.
  if (!live.role.empty() && comes_back && !fate.definer_is_known &&
      std::ranges::none_of(not_yet_run, is_one_of<ChangeObject>)) {
    report(fmt::format("the {} runs with the rights of {}, and the file would give it another definer",
                       live.title(), live.role),
           fmt::format("migrate as that account, or go ahead with `--overwrite {}`. To keep a definer "
                       "whoever migrates, declare it",
                       live.name));
  }
  if (!live.grantees.empty() && fate.is_made) {
    report(fmt::format("the file makes the {} again, so {} would lose the privileges on it", live.title(),
                       join(live.grantees, " and ")),
           fmt::format("go ahead with `--overwrite {}`, and then grant them again; privileges on the whole "
                       "database stay",
                       live.name));
  }
  return problems;
}

}  // namespace varve
