#include <array>

#include "cli/command.hpp"
#include "cli/handlers.hpp"

namespace varve::cli {
namespace {

constexpr std::string_view kDialects = "sqlite postgres mysql";

constexpr std::array kGlobal{
    Flag{.name = "directory", .letter = 'C', .value = "DIR", .help = "Run as if started in DIR"},
    Flag{.name = "dialect",
         .value = "NAME",
         .help = "sqlite, postgres or mysql (also MariaDB)",
         .choices = kDialects},
    Flag{.name = "url", .value = "URL", .help = "The database, in place of the DB_* variables"},
    Flag{.name = "scratch-url", .value = "URL", .help = "An empty database to rehearse on"},
    Flag{.name = "json", .help = "Print the result as JSON"},
    Flag{.name = "quiet", .letter = 'q', .help = "Print only warnings, errors and data that was asked for"},
    Flag{.name = "verbose", .letter = 'v', .help = "Print every detail"},
    Flag{.name = "help", .letter = 'h', .help = "Show help"},
    Flag{.name = "version", .letter = 'V', .help = "Show the version"},
};

constexpr Flag kProject{.name = "project", .letter = 'p', .value = "DIR", .help = "The same as -C"};
constexpr Flag kCreateDatabase{.name = "create-database", .help = "Create the database if it is missing"};
constexpr Flag kLockTimeout{
    .name = "lock-timeout", .value = "TIME", .help = "How long to wait for a lock, as in 500ms, 10s or 2m"};
constexpr Flag kOverwrite{.name = "overwrite",
                          .value = "TABLE[.NAME]",
                          .help = "Alter or drop it although it is not as the migration expects",
                          .repeats = true};
constexpr Flag kFill{.name = "fill",
                     .value = "TABLE.COLUMN=SQL",
                     .help = "The value of existing rows for a required column that is added",
                     .repeats = true};
constexpr Flag kDiff{.name = "diff", .letter = 'd', .help = "The same as --dry-run"};
constexpr Flag kAuth{.name = "auth", .letter = 'a', .help = "Make Stacks' auth tables, which is the default"};
constexpr Flag kNoAuth{.name = "no-auth", .help = "Do not make Stacks' auth tables"};
constexpr Flag kWriteNothing{.name = "dry-run", .help = "Show the files and their SQL, but write nothing"};

constexpr Flag kEachDatabase{.name = "each-database",
                             .value = "GLOB",
                             .help = "Every matching database of the server, or SQLite file"};
constexpr Flag kEachSchema{
    .name = "each-schema", .value = "GLOB", .help = "Every matching schema of the PostgreSQL database"};
constexpr Flag kEachUrl{
    .name = "each-url", .value = "FILE", .help = "Every database in this list of URLs; - is standard input"};
constexpr Flag kJobs{.name = "jobs", .letter = 'j', .value = "N", .help = "How many of them at once"};
constexpr Flag kCanary{
    .name = "canary", .value = "N", .help = "How many must be migrated before the rest start"};
constexpr Flag kKeepGoing{.name = "keep-going", .help = "A failure stops only its own database"};

constexpr std::array kGenerate{
    Flag{.name = "check", .help = "Write nothing, and fail if there is something to write"},
    kWriteNothing,
    Flag{.name = "watch", .letter = 'w', .help = "Show the plan at each save, and write nothing"},
    Flag{.name = "allow",
         .value = "HAZARD",
         .help = "Accept a hazard, such as data-loss, optionally :TABLE[.COLUMN]",
         .choices = "data-loss needs-backfill breaks-clients may-fail locks rewrites",
         .repeats = true},
    Flag{.name = "force", .letter = 'f', .help = "Allow every hazard"},
    Flag{.name = "rename", .value = "[TABLE.]OLD=NEW", .help = "Rename a column or a table", .repeats = true},
    Flag{.name = "keep", .value = "TABLE", .help = "Keep the table of a removed model", .repeats = true},
    Flag{.name = "amend", .help = "Replace the generated files that are in no Git commit"},
    Flag{.name = "all-dialects", .help = "Do the same for each dialect that has a history"},
    Flag{.name = "catch-up", .help = "Also write the differences that were adopted"},
    Flag{.name = "from-db", .help = "Compare the models with the live database"},
    Flag{.name = "online", .help = "Prefer statements that do not block writers"},
    Flag{.name = "rolling",
         .help = "Write files for before and after a deploy, between which both releases work"},
    Flag{.name = "no-rehearse", .help = "Write without trying the SQL on a scratch database"},
};

constexpr std::array kMigrate{
    Flag{.name = "dry-run", .help = "List what is pending and check the data, but change nothing"},
    kDiff,
    Flag{.name = "to", .value = "FILE", .help = "Stop after this migration, given by name or ordinal"},
    Flag{.name = "before-deploy",
         .help = "Hold back the files for after the deploy, and those that need them"},
    kCreateDatabase,
    Flag{.name = "strict-order", .help = "Refuse a pending file that sorts before an applied one"},
    kLockTimeout,
    kOverwrite,
    kFill,
    Flag{.name = "rewind", .help = "First take back the generated files that this checkout lacks"},
    kEachDatabase,
    kEachSchema,
    kEachUrl,
    kJobs,
    kCanary,
    kKeepGoing,
    Flag{.name = "generate", .help = "Run generate first"},
    Flag{.name = "force",
         .letter = 'f',
         .help = "Do not ask first; with --generate or --rewind, allow losing data"},
    Flag{.name = "from-db", .help = "With --generate, compare the models with the live database"},
    Flag{.name = "no-rename", .help = "Do not guess renames, which is the default"},
    kAuth,
    kNoAuth,
    kProject,
};

constexpr std::array kFresh{
    Flag{.name = "force", .letter = 'f', .help = "Do not ask first"},
    Flag{.name = "dry-run", .help = "List what would be dropped and applied, but change nothing"},
    kDiff,
    kCreateDatabase,
    kLockTimeout,
    kAuth,
    kNoAuth,
    kProject,
    Flag{.name = "seed",
         .letter = 's',
         .help = "seeders are TypeScript and varve runs no project code; run `buddy seed` afterwards",
         .refused = true},
};

constexpr std::array kStatus{
    Flag{.name = "check", .help = "Fail on pending migrations too"},
    Flag{.name = "reconcile", .help = "Repair the ledger where the schema proves what happened"},
    Flag{.name = "include-partial", .help = "With --reconcile, also record files that took effect in part"},
    kEachDatabase,
    kEachSchema,
    kEachUrl,
    kJobs,
    kCanary,
    kKeepGoing,
};

constexpr Flag kFormat{
    .name = "format", .value = "NAME", .help = "text, or github for annotations", .choices = "text github"};

constexpr std::array kVerify{
    Flag{.name = "strict", .help = "Fail on adopted differences too"},
    kFormat,
};

constexpr std::array kLint{
    Flag{.name = "since", .value = "GIT-REF", .help = "The files that this commit does not have"},
    kFormat,
};

constexpr std::array kRollback{
    Flag{.name = "steps", .value = "N", .help = "Reverse N migrations, not one"},
    Flag{.name = "dry-run", .help = "Show the SQL, but change nothing"},
    Flag{.name = "force", .letter = 'f', .help = "Lose data without asking"},
    kOverwrite,
    kFill,
    Flag{.name = "no-reverse-schema",
         .help = "a migration that left the ledger but not the schema would run twice",
         .refused = true},
    Flag{
        .name = "delete-files", .help = "history only grows, so varve deletes no migration", .refused = true},
};

constexpr std::array kRegenerate{
    kWriteNothing,
    Flag{.name = "force", .letter = 'f', .help = "Move the replaced files to archive/"},
    Flag{.name = "replace-unmarked", .help = "Replace hand-written files too"},
    Flag{.name = "only-existing-tables", .help = "The same, for tables that history already creates"},
};

constexpr std::array kNew{
    Flag{.name = "name", .letter = 'n', .value = "NAME", .help = "Another way to give NAME"},
    Flag{.name = "before", .value = "FILE", .help = "Run just before this pending file, as a data fix must"},
    kProject,
};

constexpr std::array kSeal{
    Flag{.name = "accept", .value = "FILE", .help = "Accept a deliberate edit or removal", .repeats = true},
};

constexpr std::array kSchema{
    Flag{.name = "sql", .help = "As the SQL that builds it"},
    Flag{.name = "mermaid", .help = "As a Mermaid entity diagram"},
    Flag{.name = "html", .help = "As one self-contained page"},
};

constexpr std::array kInit{
    Flag{.name = "sql", .help = "Declare the schema in SQL, alone or beside models"},
};

constexpr std::array kPull{
    Flag{.name = "sql", .help = "Write a folder of SQL files, one for each table and object, and no models"},
    Flag{.name = "table", .value = "NAME", .help = "Only this table", .repeats = true},
    Flag{.name = "no-privileges", .help = "Leave owners, grants and definers out of the baseline"},
};

constexpr std::array kCommands{
    Command{.name = "init",
            .summary = "Start a project",
            .description = "Writes varve.toml, and a first model with types for your editor, or a first "
                           "table in SQL. No file that exists is replaced.",
            .examples = "varve init\nvarve init --sql --dialect postgres",
            .flags = kInit,
            .run = run_init},
    Command{.name = "generate",
            .aliases = "generate:migrations",
            .summary = "Write the migrations that the schema calls for",
            .description =
                "Compares the models with what was last generated, rehearses the SQL on a scratch database "
                "and appends it to the history: all of it, or nothing. "
                "A change that loses data needs your consent.",
            .examples = "varve generate\nvarve generate --check\nvarve generate --rename "
                        "users.name=full_name\nvarve generate --allow data-loss:users.fax",
            .flags = kGenerate,
            .run = run_generate},
    Command{
        .name = "migrate",
        .aliases = "db:migrate",
        .summary = "Apply the pending migrations",
        .description =
            "Applies each pending file once, whatever else runs at the same time. It writes no project file.",
        .examples = "varve migrate\nvarve migrate --dry-run\nvarve migrate --url "
                    "postgres://app@localhost/app --lock-timeout 10s",
        .flags = kMigrate,
        .run = run_migrate},
    Command{.name = "status",
            .aliases = "migrate:status",
            .summary = "Compare the database with the history",
            .description = "Holds the files against the ledger and the live schema. It fails on drift.",
            .examples = "varve status\nvarve status --check\nvarve status --reconcile",
            .flags = kStatus,
            .run = run_status},
    Command{.name = "verify",
            .summary = "Check the history, as a gate in CI",
            .description = "Checks checksums and order, replays the history from empty, and holds the result "
                           "against the models.",
            .examples = "varve verify\nvarve verify --strict --format github",
            .flags = kVerify,
            .run = run_verify},
    Command{.name = "lint",
            .operand = "[FILE...]",
            .summary = "Find what migrations would do to a database in use",
            .description = "Replays the history, and watches each statement of these files, or of those that "
                           "are not sealed yet.",
            .examples = "varve lint\nvarve lint --since origin/main --format github",
            .flags = kLint,
            .run = run_lint},
    Command{.name = "rollback",
            .aliases = "migrate:rollback",
            .summary = "Reverse the last migrations",
            .description = "Reverses generated files from the changes in their headers. The files stay, and "
                           "are pending again.",
            .examples = "varve rollback --dry-run\nvarve rollback --steps 2",
            .flags = kRollback,
            .run = run_rollback},
    Command{.name = "fresh",
            .aliases = "migrate:fresh db:fresh",
            .summary = "Drop everything in the database, then migrate",
            .description = "Empties the database and applies the whole history. In production it refuses, "
                           "unless DB_MIGRATE_FRESH says otherwise.",
            .examples = "varve fresh --dry-run\nvarve fresh --force",
            .flags = kFresh,
            .run = run_fresh},
    Command{
        .name = "new",
        .aliases = "make:migration",
        .operand = "NAME",
        .summary = "Start a hand-written migration",
        .description =
            "Writes a file with the next ordinal, for SQL that models cannot express, and prints its path.",
        .examples = "varve new backfill-slugs",
        .flags = kNew,
        .run = run_new},
    Command{
        .name = "seal",
        .summary = "Record the checksums of hand-written migrations",
        .description =
            "Lists new files in varve.sum. After that, an edit to one stops generate, migrate and verify.",
        .examples = "varve seal\nvarve seal --accept 0000000007-backfill-slugs.sql",
        .flags = kSeal,
        .run = run_seal},
    Command{
        .name = "resolve",
        .summary = "Repair the snapshot and checksums after a merge",
        .description = "Rebuilds the files that two branches conflict in. Every migration stays as it is.",
        .examples = "varve resolve",
        .run = run_resolve},
    Command{.name = "regenerate",
            .aliases = "migrate:regenerate",
            .operand = "[DIALECT]",
            .choices = kDialects,
            .summary = "Squash the history, or start one for another dialect",
            .description = "Replaces generated files with one file per table. The old files move to "
                           "archive/, from where a database that is behind can still finish.",
            .examples = "varve regenerate --dry-run\nvarve regenerate --force\nvarve regenerate postgres",
            .flags = kRegenerate,
            .run = run_regenerate},
    Command{
        .name = "schema",
        .summary = "Print the declared schema",
        .description =
            "Prints a listing, SQL or a diagram. With --json it prints the plan that the snapshot holds.",
        .examples = "varve schema\nvarve schema --sql --dialect postgres\nvarve schema --html > schema.html",
        .flags = kSchema,
        .run = run_schema},
    Command{.name = "pull",
            .summary = "Write models, or a schema in SQL, from a live database",
            .description = "Writes a model for each table, and a baseline migration that this database is "
                           "recorded as having.",
            .examples = "varve pull --url postgres://app@localhost/app\nvarve pull --table users --table "
                        "orders\nvarve pull --sql",
            .flags = kPull,
            .run = run_pull},
    Command{
        .name = "completions",
        .operand = "SHELL",
        .choices = "bash zsh fish",
        .summary = "Print completions for bash, zsh or fish",
        .description = "Prints a script for the shell to load. The Debian package installs these for you.",
        .examples = "source <(varve completions bash)\nvarve completions fish | source",
        .run = run_completions},
    Command{.name = "man",
            .summary = "Print the man page",
            .description = "Prints the man page's source, for where it is not installed.",
            .examples = "varve man | man -l -",
            .run = run_man},
    Command{.name = "help",
            .operand = "[COMMAND]",
            .summary = "Show help for a command",
            .description = "Lists the commands, or shows the flags and examples of one.",
            .examples = "varve help generate",
            .run = run_help},
};

}  // namespace

std::span<const Flag> global_flags() { return kGlobal; }
std::span<const Command> commands() { return kCommands; }

}  // namespace varve::cli
