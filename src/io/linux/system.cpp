#include "io/system.hpp"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>
#include <utility>

namespace varve {
namespace {

/// Adds the notes of the program or library that holds this code. The linker's build id is one of them.
int add_own_notes(dl_phdr_info* object, std::size_t /*size*/, void* notes) {
  const auto here = reinterpret_cast<ElfW(Addr)>(&add_own_notes) - object->dlpi_addr;
  std::string found;
  bool ours = false;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    ours = ours || (segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz);
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    found.append(reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz);
  }
  if (ours) *static_cast<std::string*>(notes) = std::move(found);
  return ours ? 1 : 0;
}

}  // namespace

// On a large schema, page faults cost an eighth of the run. So malloc keeps large blocks for reuse, and the
// heap is laid out ahead in huge pages, which cost nothing until they are used.
void tune_allocator() {
  constexpr int kLargestKept = 32 << 20;  // The most that glibc allows.
  ::mallopt(M_MMAP_THRESHOLD, kLargestKept);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kLargestKept);

  constexpr std::size_t kHugePage = 2 << 20;
  constexpr std::size_t kSize = 14 * kHugePage;       // With its alignment, still small enough to be kept.
  void* heap = std::aligned_alloc(kHugePage, kSize);  // NOLINT(*-no-malloc, *-owning-memory)
  ::madvise(heap, kSize, MADV_HUGEPAGE);
  std::free(heap);  // NOLINT(*-no-malloc, *-owning-memory)
}

std::string read_build_id() {
  std::string notes;
  ::dl_iterate_phdr(add_own_notes, &notes);
  return notes;
}

char** process_environment() { return environ; }

bool flush_file(const Descriptor& file) { return ::fsync(file.get()) == 0; }
bool flush_file_system(const Descriptor& file) { return ::syncfs(file.get()) == 0; }

LibraryWhereabouts whereabouts_of(Client client) {
  if (client == Client::libpq) return {{"libpq.so.5"}, "on Debian with `apt install libpq5`"};
  return {{"libmariadb.so.3"}, "on Debian with `apt install libmariadb3`"};
}

}  // namespace varve
