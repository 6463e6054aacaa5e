#pragma once

// What the command line needs of the process: variables, signals and the standard streams.

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::cli {

/// Empty when it is not set.
std::string_view variable(const char* name);

/// Large blocks are used again, since fresh pages from the kernel cost more than most of what fills them.
void keep_freed_memory();

/// From now on a first SIGINT or SIGTERM only makes `interrupted` true. A second ends the process.
void catch_signals();
bool interrupted();

/// Whether `descriptor` has input before the time is up or a signal comes.
bool await_input(int descriptor, int milliseconds);

/// Whether a person is there: the streams are a terminal, and this is not CI.
bool is_attended();
/// A line of standard input without its end. What was typed so far is dropped on an interrupt.
std::string read_answer();

/// To standard output. Throws if that fails, unless the reader has merely gone.
void print_result(std::string_view text);
/// To standard error.
void print_aside(std::string_view text);

enum class Output : std::uint8_t { terminal, file, pipe };
/// What standard output is. Whatever is neither of the first two counts as a pipe.
Output kind_of_output();

}  // namespace varve::cli
