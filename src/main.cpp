#include "cli/cli.hpp"

int main(int argc, char** argv) { return varve::cli::run({argv + 1, argv + argc}); }
