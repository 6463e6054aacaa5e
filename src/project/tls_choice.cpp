#include "project/tls_choice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

Tls stacks_mode(const Environment& environment) {
  const std::string word = lower(trim(environment.get("DB_SSL").value_or("")));
  if (word.empty()) return Tls::unstated;
  if (word == "verify") return Tls::verified;
  if (word == "off") return Tls::off;
  if (const std::optional<Tls> mode = parse_tls(word)) return *mode;
  environment.reject("DB_SSL", "true, false, or verify to check the server's certificate too");
}

/// Fills in what the URL leaves open, as the engine's own client would.
void add_client_variables(Target& target, const Environment& environment, const std::string& root) {
  const ClientVariables& variables = capabilities_of(target.dialect).client_variables;
  if (variables.tls_mode.empty()) return;
  // A service's settings beat the variables, and only the client library reads them.
  if (target.parameters.contains("service") || environment.from_process(variables.service)) return;
  if (const auto word = target.tls == Tls::unstated ? environment.get(variables.tls_mode) : std::nullopt) {
    const std::optional<Tls> mode = parse_tls(*word);
    if (!mode) environment.reject(variables.tls_mode, "disable, prefer, require, verify-ca or verify-full");
    target.tls = *mode;
  }
  if (target.certificate_authority.empty()) {
    const std::string folder = environment.from_process(variables.tls_authority) ? real_path(".") : root;
    target.certificate_authority =
        anchored_authority(environment.get(variables.tls_authority).value_or(""), folder);
  }
}

/// The least that `DB_SSL` and `DB_SSL_CA` settle for.
Tls least_mode(Tls stated, Tls asked, bool names_authority) {
  if (asked == Tls::off) return Tls::unstated;
  if (!names_authority || std::max(stated, asked) == Tls::authority_verified) return asked;
  return Tls::verified;
}

[[noreturn]] void refuse_weak_mode() {
  throw Error(
      {.code = "bad-setting",
       .message = "the system's certificate authorities sign for anybody, so they need sslmode=verify-full",
       .hint = "use that mode, or name the server's own authority in place of `system`"});
}

}  // namespace

std::string anchored_authority(const std::string& authority, const std::string& folder) {
  return authority.empty() || authority == kSystemAuthorities ? authority : join_path(folder, authority);
}

Target with_tls(Target target, const Environment& environment, const std::string& root) {
  if (!capabilities_of(target.dialect).has_server) return target;
  std::string& authority = target.certificate_authority;
  const bool url_names_authority = !authority.empty();
  const bool url_forbids_tls = target.tls == Tls::off;
  const Tls asked = url_forbids_tls ? Tls::off : stacks_mode(environment);
  const std::optional<std::string> file = asked == Tls::off ? std::nullopt : environment.get("DB_SSL_CA");
  if (file && !url_names_authority) authority = anchored_authority(*file, root);
  add_client_variables(target, environment, root);

  const Tls stated = target.tls;
  if (stated == Tls::unstated && url_names_authority) target.tls = Tls::authority_verified;
  if (stated == Tls::unstated && authority == kSystemAuthorities) target.tls = Tls::verified;
  target.tls = std::max(target.tls, least_mode(stated, asked, file.has_value()));
  // libpq means the same by `require` with an authority, but passes over a file that is missing.
  if (target.tls == Tls::required && !authority.empty()) target.tls = Tls::authority_verified;
  if (target.tls == Tls::unstated && asked == Tls::off) target.tls = Tls::off;
  if (authority == kSystemAuthorities && target.tls != Tls::verified) refuse_weak_mode();
  return target;
}

}  // namespace varve
