#include "cli/cli.hpp"
#include "cli/process.hpp"
#include "engine/connect.hpp"

int main(int argc, char** argv) {
  varve::cli::keep_freed_memory();
  varve::cli::prefer_huge_pages();
  varve::tune_embedded_engine();
  return varve::cli::run({argv + 1, argv + argc});
}
