#include "engine/session/client_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/diagnostic.hpp"

namespace varve {

ClientLibrary::ClientLibrary(Client client) : where_(whereabouts_of(client)) {
  for (const std::string& file : where_.files) {
    handle_ = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  fail();
}

void* ClientLibrary::address_of(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) fail();
  return address;
}

void ClientLibrary::fail() const {
  const char* reason = ::dlerror();
  throw Error(
      {.code = "no-client-library",
       .message = fmt::format("cannot load {} ({}); install it, {}", where_.files.front(),
                              reason == nullptr ? "no reason given" : reason, where_.how_to_install)});
}

}  // namespace varve
