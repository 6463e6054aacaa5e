// The readers of configuration: `.env` files, and each value in one as a URL.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>

#include "base/diagnostic.hpp"
#include "base/encoding.hpp"
#include "base/values.hpp"
#include "engine/session/target.hpp"
#include "project/env_file.hpp"
#include "stacks/cipher.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void read_as_url(std::string_view text) {
  try {
    for (const varve::Target& host : varve::hosts_of(varve::parse_url(text, "input"))) {
      require(!describe(host).empty() || host.database.empty());
      schema_in(host);
    }
  } catch (const varve::Error& error) {
    require(!error.diagnostics().front().code.empty());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace varve;
  std::map<std::string, std::string, std::less<>> values;
  const auto lookup = [&values](std::string_view name) {
    const std::string* value = find_in(values, name);
    return value == nullptr ? std::nullopt : std::optional(*value);
  };
  const EnvRules rules = size % 2 == 0 ? EnvRules::varve : EnvRules::bun;
  std::uint32_t line = 0;
  for (const Assignment& assignment : parse_env_file(decode_text(std::string(data, data + size)), rules)) {
    require(assignment.line > line && !assignment.name.empty());
    line = assignment.line;
    const Expansion expansion = expand_variables(assignment.value, lookup, rules);
    require(expansion.problem.empty() || expansion.text.empty());
    require(assignment.value.find('$') != std::string::npos || expansion.text == assignment.value);
    if (stacks::is_encrypted(expansion.text)) stacks::decrypt(expansion.text, lookup("KEY").value_or(""));
    read_as_url(expansion.text);
    values[assignment.name] = expansion.text;
  }
  return 0;
}
