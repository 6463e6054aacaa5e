#pragma once

#include "io/system.hpp"

namespace varve {

/// A server's client library. Loading it on first use keeps it out of every other start of the program.
/// It is never unloaded.
class ClientLibrary {
 public:
  explicit ClientLibrary(Client client);

  /// Throws if the library lacks the function.
  void* address_of(const char* name) const;

 private:
  [[noreturn]] void fail() const;

  LibraryWhereabouts where_;
  void* handle_ = nullptr;
};

}  // namespace varve

/// Declares a member that points to the function of this name in the `library` member before it.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared.
#define VARVE_IMPORT(name) \
  decltype(::name)* name = reinterpret_cast<decltype(::name)*>(library.address_of(#name))
// NOLINTEND(bugprone-macro-parentheses)
