#include "history/order.hpp"

#include <fmt/core.h>

#include <utility>

#include "history/ordinals.hpp"

namespace varve {
namespace {

/// Sorts as the number does, however many digits that has.
std::pair<std::size_t, std::string_view> magnitude(std::string_view ordinal) {
  ordinal.remove_prefix(std::min(ordinal.find_first_not_of('0'), ordinal.size()));
  return {ordinal.size(), ordinal};
}

}  // namespace

std::vector<Diagnostic> order_flaws(const History& history) {
  std::vector<Diagnostic> flaws;
  const ApplicationFile* previous = nullptr;
  for (const ApplicationFile& file : history.application) {
    const auto flag = [&](Diagnostic flaw) {
      flaw.location = Location{.file = file.name};
      flaws.push_back(std::move(flaw));
    };
    const std::string_view ordinal = ordinal_of(file.name);
    if (!history.packages.empty() && file.name > history.packages.front().name) {
      flag({.code = "behind-band",
            .message = fmt::format("{} belongs to the application, yet runs after {}", file.name,
                                   history.packages.front().name),
            .hint = "if no database has run it, give it an ordinal below 9000000000"});
    } else if (ordinal.empty()) {
      flag(as_warning(
          {.code = "odd-ordinal",
           .message = file.name + " has no ordinal, so files that are added later may run before it"}));
    } else if (previous != nullptr && magnitude(ordinal) <= magnitude(ordinal_of(previous->name))) {
      const bool same = magnitude(ordinal) == magnitude(ordinal_of(previous->name));
      flag(as_warning({.code = "odd-ordinal",
                       .message = fmt::format("{} runs after {}, although its ordinal is {}", file.name,
                                              previous->name, same ? "the same" : "lower")}));
    }
    if (!ordinal.empty()) previous = &file;
  }
  return flaws;
}

}  // namespace varve
