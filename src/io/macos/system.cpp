#include "io/system.hpp"

#include <crt_externs.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mach-o/loader.h>
#include <unistd.h>

#include <algorithm>

namespace varve {

void tune_allocator() {}  // It has no such settings.

// The linker gives each program and library a UUID, in one of the commands that follow its header.
std::string read_build_id() {
  Dl_info image{};
  if (::dladdr(reinterpret_cast<const void*>(&read_build_id), &image) == 0) return "";
  const auto* header = static_cast<const mach_header_64*>(image.dli_fbase);
  const auto* next = reinterpret_cast<const char*>(header + 1);
  for (std::uint32_t left = header->ncmds; left > 0; --left) {
    const auto* command = reinterpret_cast<const load_command*>(next);
    if (command->cmd == LC_UUID) return {next, command->cmdsize};
    next += command->cmdsize;
  }
  return "";
}

char** process_environment() { return *::_NSGetEnviron(); }

// `fsync` alone leaves the data in the drive's own cache, but it is all that some file systems can do.
bool flush_file(const Descriptor& file) {
  return ::fcntl(file.get(), F_FULLFSYNC) == 0 || ::fsync(file.get()) == 0;
}

bool flush_file_system(const Descriptor& file) {
  return ::fsync_volume_np(file.get(), SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT) == 0;
}

// The loader does not search Homebrew's folders. A server's formula brings a client library of its own.
LibraryWhereabouts whereabouts_of(Client client) {
  const bool is_libpq = client == Client::libpq;
  const std::string name = is_libpq ? "libpq.5.dylib" : "libmariadb.3.dylib";
  LibraryWhereabouts where{
      {name}, is_libpq ? "with `brew install libpq`" : "with `brew install mariadb-connector-c`"};
  const auto folders = is_libpq ? std::vector{"libpq/lib", "postgresql@*/lib/postgresql*"}
                                : std::vector{"mariadb-connector-c/lib/mariadb", "mariadb*/lib"};
  for (const char* folder : folders) {
    for (const char* homebrew : {"/opt/homebrew/opt", "/usr/local/opt"})
      std::ranges::move(files_matching(homebrew, join_path(folder, name)), std::back_inserter(where.files));
  }
  return where;
}

}  // namespace varve
