#pragma once

// What `--json` prints. Programs depend on these keys, which docs/commands.md lists: add, but never rename.

#include <functional>
#include <string>
#include <vector>

#include "base/json_writer.hpp"
#include "cli/results.hpp"

namespace varve::cli {

/// One object on one line, with the keys that every command prints and this command's own `members`.
std::string json_document(const std::function<void(JsonWriter&)>& members,
                          const std::vector<Diagnostic>& errors, const std::vector<Diagnostic>& warnings);

void write_members(JsonWriter& json, const InitResult& result);
void write_members(JsonWriter& json, const GenerateResult& result);
void write_members(JsonWriter& json, const MigrateResult& result);
void write_members(JsonWriter& json, const FleetResult& result);
void write_members(JsonWriter& json, const LintResult& result);
void write_members(JsonWriter& json, const FreshResult& result);
void write_members(JsonWriter& json, const RollbackResult& result);
void write_members(JsonWriter& json, const SealResult& result);
void write_members(JsonWriter& json, const ResolveResult& result);
void write_members(JsonWriter& json, const RegenerateResult& result);
void write_members(JsonWriter& json, const PullResult& result);

}  // namespace varve::cli
