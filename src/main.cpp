#include "cli/cli.hpp"
#include "db/sqlite/tuning.hpp"

int main(int argc, char** argv) {
  varve::sqlite::skip_memory_statistics();
  return varve::cli::run({argv + 1, argv + argc});
}
