#include "engine/session/client_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/diagnostic.hpp"

namespace varve {

ClientLibrary::ClientLibrary(const char* file, std::string_view package)
    : file_(file), package_(package), handle_(::dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail();
}

void* ClientLibrary::address_of(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) fail();
  return address;
}

void ClientLibrary::fail() const {
  const char* reason = ::dlerror();
  throw Error({.code = "no-client-library",
               .message = fmt::format("cannot load {} ({}); install it, on Debian with `apt install {}`",
                                      file_, reason == nullptr ? "no reason given" : reason, package_)});
}

}  // namespace varve
