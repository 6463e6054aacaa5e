#include "engine/session/target.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The text before the first `separator`, and the text after it.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == kNowhere ? "" : text.substr(at + 1)};
}

/// A `%` that starts no escape stands for itself, as in a password that was pasted in.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
    decoded += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return decoded;
}

constexpr std::array<std::pair<std::string_view, Tls>, 15> kTlsModes{{
    {"disable", Tls::off},
    {"disabled", Tls::off},
    {"false", Tls::off},
    {"0", Tls::off},
    {"allow", Tls::if_offered},
    {"prefer", Tls::if_offered},
    {"preferred", Tls::if_offered},
    {"require", Tls::required},
    {"required", Tls::required},
    {"true", Tls::required},
    {"1", Tls::required},
    {"verify-ca", Tls::authority_verified},
    {"verify_ca", Tls::authority_verified},
    {"verify-full", Tls::verified},
    {"verify_identity", Tls::verified},
}};

class UrlReader {
 public:
  explicit UrlReader(std::string_view source) : source_(source) {}

  Target read(std::string_view url) {
    const auto [scheme, rest] = cut(trim(url), ':');
    const std::string name = lower(scheme);
    if (name == "sqlite" || name == "sqlite3" || name == "file") return read_file(rest, name == "file");
    if (name == "vitess" || name == "singlestore") parse_dialect(name, source_);
    if ((name != "postgres" && name != "postgresql" && name != "mysql" && name != "mariadb") ||
        !rest.starts_with("//")) {
      fail("does not start with sqlite:, postgres:// or mysql://");
    }
    const Dialect dialect = parse_dialect(name, source_);
    target_ = {.dialect = dialect,
               .host = "127.0.0.1",
               .port = capabilities_of(dialect).default_port,
               .user = std::string(capabilities_of(dialect).default_user)};
    const auto [place, query] = cut(read_login(rest.substr(2)), '?');
    const auto [address, database] = cut(place, '/');
    read_addresses(address);
    target_.database = percent_decoded(database);
    if (target_.database.empty()) fail("names no database");
    if (lower(target_.database).find("password=") != kNowhere) fail("lacks the `?` before its parameters");
    for (const std::string_view pair : split(query, '&')) {
      const auto [key, value] = cut(pair, '=');
      if (!pair.empty()) read_parameter(lower(key), percent_decoded(value));
    }
    if (!target_.more_ports.empty() && target_.more_ports.size() + 1 != split(target_.host, ',').size())
      fail("has more or fewer ports than hosts");
    if (wants_tls_ && target_.tls == Tls::unstated) target_.tls = Tls::required;
    if (wants_tls_ && target_.tls < Tls::required) fail(kTwoModes);
    return target_;
  }

 private:
  static constexpr std::string_view kTwoModes = "gives two TLS modes that differ";

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(
        {.code = "bad-url",
         .message = fmt::format("the URL in {} {}", source_, problem),
         .hint =
             "write sqlite:PATH, postgres://USER:PASSWORD@HOST:PORT/DATABASE, or the same with mysql://"});
  }

  Target read_file(std::string_view text, bool is_file_url) const {
    if (text.starts_with("file:")) return read_file(text.substr(text.find(':') + 1), true);
    if (is_file_url && text.find('#') != kNowhere)
      fail("has a #, which in a file's name must be written %23");
    auto [path, query] = cut(text, '?');
    if (is_file_url && path.starts_with("//localhost/")) path.remove_prefix(path.find('/', 2));
    if (path.starts_with("//")) path.remove_prefix(2);
    if (path.empty()) fail("names no file");
    bool in_memory = path == "/:memory:";
    for (const std::string_view pair : split(query, '&')) {
      in_memory = in_memory || pair == "mode=memory";
      // A shared cache makes no difference to a single connection.
      constexpr std::array kHonoured{"", "mode=rwc", "mode=memory", "cache=shared", "cache=private"};
      if (!contains(kHonoured, pair)) fail("has a parameter other than mode=rwc, mode=memory or cache");
    }
    if (in_memory) return {.database = ":memory:"};
    Target target{.database = percent_decoded(path)};
    if (target.database != path) target.escaped_path = path;
    return target;
  }

  /// Gives what follows. The last `@` ends the login, so no part of a password that lacks its escapes can
  /// be taken for a host or a database, which messages show.
  std::string_view read_login(std::string_view text) {
    const std::size_t at = text.rfind('@');
    if (at == kNowhere) return text;
    const auto [user, password] = cut(text.substr(0, at), ':');
    if (user.find_first_of("/?") != kNowhere) fail("has an @ after its host, which must be written %40");
    if (!user.empty()) target_.user = percent_decoded(user);
    target_.password = percent_decoded(password);
    return text.substr(at + 1);
  }

  void read_addresses(std::string_view list) {
    std::vector<std::string> hosts;
    std::vector<std::string> ports;
    for (const std::string_view address : split(list, ',')) {
      auto [host, port] = cut(address, ':');
      if (address.starts_with('[')) {
        const auto [inside, after] = cut(address.substr(1), ']');
        host = inside;
        port = cut(after, ':').second;
      }
      if (address.empty() && !list.empty()) fail("has an empty host in its list");
      hosts.push_back(host.empty() ? target_.host : percent_decoded(host));
      ports.push_back(port.empty() ? std::to_string(target_.port) : std::string(port));
    }
    target_.host = join(hosts, ",");
    read_ports(join(ports, ","));
  }

  void read_ports(std::string_view list) {
    std::vector<int> ports;
    for (const std::string_view text : split(list, ',')) {
      const std::int64_t port = parse_integer(text).value_or(0);
      if (port < 1 || port > 65535) fail("has a port that is not a number from 1 to 65535");
      ports.push_back(static_cast<int>(port));
    }
    target_.port = ports.front();
    target_.more_ports.assign(ports.begin() + 1, ports.end());
  }

  void read_tls(std::string_view text) {
    const std::optional<Tls> mode = parse_tls(text);
    if (!mode) fail("has an sslmode other than disable, prefer, require, verify-ca or verify-full");
    if (target_.tls != Tls::unstated && target_.tls != *mode) fail(kTwoModes);
    target_.tls = *mode;
  }

  void read_authority(std::string file) {
    std::string& authority = target_.certificate_authority;
    if (!authority.empty() && authority != file) fail("gives two certificate authorities that differ");
    authority = std::move(file);
  }

  void read_parameter(const std::string& key, std::string value) {
    const bool is_switch = key == "ssl" || key == "tls";
    if (is_switch && parse_tls(value) == Tls::required) {
      wants_tls_ = true;
    } else if (is_switch || key == "sslmode" || key == "ssl-mode") {
      read_tls(value);
    } else if (key == "sslrootcert" || key == "ssl-ca") {
      read_authority(std::move(value));
    } else if (key == "host" || key == "socket") {
      target_.host = std::move(value);
    } else if (key == "port") {
      read_ports(value);
    } else if (key == "user") {
      target_.user = std::move(value);
    } else if (key == "password") {
      target_.password = std::move(value);
    } else if (key == "pooler") {
      if (value != "session") fail("has a pooler other than `session`");
      target_.keeps_session = true;
    } else if (target_.dialect == Dialect::postgres && key != "dbname") {
      target_.parameters[key] = std::move(value);
    } else if (key != "charset") {
      fail("has a parameter other than sslmode, sslrootcert, socket, port, user or password");
    }
  }

  std::string_view source_;
  Target target_;
  bool wants_tls_ = false;  ///< By `ssl=true`, which a stricter mode may stand beside.
};

}  // namespace

std::optional<Tls> parse_tls(std::string_view mode) {
  const auto* known =
      find_where(kTlsModes, [&](const auto& each) { return equal_ignoring_case(each.first, mode); });
  return known == nullptr ? std::nullopt : std::optional(known->second);
}

Target parse_url(std::string_view url, std::string_view source) { return UrlReader(source).read(url); }

// A later option wins, and within one a backslash keeps a space from ending it.
Target in_schema(Target target, std::string_view schema) {
  target.schema = schema;
  std::string& options = target.parameters["options"];
  options += " -csearch_path=";
  for (const char c : quote_name(target.dialect, schema)) {
    if (c == '\\' || static_cast<unsigned char>(c) <= ' ') options += '\\';
    options += c;
  }
  return target;
}

std::string schema_in(const Target& target) {
  const std::string* options = find_in(target.parameters, "options");
  const std::size_t at = options != nullptr ? options->rfind("search_path=") : kNowhere;
  return at == kNowhere ? ""
                        : std::string(cut(cut(std::string_view(*options).substr(at), '=').second, ' ').first);
}

std::vector<Target> hosts_of(const Target& target) {
  std::vector<Target> hosts;
  for (const std::string_view host : split(target.host, ',')) {
    Target& each = hosts.emplace_back(target);
    each.host = trim(host);
    each.more_ports.clear();
    if (hosts.size() > 1 && !target.more_ports.empty()) each.port = target.more_ports.at(hosts.size() - 2);
  }
  return hosts;
}

std::string describe(const Target& target) {
  if (!capabilities_of(target.dialect).has_server) return target.database;
  const std::string addresses = join(hosts_of(target), ",", [](const Target& each) {
    return fmt::format("{}:{}", each.host.find(':') == kNowhere ? each.host : "[" + each.host + "]",
                       each.port);
  });
  return fmt::format("{}://{}@{}/{}", name_of(target.dialect), target.user, addresses, target.database);
}

}  // namespace varve
