#include "cli/cli.hpp"
#include "engine/connect.hpp"
#include "io/system.hpp"

int main(int argc, char** argv) {
  varve::tune_allocator();
  varve::tune_embedded_engine();
  return varve::cli::run({argv + 1, argv + argc});
}
