// The input is up to three files, separated by form feeds: two models, and one that they can import.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "source/typescript/assemble.hpp"
#include "source/typescript/model_set.hpp"
#include "source/typescript/parsers.hpp"
#include "source/typescript/settings.hpp"

namespace varve {
namespace {

/// The plan, or nothing when it is refused. A refusal must say what and where.
std::optional<Plan> plan_of(std::vector<models::Model> evaluated, const ReadSource& read) {
  try {
    return models::assemble(std::move(evaluated), Dialect::postgres, read).plan;
  } catch (const Error& error) {
    for (const Diagnostic& each : error.diagnostics()) {
      if (each.code.empty() || each.hint.empty() || !each.location) std::abort();
    }
    return std::nullopt;
  }
}

void read_as_settings(const ReadSource& read) {
  try {
    read_setting(read, "A.ts", {"name"}, [](const std::string& name) { return std::optional(name); });
  } catch (const Error& error) {
    if (!error.diagnostics().front().location) std::abort();
  }
}

void compare_parsers(std::string_view text) {
  std::pmr::monotonic_buffer_resource memory;
  const std::optional<models::Node> plain = models::parse_plain(text, memory);
  if (plain && !models::same_tree(*plain, models::parse_fully(text, memory))) std::abort();
}

void exercise(std::string_view input) {
  const std::vector<std::string> paths{"A.ts", "B.ts", "shared.ts"};
  const std::vector<std::string_view> texts = split(input, '\f');
  compare_parsers(texts.front());
  const ReadSource read = [&](const std::string& path) -> std::optional<std::string> {
    for (std::size_t i = 0; i < paths.size() && i < texts.size(); ++i) {
      if (path == paths[i]) return std::string(texts[i]);
    }
    return std::nullopt;
  };
  const std::vector<std::string> files(paths.begin(), paths.begin() + (texts.size() > 1 ? 2 : 1));
  const std::vector<models::Model> evaluated = models::evaluate_models(read, files, Dialect::postgres).models;
  if (plan_of(evaluated, read) != plan_of(models::decode(models::encode(evaluated)), read)) std::abort();
  if (input.find("env") != std::string_view::npos) read_as_settings(read);
}

}  // namespace
}  // namespace varve

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  varve::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
