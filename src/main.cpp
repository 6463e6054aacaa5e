#include "cli/cli.hpp"
#include "cli/process.hpp"
#include "engine/sqlite/tuning.hpp"

int main(int argc, char** argv) {
  varve::cli::keep_freed_memory();
  varve::sqlite::skip_memory_statistics();
  return varve::cli::run({argv + 1, argv + argc});
}
