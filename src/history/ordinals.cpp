#include "history/ordinals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

constexpr std::string_view kBandStart = "9000000000-";
constexpr std::size_t kLongestLabel = 200;  // File systems and the ledger both stop at 255.

/// Adds one at the same width. False when that overflows.
bool increment(std::string& digits) {
  const std::size_t last = digits.find_last_not_of('9');
  if (last == std::string::npos) return false;
  ++digits[last];
  digits.replace(last + 1, std::string::npos, digits.size() - last - 1, '0');
  return true;
}

std::string safe_label(std::string_view label) {
  constexpr std::string_view kUnsafe = " \"$%&'()*./:;<>?\\`|";
  std::string safe(label);
  std::ranges::replace_if(
      safe,
      [&](char c) {
        return static_cast<unsigned char>(c) < ' ' || kUnsafe.find(c) != std::string_view::npos;
      },
      '_');
  if (safe.size() > kLongestLabel) safe = capped_name(safe);
  // Old versions of Stacks' runner delete a file whose name has both "alter-" and "-table".
  return safe.find("-table") == std::string::npos ? safe : replace_all(safe, "alter-", "change-");
}

/// Whether `name_before` named the file.
bool was_put_before(const ApplicationFile& file, std::string_view ordinal) {
  const std::string_view label = label_of(file.name);
  return ordinal_of(file.name) == ordinal && label.size() > 1 && is_digit(label[0]) && label[1] == '-';
}

/// Sorts as the number does, however many digits that has.
std::pair<std::size_t, std::string_view> magnitude(std::string_view ordinal) {
  ordinal.remove_prefix(std::min(ordinal.find_first_not_of('0'), ordinal.size()));
  return {ordinal.size(), ordinal};
}

}  // namespace

std::string_view ordinal_of(std::string_view name) {
  return name.substr(0, name.find_first_not_of("0123456789"));
}

Numbering::Numbering(std::span<const ApplicationFile> current, std::span<const ApplicationFile> archived) {
  for (const auto files : {current, archived}) {
    for (const ApplicationFile& file : files) {
      if (!ordinal_of(file.name).empty()) last_ = std::max(last_, file.name);
    }
  }
}

std::string Numbering::next(std::string_view label) {
  std::string ordinal = last_.empty() ? std::string(kOrdinalWidth, '0') : std::string(ordinal_of(last_));
  if (!increment(ordinal) || ordinal + "-" >= kBandStart) {
    throw Error(
        {.code = "no-ordinal-left",
         .message = fmt::format("no ordinal of that width sorts after {} and before the package band", last_),
         .hint = "ordinals from 9000000000 up belong to packages; if no database has run that file yet, "
                 "give it a lower one"});
  }
  last_ = fmt::format("{}-{}.sql", ordinal, safe_label(label));
  return last_;
}

std::string name_before(std::span<const ApplicationFile> files, const ApplicationFile& file,
                        std::string_view label) {
  const std::string previous = &file == files.data() ? "" : (&file - 1)->name;
  std::vector<std::string> starts;
  // A digit sorts before the letter that starts a label.
  for (std::size_t dash = file.name.find('-'); dash != std::string::npos;
       dash = file.name.find('-', dash + 1)) {
    for (char digit = '0'; digit <= '9'; ++digit)
      starts.push_back(file.name.substr(0, dash + 1) + digit + '-');
  }
  starts.push_back(previous.substr(0, previous.rfind('.')) + '_');
  for (const std::string& start : starts) {
    std::string name = start + safe_label(label) + ".sql";
    if (previous < name && name < file.name && (start > previous || start.ends_with('_'))) return name;
  }
  throw Error({.code = "no-ordinal-left",
               .message = fmt::format("no name sorts between {} and {}", previous, file.name),
               .hint = "put the fix before an earlier file"});
}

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
    } else if (previous != nullptr && magnitude(ordinal) <= magnitude(ordinal_of(previous->name)) &&
               !was_put_before(*previous, ordinal)) {
      const bool same = magnitude(ordinal) == magnitude(ordinal_of(previous->name));
      flag(as_warning({.code = "odd-ordinal",
                       .message = fmt::format("{} runs after {}, although its ordinal is {}", file.name,
                                              previous->name, same ? "the same" : "lower"),
                       .hint = "a merge leaves this, and both files run; `silence = [\"odd-ordinal\"]` in "
                               "varve.toml accepts it"}));
    }
    if (!ordinal.empty()) previous = &file;
  }
  return flaws;
}

}  // namespace varve
