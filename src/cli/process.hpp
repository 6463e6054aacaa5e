#pragma once

// What the command line needs of the process: variables, signals and the standard streams.

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::cli {

/// An environment variable. Empty when it is not set.
std::string_view variable(const char* name);

/// Makes malloc reuse large blocks, since getting new pages from the kernel is a large share of a short run.
void keep_freed_memory();

/// Lays out the heap ahead, and asks for it in huge pages: on a large schema, page faults cost an eighth of
/// the run. Call it after `keep_freed_memory`. Pages that are never used cost nothing.
void prefer_huge_pages();

/// From now on a first SIGINT or SIGTERM only makes `interrupted` true. A second ends the process.
void catch_signals();
bool interrupted();

/// Whether `descriptor` has input before the time is up or a signal comes.
bool await_input(int descriptor, int milliseconds);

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
