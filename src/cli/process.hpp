#pragma once

// What the command line needs of the process: variables, signals and the standard streams.

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::cli {

/// An environment variable. Empty when it is not set.
std::string_view variable(const char* name);

/// From now on a first SIGINT or SIGTERM only makes `interrupted` true. A second ends the process.
void catch_signals();
bool interrupted();

/// Whether a person is there: the streams are a terminal, and this is not CI.
bool is_interactive();
/// A line of standard input without its end. What was typed so far is dropped on an interrupt.
std::string read_answer();

/// Throws if the write fails, unless the reader has closed the pipe.
void print_to_stdout(std::string_view text);
void print_to_stderr(std::string_view text);

enum class Output : std::uint8_t { terminal, file, pipe };
/// What standard output is. Anything but a terminal or a file counts as a pipe.
Output kind_of_output();

}  // namespace varve::cli
