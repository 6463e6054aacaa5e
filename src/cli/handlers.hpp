#pragma once

// A handler turns a command's flags into its options, runs the command, and turns its result into a report.

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "varve/context.hpp"

namespace varve::cli {

struct Call {
  Arguments arguments;
  Context context;
  Console* console = nullptr;
};

Report run_init(const Call& call);
Report run_generate(const Call& call);
Report run_migrate(const Call& call);
Report run_status(const Call& call);
Report run_verify(const Call& call);
Report run_lint(const Call& call);
Report run_rollback(const Call& call);
Report run_fresh(const Call& call);
Report run_new(const Call& call);
Report run_seal(const Call& call);
Report run_resolve(const Call& call);
Report run_regenerate(const Call& call);
Report run_schema(const Call& call);
Report run_pull(const Call& call);
Report run_completions(const Call& call);
Report run_man(const Call& call);
Report run_help(const Call& call);
Report run_version(const Call& call);

}  // namespace varve::cli
