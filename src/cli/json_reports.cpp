#include "cli/json_reports.hpp"

namespace varve::cli {
namespace {

constexpr int kFormatVersion = 1;

std::string_view name_of(MigratedFile::Outcome outcome) {
  switch (outcome) {
    case MigratedFile::Outcome::applied:
      return "applied";
    case MigratedFile::Outcome::recorded:
      return "recorded";
    case MigratedFile::Outcome::gated:
      break;
  }
  return "gated";
}

void write(JsonWriter& json, const std::vector<Diagnostic>& diagnostics) {
  json.begin_array();
  for (const Diagnostic& diagnostic : diagnostics) {
    json.begin_object().key("code").string(diagnostic.code).key("message").string(diagnostic.message);
    json.key("hint").string(diagnostic.hint);
    if (const auto& at = diagnostic.location) {
      json.key("file").string(at->file);
      if (at->line > 0) json.key("line").count(at->line);
      if (at->column > 0) json.key("column").count(at->column);
    }
    json.end();
  }
  json.end();
}

void write(JsonWriter& json, const std::vector<PlannedFile>& files) {
  json.begin_array();
  for (const PlannedFile& file : files) {
    json.begin_object().key("name").string(file.name).key("changes").strings(file.changes);
    json.key("risks").begin_array();
    for (const Risk& risk : file.risks) {
      json.begin_object().key("hazard").string(risk.hazard).key("subject").string(risk.subject);
      json.key("reason").string(risk.reason).end();
    }
    json.end().key("sql").string(file.sql).key("afterDeploy").boolean(file.after_deploy).end();
  }
  json.end();
}

}  // namespace

std::string json_document(const std::function<void(JsonWriter&)>& members,
                          const std::vector<Diagnostic>& errors, const std::vector<Diagnostic>& warnings) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("format").integer(kFormatVersion).key("ok").boolean(errors.empty());
  if (members) members(json);
  write(json.key("errors"), errors);
  write(json.key("warnings"), warnings);
  return json.end().take() + "\n";
}

void write_members(JsonWriter& json, const InitResult& result) {
  json.key("written").strings(result.written).key("kept").strings(result.kept);
}

void write_members(JsonWriter& json, const GenerateResult& result) {
  json.key("upToDate").boolean(result.up_to_date()).key("folder").string(result.folder);
  write(json.key("files"), result.files);
  json.key("staged").strings(result.staged).key("adopted").strings(result.adopted);
  json.key("replaced").strings(result.replaced).key("otherDialects").begin_array();
  for (const GenerateResult& other : result.other_dialects) {
    write_members(json.begin_object(), other);
    json.end();
  }
  json.end();
}

void write_members(JsonWriter& json, const MigrateResult& result) {
  json.key("upToDate").boolean(result.up_to_date()).key("database").string(result.database);
  json.key("createdDatabase").boolean(result.created_database);
  write(json.key("rewound"), result.rewound);
  if (result.generated) {
    write_members(json.key("generated").begin_object(), *result.generated);
    json.end();
  }
  json.key("files").begin_array();
  for (const MigratedFile& file : result.files) {
    json.begin_object().key("name").string(file.name).key("outcome").string(name_of(file.outcome));
    json.key("reason").string(file.reason).key("milliseconds").integer(file.duration.count()).end();
  }
  json.end();
}

void write_members(JsonWriter& json, const FleetResult& result) {
  json.key("targets").begin_array();
  for (const TargetResult& each : result.targets) {
    json.begin_object().key("target").string(each.target).key("outcome").string(varve::name_of(each.outcome));
    json.key("lastFile").string(each.last_file).key("files").begin_array();
    for (const MigratedFile& file : *each.files)
      json.begin_object()
          .key("name")
          .string(file.name)
          .key("outcome")
          .string(name_of(file.outcome))
          .key("reason")
          .string(file.reason)
          .end();
    write(json.end().key("errors"), each.errors);
    json.end();
  }
  json.end();
}

void write_members(JsonWriter& json, const LintResult& result) {
  json.key("files").strings(result.files).key("findings").begin_array();
  for (const Finding& finding : result.findings) {
    json.begin_object().key("hazard").string(finding.hazard).key("file").string(finding.file);
    json.key("line").count(finding.line).key("subject").string(finding.subject);
    json.key("reason").string(finding.reason).key("hint").string(finding.hint).end();
  }
  json.end();
}

void write_members(JsonWriter& json, const FreshResult& result) {
  json.key("declined").boolean(result.declined).key("dropped").strings(result.dropped);
  write_members(json, result.migrated);
}

void write_members(JsonWriter& json, const RollbackResult& result) {
  write(json.key("declined").boolean(result.declined).key("files"), result.files);
}

void write_members(JsonWriter& json, const SealResult& result) {
  json.key("listed").strings(result.listed).key("accepted").strings(result.accepted);
}

void write_members(JsonWriter& json, const ResolveResult& result) {
  json.key("rewritten").strings(result.rewritten).key("overlaps").strings(result.overlaps);
  json.key("pending").strings(result.pending);
}

void write_members(JsonWriter& json, const RegenerateResult& result) {
  json.key("folder").string(result.folder).key("archived").strings(result.archived);
  write(json.key("files"), result.files);
  json.key("staged").strings(result.staged).key("dataStatements").strings(result.data_statements);
}

void write_members(JsonWriter& json, const PullResult& result) {
  json.key("models").strings(result.models).key("baseline").string(result.baseline);
  json.key("schemaFiles").strings(result.schema_files).key("unexpressed").strings(result.unexpressed);
}

}  // namespace varve::cli
