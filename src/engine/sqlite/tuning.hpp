#pragma once

namespace varve::sqlite {

/// Spares each of SQLite's allocations a lock. It holds for the whole process, so only a program may ask
/// for it, never the library, and only before the first connection.
void skip_memory_statistics();

}  // namespace varve::sqlite
