#pragma once

#include <string_view>

namespace varve {

/// A server's client library. Loading it on first use keeps it out of every other start of the program.
/// It is never unloaded.
class ClientLibrary {
 public:
  /// `package` is what to install when the file is missing.
  ClientLibrary(const char* file, std::string_view package);

  /// Throws if the library lacks the function.
  void* address_of(const char* name) const;

 private:
  [[noreturn]] void fail() const;

  const char* file_;
  std::string_view package_;
  void* handle_;
};

}  // namespace varve

/// Declares a member that points to the function of this name in the `library` member before it.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared.
#define VARVE_IMPORT(name) \
  decltype(::name)* name = reinterpret_cast<decltype(::name)*>(library.address_of(#name))
// NOLINTEND(bugprone-macro-parentheses)
